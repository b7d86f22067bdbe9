import pytest

from greenroom.core.clock import DAY, HOUR
from greenroom.gate.limits import Quota
from greenroom.rehearsal.rehearsal import START
from greenroom.store.timekeeping import note_time
from greenroom.store.values import load_value, save_value


def test_only_what_followed_a_false_leap_is_moved_back(database):
    wrong, later = START + 30 * DAY, START + HOUR
    with database.writing() as tx:
        quota = Quota(tx, "moltbook:wren", "comment")
        note_time(tx, START)
        quota.reserve(START)
        note_time(tx, wrong)
        quota.reserve(wrong)
        quota.hold(wrong + 60, "a 429")
        save_value(tx, "wren", "mixed", {"at": wrong, "lamports": int(wrong), "earlier": [START]})
        note_time(tx, later)

        assert quota.sent_times(later) == pytest.approx([START, later], abs=0.01)
        assert quota.next_slot(later) == (later + 60, "a 429")
        assert load_value(tx, "wren", "mixed") == {"at": later, "lamports": int(wrong), "earlier": [START]}
