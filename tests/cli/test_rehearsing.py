import json

import pytest

from greenroom.character.home import Home
from greenroom.cli import rehearsing
from greenroom.rehearsal.facts import requests_of
from greenroom.rehearsal.report import report_on


@pytest.mark.parametrize(("hours", "is_whole"), [(None, False), (0.6, True)])
async def test_a_slow_rehearsal_ends_early_with_its_report_unless_hours_were_asked_for(
    tmp_path, monkeypatch, capsys, hours, is_whole
):
    monkeypatch.setattr(rehearsing, "PATIENCE", 0)
    await rehearsing.rehearse(Home(tmp_path), rehearsing.Options([], hours, 0, None, None, "scripted", as_json=True))

    printed = capsys.readouterr()
    assert (json.loads(printed.out)["hours"] > 0.5) is is_whole
    assert ("ends early" in printed.err) is not is_whole


async def test_the_report_counts_every_request_that_each_sandbox_saw(stage):
    theatre = stage({"moltbook": {}, "x": {}})
    await theatre.play(1)

    report = await report_on(theatre)
    seen = {name: len(sandbox.requests) for name, sandbox in theatre.sandboxes.items()}
    texts = sum(len(sandbox.written()) for sandbox in theatre.sandboxes.values())
    assert (report.requests, report.texts) == (seen, texts)
    assert f"{seen['x']} to x ({sum(seen.values()) / texts:.1f} for each" in requests_of(report)


async def test_one_hour_is_not_called_hours(tmp_path, capsys):
    await rehearsing.rehearse(Home(tmp_path), rehearsing.Options([], 1, 0, None, None, "scripted", as_json=False))

    printed = capsys.readouterr()
    assert "1 simulated hour," in printed.out
    assert "1 simulated hour with" in printed.err
