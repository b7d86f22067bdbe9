import json

import pytest

from greenroom.character.home import Home
from greenroom.cli import rehearsing


@pytest.mark.parametrize(("hours", "is_whole"), [(None, False), (0.6, True)])
async def test_a_slow_rehearsal_ends_early_with_its_report_unless_hours_were_asked_for(
    tmp_path, monkeypatch, capsys, hours, is_whole
):
    monkeypatch.setattr(rehearsing, "PATIENCE", 0)
    await rehearsing.rehearse(Home(tmp_path), rehearsing.Options([], hours, 0, None, None, "scripted", as_json=True))

    printed = capsys.readouterr()
    assert (json.loads(printed.out)["hours"] > 0.5) is is_whole
    assert ("ends early" in printed.err) is not is_whole
