from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import TypeAdapter, ValidationError

from greenroom.character.quiet_hours import QuietHours, quiet_until
from greenroom.core.errors import GreenroomError
from greenroom.core.times import read_time

PARIS = ZoneInfo("Europe/Paris")
FRIDAY_NOON = datetime(2027, 3, 26, 12, tzinfo=PARIS)
"""The clocks go forward two nights later."""
read_spans = TypeAdapter(QuietHours).validate_python


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("18:30", "2027-03-26T18:30+01:00"),
        ("9am", "2027-03-27T09:00+01:00"),
        (" Tomorrow at 9.15 PM ", "2027-03-27T21:15+01:00"),
        ("fri 11:00", "2027-04-02T11:00+02:00"),
        ("Sunday, noon", "2027-03-28T12:00+02:00"),
        ("in 90 minutes", "2027-03-26T13:30+01:00"),
        ("+2h", "2027-03-26T14:00+01:00"),
        ("2027-04-01 8am", "2027-04-01T08:00+02:00"),
        ("2027-04-01T08:00", "2027-04-01T08:00+02:00"),
        ("2027-04-01 08:00:05.000Z", "2027-04-01T10:00:05+02:00"),
        ("2027-04-01T08:00-05:00", "2027-04-01T15:00+02:00"),
    ],
)
def test_a_time_is_read_as_people_write_it(written, meant):
    assert read_time(written, FRIDAY_NOON.timestamp(), PARIS) == datetime.fromisoformat(meant).timestamp()


@pytest.mark.parametrize("written", ["", "soon", "2027-04-01", "25:00", "13pm", "t 9am", "2027-02-30 9:00", "in 2"])
def test_what_is_no_time_is_refused_with_examples(written):
    with pytest.raises(GreenroomError, match="Write 18:30"):
        read_time(written, FRIDAY_NOON.timestamp(), PARIS)


@pytest.mark.parametrize("written", ["23:00-07:00", "23-7", "11pm – 7am", ["23:00 to 7:00"], "11 PM until 7 AM"])
def test_quiet_hours_are_read_as_people_write_them(written):
    assert read_spans(written) == ("23:00-07:00",)


@pytest.mark.parametrize("written", [[23, 7], 1380, "night", "7-7", "0-12, 12-24", {"from": 23}])
def test_quiet_hours_that_could_be_misread_are_refused(written):
    with pytest.raises(ValidationError, match=r"write a span|pause it"):
        read_spans(written)


def test_quiet_hours_follow_the_wall_clock_and_join_up():
    spans, night = read_spans("23-7, 7-8, 13-14"), datetime(2027, 3, 27, 23, 30, tzinfo=PARIS)

    assert quiet_until(spans, night).isoformat() == "2027-03-28T08:00:00+02:00"
    assert quiet_until(spans, FRIDAY_NOON) is None
