"""Commands on a home whose history is long, or whose files have changed since it ran."""

import json
import re
import time
from contextlib import closing

import pytest

from greenroom.core.clock import DAY
from greenroom.loop.sessions import get_schedule
from greenroom.store.database import Database
from tests.support.servers import Command
from tests.web.history import lengthen


async def test_a_long_journal_comes_whole_in_order_and_with_dates(stage):
    theatre = stage({"sessions": {"steps": 3}}, start=time.time() - 30 * DAY)
    if not theatre.runtime.database.is_sqlite:
        pytest.skip("the command opens the home's own file")
    await theatre.play(0.01)
    lengthen(theatre, 1200, entries_a_day=100)
    command, ids = Command(theatre.home.path), [action.id for action in theatre.actions()]

    assert [action["id"] for action in command.json("journal", "--limit", 1100)] == ids[-1100:]
    assert [json.loads(line)["id"] for line in command("journal", "--jsonl").stdout.splitlines()] == ids[::-1]
    assert re.search(r"\d{4}-\d\d-\d\d", command("journal", "--limit", 1).stdout)
    assert "Did you mean `wren`" in command("review", "approve", "--all", "--character", "wern", expect=1).stderr


def test_a_pause_of_everyone_reaches_a_character_whose_file_no_longer_loads(tmp_path):
    command, file = Command(tmp_path), tmp_path / "characters" / "first-try.json"
    file.parent.mkdir()
    file.write_text(sound := json.dumps({"id": "ada", "description": "Keeps bees."}))
    assert command.json("journal") == []
    file.write_text(sound[:-1])

    assert "ada" in command("pause").stdout
    with closing(Database.in_folder(tmp_path / "data")) as database, database.reading() as tx:
        assert get_schedule(tx, "ada").paused
