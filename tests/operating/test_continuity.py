"""Homes that are renamed, re-keyed, copied, cut short, locked or run by a wrong clock."""

import asyncio
import shutil
import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from random import Random

import pytest

from greenroom.app import opening
from greenroom.app.doctor.storage import check_database
from greenroom.app.installed import all_tables
from greenroom.app.running.reloading import Reloader
from greenroom.character.home import Home
from greenroom.core.clock import DAY, HOUR, SimulatedClock
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.integration import Stage
from greenroom.drivers.simulated import simulate
from greenroom.drivers.units import Units
from greenroom.models.budget import spent
from greenroom.models.providers import Model
from greenroom.networks.moltbook.integration import Moltbook
from greenroom.rehearsal.rehearsal import START
from greenroom.rehearsal.transport import SandboxTransport
from greenroom.social.sandbox.faults import Fault
from greenroom.store.actions import find_actions
from greenroom.store.activity import entries_after
from greenroom.store.database import Database, StorageError
from tests.operating.props import ONE_COMMENT, WITHOUT_EMBEDDINGS
from tests.support.live import LiveHome
from tests.support.models import Puppet
from tests.support.servers import wait_until
from tests.support.theatre import write_character

QUIET = {**WITHOUT_EMBEDDINGS, "posting": {"enabled": False}, "sessions": {"steps": 3, "free_share": 0}}
KEY = "MOLTBOOK_API_KEY"
OTHER_PERSONA = "A gardener of mosses, slow to speak, fond of rain and stones."


class Town:
    """Homes that are opened as `run` opens them, on one sandbox. The machine's clock is `error` ahead of the true."""

    def __init__(self, path, monkeypatch):
        self.path, self.true, self.error = path, SimulatedClock(START), 0.0
        self.sandbox = Moltbook().sandbox(Stage(self.true, Random(0), path))
        self.world = self.sandbox.world
        self.wren, self.kit = (self.world.register(name, age=90 * DAY, claimed=True) for name in ("wren", "kit_x"))
        model, surroundings = Model("scripted", Puppet(), "scripted"), opening.Surroundings

        def simulated(*given, **options):
            http = Http(SandboxTransport(self.sandbox.apps))
            real = surroundings(*given, **options)
            return replace(real, http=http, resolve_model=lambda *_: model, clock=self, random=Random(0))

        monkeypatch.setattr(opening, "Surroundings", simulated)
        self.write()
        self.keys(**{KEY: self.wren.key})

    def now(self):
        return self.time

    @property
    def time(self):
        return self.true.time + self.error

    @time.setter
    def time(self, value):
        self.true.time = value - self.error

    def write(self, name="wren", **settings):
        return write_character(self.path, name, **QUIET | settings)

    def keys(self, **keys):
        (self.path / ".env").write_text("".join(f"{name}={key}\n" for name, key in keys.items()))

    def move_file(self, old="wren", new="robin"):
        (self.path / f"characters/{old}.md").rename(self.path / f"characters/{new}.md")

    def copy(self, to):
        return shutil.copytree(self.path, to / "copy")

    @asynccontextmanager
    async def running(self, path=None):
        open_home = opening.OpenHome.open(Home(path or self.path))
        try:
            self.problems = open_home.prepare_to_run(())
            units = Units(open_home.runtime, HOUR)
            with open_home.runtime.database.writing() as tx:
                units.start(tx, open_home.runtime.cast.values())
            yield open_home, units
        finally:
            await open_home.close()

    async def play(self, units, minutes):
        await simulate(units, self, self.now() + minutes * 60)

    async def run(self, minutes=10, path=None):
        async with self.running(path) as (_, units):
            await self.play(units, minutes)

    async def queue(self):
        """Drafts for a session, and approves it all once the run is over."""
        async with self.running() as (open_home, units):
            await self.play(units, 1)
            with open_home.runtime.database.writing() as tx:
                waiting = [action for action in find_actions(tx) if action.state == "waiting"]
                assert waiting
                return [open_home.runtime.approvals.approve(tx, action.id) for action in waiting]

    def read(self, work, path=None):
        with closing(Database.in_folder((path or self.path) / "data")) as database, database.reading() as tx:
            return work(tx)

    def states(self, queue, path=None):
        ids = {action.id for action in queue}
        return {action.state for action in self.read(find_actions, path) if action.id in ids}

    def told(self, path=None):
        return "\n".join(entry.message for entry in self.read(lambda tx: entries_after(tx, 0, 10**6), path))

    def failures(self, path=None):
        found = check_database(Home(path or self.path), {})
        return " ".join(f"{each.message} {each.fix}" for each in found if each.status == "fail")

    @property
    def writes(self):
        return Counter(line for line in self.sandbox.requests if line.startswith("POST /posts"))


@pytest.fixture
def owner(greenroom):
    return lambda *words: asyncio.to_thread(greenroom, *words)


@pytest.fixture
def town(tmp_path, monkeypatch):
    return Town(tmp_path, monkeypatch)


@pytest.mark.parametrize("ending", ["", "_{}"], ids=["plain key", "suffixed key"])
async def test_a_renamed_file_waits_and_then_keeps_its_pause_and_drafts(town, owner, ending):
    town.keys(**{KEY + ending.format("WREN"): town.wren.key})
    queue = await town.queue()
    await owner("pause", "wren")
    town.move_file()
    town.write("robin", approval="auto", persona=OTHER_PERSONA)
    town.keys(**{KEY + ending.format("ROBIN"): town.wren.key})

    with pytest.raises(GreenroomError, match="greenroom rename wren robin"):
        await town.run()
    assert "greenroom rename wren robin" in town.failures()
    assert "nobody can send" in town.failures()

    await owner("rename", "wren", "robin")
    await town.run()
    assert not town.writes and not town.failures()
    await owner("resume")
    await town.run()
    assert town.states(queue) == {"published"}
    for table in all_tables().tables.values():
        for column in (each for each in table.columns if each.name in ("character", "owner", "account", "name")):
            values = town.read(
                lambda tx, column=column: tx.scalars(column.table.select().with_only_columns(column)).all()
            )
            assert not [value for value in values if value and value.endswith("wren")], column


async def test_a_file_renamed_while_running_starts_once_its_past_is_carried_over(town, owner):
    town.write("kit", persona=OTHER_PERSONA)
    queue = await town.queue()
    async with town.running() as (open_home, units):
        reloader = Reloader(open_home, units)
        town.move_file()
        for _ in range(4):
            await reloader.look()
        assert list(open_home.runtime.cast) == ["kit"]
        assert town.told().count("greenroom rename wren robin") == 1
        await owner("rename", "wren", "robin")
        await reloader.look()
        await town.play(units, 10)
        assert set(open_home.runtime.cast) == {"kit", "robin"}
    assert town.states(queue) == {"published"}


async def test_new_and_removed_characters_need_no_ceremony(town):
    await town.queue()
    town.write("sharer")
    await town.run(1)
    (town.path / "characters/wren.md").unlink()
    town.write("kit")
    town.keys(**{KEY: town.wren.key, f"{KEY}_KIT": town.kit.key})
    await town.run(1)
    assert town.problems == []


async def test_a_retired_character_makes_way(town, owner):
    queue = await town.queue()
    with pytest.raises(GreenroomError, match="still has a file"):
        await owner("retire", "wren")
    town.move_file()
    await owner("retire", "wren")
    await town.run(1)
    assert (town.problems, town.states(queue), town.failures()) == ([], {"rejected"}, "")
    with pytest.raises(GreenroomError, match="a past of its own"):
        await owner("rename", "wren", "robin")


async def test_under_anothers_key_nothing_leaves_until_the_owner_says_so(town, owner):
    queue = await town.queue()
    town.keys(**{KEY: town.kit.key})
    await town.run()
    assert not town.writes
    assert "approved for wren, and its key is for kit_x" in town.failures()

    await owner("unfreeze", "--yes")
    await town.run()
    assert town.states(queue) == {"published"}
    assert town.kit.comments and not town.wren.comments


async def test_a_new_key_is_checked_though_an_older_process_has_checked_since(town, owner):
    async with town.running() as (_, units):
        town.keys(**{KEY: town.kit.key})
        await town.play(units, 1)
        await owner("status")
        await town.play(units, 5)
    await owner("review", "approve", "--all")
    await town.run()
    assert not town.writes


async def test_a_rotated_key_carries_on(town):
    queue = await town.queue()
    renewed = town.world.register("spare").key
    town.world.keys[renewed] = town.wren
    town.keys(**{KEY: renewed})
    await town.run()
    assert town.states(queue) == {"published"}


@pytest.mark.parametrize("meant", [False, True])
async def test_swapped_keys_neither_send_nor_destroy(town, owner, meant):
    town.write("kit", persona=OTHER_PERSONA)
    right = {f"{KEY}_WREN": town.wren.key, f"{KEY}_KIT": town.kit.key}
    town.keys(**right)
    queue = await town.queue()
    town.keys(**dict(zip(right, reversed(right.values()), strict=True)))
    await town.run()
    assert (town.writes, town.states(queue)) == ({}, {"approved"})

    if meant:
        await owner("unfreeze", "--yes")
    else:
        town.keys(**right)
    await town.run()
    wrens = {action.content for action in queue if action.character == "wren" and action.content}
    assert {comment.content for comment in (town.kit if meant else town.wren).comments} == wrens


@pytest.mark.parametrize("elsewhere", [False, True], ids=["same machine", "another machine"])
@pytest.mark.parametrize("copy_first", [False, True])
async def test_a_copied_home_repeats_nothing(town, tmp_path_factory, monkeypatch, elsewhere, copy_first):
    queue = await town.queue()
    homes = [town.path, town.copy(tmp_path_factory.mktemp("other"))]
    for home in homes[:: -1 if copy_first else 1]:
        if elsewhere:
            monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        await town.run(path=home)

    assert set(town.writes.values()) == {1}
    assert town.states([action for action in queue if action.content], home) == {"published"}
    assert "this home is a copy" in town.told(home)


@pytest.mark.parametrize("elsewhere", [False, True], ids=["same machine", "another machine"])
async def test_a_copy_with_only_votes_takes_none_back(town, tmp_path_factory, monkeypatch, elsewhere):
    queue = await town.queue()
    with closing(sqlite3.connect(town.path / "data/greenroom.db")) as connection, connection:
        connection.execute("UPDATE actions SET state = 'rejected' WHERE tool = 'comment_post'")
    copy = town.copy(tmp_path_factory.mktemp("other"))
    await town.run()
    if elsewhere:
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    await town.run(path=copy)

    assert set(town.writes.values()) == {1}
    assert town.states([action for action in queue if not action.content], copy) == {"unknown"}


async def test_a_database_that_has_gone_backwards_is_noticed_with_an_empty_queue(town, owner):
    town.write(approval="auto")
    await town.run()
    file = town.path / "data/greenroom.db"
    earlier = file.read_bytes()
    await town.run(30)
    before = town.writes
    file.write_bytes(earlier)

    assert "lost its latest changes" in town.failures()
    await town.run(30)
    assert town.writes == before
    await owner("resume")
    await town.run(100)
    assert len(town.writes) > len(before)
    assert {times for line, times in town.writes.items() if line.endswith("vote")} == {1}


async def test_a_copy_with_other_keys_goes_its_own_way(town, tmp_path_factory):
    await town.queue()
    copy = town.copy(tmp_path_factory.mktemp("other"))
    (copy / ".env").write_text(f"{KEY}={town.kit.key}\n")
    await town.run()
    await town.run(1, copy)
    assert "this home is a copy" not in town.told(copy)


async def test_a_restart_waits_for_a_service_that_cannot_be_asked_and_loses_nothing(town):
    queue = await town.queue()
    town.sandbox.faults.append(fault := Fault(kind="error", request="^GET .*comments", times=1000))
    async with town.running() as (_, units):
        await town.play(units, 5)
        assert not town.writes
        assert "cannot be asked" in town.told()
        fault.times = 0
        await town.play(units, 10)
    assert town.states(queue) == {"published"}


@pytest.mark.parametrize("lose", [lambda file: file.write_bytes(b""), lambda file: file.unlink()])
async def test_a_lost_database_is_not_begun_afresh(town, lose):
    await town.queue()
    await town.run()
    lose(town.path / "data/greenroom.db")

    assert "greenroom restore" in town.failures()
    with pytest.raises(StorageError, match="has run before"):
        await town.run()


@pytest.mark.parametrize("days", [30, -30])
@pytest.mark.parametrize("is_first_run", [False, True])
async def test_nothing_stays_blocked_after_a_run_by_a_wrong_clock(town, days, is_first_run):
    town.write(approval="auto", posting={"min_hours": 0.6, "max_hours": 0.65}, sessions={"steps": 2, "free_share": 0})
    if not is_first_run:
        await town.run(5)
        town.time += HOUR
    town.error = days * DAY
    await town.run(5)
    town.error = 0
    town.time += HOUR / 2
    comments, posts = len(town.wren.comments), len(town.wren.posts)
    await town.run(45)

    assert len(town.wren.comments) > comments and len(town.wren.posts) > posts
    assert town.sandbox.breaches() == []
    assert town.read(lambda tx: spent(tx, "wren", town.now() + 30 * DAY)).calls == 0
    assert max(action.created_at for action in town.read(find_actions)) <= town.now()


async def test_a_clock_corrected_while_running_gives_back_the_drafts_that_it_expired(town):
    queue = await town.queue()
    town.error = 30 * DAY
    async with town.running() as (_, units):
        await town.play(units, 5)
        town.error = 0
        sessions = len({action.session_id for action in town.read(find_actions)})
        town.sandbox.requests.clear()
        await town.play(units, 40)

    assert "GET /posts" in town.sandbox.requests, "the feeds are read afresh"
    assert town.states(queue) == {"waiting"}
    assert len({action.session_id for action in town.read(find_actions)}) > sessions


async def test_a_comment_that_only_a_scan_finds_is_answered_though_the_clock_is_ahead(town):
    town.write(approval="auto")
    post = town.world.add_post(town.wren, "general", "Spare keys", "Where do you keep yours?")
    town.world.publish(post)

    async def scan_after(text):
        town.world.publish(comment := town.world.add_comment(town.world.resident(text[:4]), post, text, None))
        town.wren.notifications.clear()
        await town.run(30)
        return [reply.author.name for reply in comment.replies]

    assert await scan_after("Under the third flowerpot, naturally.") == ["wren"]
    town.error = 30 * DAY
    assert await scan_after("With a neighbour who never goes out.") == ["wren"]


async def test_a_clock_that_was_behind_leaves_history_and_drafts_as_they_were(town):
    await town.run(1)
    drafts = town.read(find_actions)
    town.error = -30 * DAY
    await town.run(1)
    town.error = 0
    await town.run(1)

    later = {action.id: action for action in town.read(find_actions)}
    for draft in drafts:
        assert (later[draft.id].state, later[draft.id].created_at) == (
            draft.state,
            pytest.approx(draft.created_at, abs=120),
        )


async def test_a_command_gives_up_on_a_lock_and_a_run_outlasts_it(tmp_path, monkeypatch):
    monkeypatch.setattr("greenroom.store.database.LOCK_PATIENCE", 0)
    told = threading.Event()
    with (
        closing(Database.in_folder(tmp_path)) as command,
        closing(Database.in_folder(tmp_path, on_lock=lambda _: told.set())) as run,
        closing(sqlite3.connect(tmp_path / "greenroom.db")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        waiting = asyncio.create_task(run.write(lambda tx: "written"))
        with pytest.raises(StorageError, match="locked by another program"):
            await command.write(lambda tx: None)
        await asyncio.to_thread(told.wait)
        other.rollback()
        assert await waiting == "written"


def test_a_run_says_that_it_waits_for_a_lock_and_then_records_its_write(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    Database.in_folder(tmp_path / "data").close()
    words = home.command._words(["run", "--once"])
    with closing(sqlite3.connect(tmp_path / "data/greenroom.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            said = process.stderr.readline()
            other.rollback()
            wait_until(lambda: process.poll() is not None)

    assert "Waiting for it" in said
    assert (process.returncode, len(home.written)) == (0, 1)
