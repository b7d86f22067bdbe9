"""Writes that overlap on PostgreSQL. Each overlap is forced: the first stays open until the second meets it."""

import asyncio
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

import pytest
from sqlalchemy import delete, exists, select

from greenroom.app.installed import all_tables, installed_catalogue
from greenroom.app.memory import forget_person
from greenroom.core.action import Change, State
from greenroom.features.economy.ledger import Cause, Ledger, Line
from greenroom.features.memory.tables import memories
from greenroom.gate import duplicates
from greenroom.loop.feature import Feature
from greenroom.models.budget import Cost, OverBudget, spend, spent
from greenroom.store import activity
from greenroom.store.database import Database, StorageError
from greenroom.store.lock_totals import add_own_waits, lock_totals
from greenroom.store.scopes import WHOLE_HOME, OutOfScope, take_turns
from greenroom.store.tally import Tally, pool_counts
from greenroom.store.values import load_value, save_value
from tests.moltbook.scene import NO_POSTS, Scene
from tests.support.fleet import COMMENTS_ONLY
from tests.support.models import Puppet, offered
from tests.support.servers import wait_until

BLOCKED_BY_ME = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
ONE_KEY = {".env": "MOLTBOOK_API_KEY=moltbook_one_for_both"}


class Overlap:
    """`pause` keeps its first caller's transaction open, until another waits for it or has come as far."""

    def __init__(self):
        self.paused, self.passed, self.was_waited_for = threading.Event(), threading.Event(), False
        self._first = threading.Lock()

    def pause(self, tx):
        if not self._first.acquire(blocking=False):
            self.passed.set()
            return
        self.paused.set()
        wait_until(lambda: self.passed.is_set() or tx.exec_driver_sql(BLOCKED_BY_ME).scalar())
        self.was_waited_for = not self.passed.is_set()

    async def of(self, first, second):
        """Starts the second once the first has paused."""

        async def later():
            await asyncio.to_thread(wait_until, self.paused.is_set)
            try:
                return await second
            finally:
                self.passed.set()

        return await asyncio.gather(first, later(), return_exceptions=True)


@pytest.fixture
def connect(postgres):
    """Each call stands for another process."""
    with ExitStack() as opened:
        yield lambda *_: opened.enter_context(closing(Database(replace(postgres, stall_seconds=600))))


@pytest.fixture
def overlap(connect):
    """Runs two writes, each given as its scope and its work. Returns whether the second waited, and their results."""

    async def run(first, second):
        meeting, (scope, work) = Overlap(), first
        held = connect().write(lambda tx: (work(tx), meeting.pause(tx))[0], scope)
        results = await meeting.of(held, connect().write(second[1], second[0]))
        return meeting.was_waited_for, results

    return run


def add_one(owner, tx):
    save_value(tx, owner, "count", count := (load_value(tx, owner, "count") or 0) + 1)
    return count


@pytest.mark.parametrize(
    ("scope", "owner", "waits"),
    [
        (["deliver/moltbook:kit"], "kit", False),
        (["deliver/moltbook:wren"], "wren", True),
        (["kit", "mail:wren"], "wren", True),
        (WHOLE_HOME, "wren", True),
        (["kit"], "wren", True),
        ([f"extra{number}" for number in range(100)], "wren", True),
    ],
    ids=["another's", "its account's", "a shared account's", "unscoped", "straying", "a crowd's"],
)
async def test_a_write_waits_only_for_one_that_it_could_meet(overlap, scope, owner, waits):
    outcome = await overlap((["think/wren"], partial(add_one, "wren")), (scope, partial(add_one, owner)))
    assert outcome == (waits, [1, 2 if waits else 1])


async def test_a_scoped_write_waits_for_one_without_a_scope(overlap):
    count = partial(add_one, "wren")
    assert await overlap((WHOLE_HOME, count), (["wren"], count)) == (True, [1, 2])


async def test_a_write_that_strays_is_made_once(connect):
    database = connect()
    await database.write(lambda tx: [add_one(owner, tx) for owner in ("wren", "kit")], ["wren"])
    assert await database.read(lambda tx: [load_value(tx, owner, "count") for owner in ("wren", "kit")]) == [1, 1]


async def test_writes_that_take_turns_in_opposite_orders_both_end(connect):
    both_hold_one = threading.Barrier(2)
    tried = set()

    def work(owner, names, tx):
        take_turns(tx, "test", names[:1])
        if owner not in tried:
            tried.add(owner)
            both_hold_one.wait(90)
        take_turns(tx, "test", names[1:])
        return add_one(owner, tx)

    writes = (connect().write(partial(work, *each), each[:1]) for each in (("wren", "ab"), ("kit", "ba")))
    assert await asyncio.gather(*writes) == [1, 1]


async def test_a_stalled_scoped_writer_loses_its_lock_and_its_changes(postgres):
    server = replace(postgres, stall_seconds=0.2)
    with closing(Database(server)) as stalled, closing(Database(server)) as other:
        with pytest.raises(StorageError), stalled.writing(["wren"]) as tx:
            add_one("wren", tx)
            assert await other.write(partial(add_one, "wren"), ["wren"]) == 1
        assert await stalled.read(lambda tx: load_value(tx, "wren", "count")) == 1


async def test_a_follower_misses_no_entry_that_commits_after_a_later_one(connect):
    slow, fast = connect(), connect()
    looked = asyncio.Event()
    outwait = fast.outwait_writes
    fast.outwait_writes = lambda: (looked.set(), outwait())[1]
    with slow.writing(["wren"]) as tx:
        activity.log(tx, 1, "wren", "notice", "slow")
        await fast.write(lambda tx: activity.log(tx, 2, "kit", "notice", "fast"), ["kit"])
        following = asyncio.create_task(activity.settled_id(fast, 0))
        await asyncio.wait_for(looked.wait(), 90)
        assert not (await asyncio.wait([following], timeout=0.3))[0]
    assert await following == 2
    assert [entry.message for entry in await fast.read(lambda tx: activity.entries_after(tx, 0))] == ["slow", "fast"]


async def test_the_waits_of_all_processes_add_up(connect):
    first, second, meeting = connect(), connect(), Overlap()
    for database in (first, second):
        database.lock_waits.take()
    await meeting.of(first.write(meeting.pause, ["wren"]), second.write(lambda tx: None))
    for database in (first, second):
        await add_own_waits(database)

    totals = await first.read(lock_totals)
    assert (totals["scope"]["writes"], totals["home"]["writes"]) == (1, 1)
    assert totals["home"]["microseconds"] > 0


class Cast(Scene):
    """Two characters on the real engine, whose units can be run as if by two workers."""

    def __init__(self, stage, connect, **options):
        self.connect, self.meeting, self.pausing_at = connect, Overlap(), None
        scene = self

        class Pausing(Feature):
            name = "pausing"

            def record(self, tx, actor, action, change):
                if change is scene.pausing_at:
                    scene.meeting.pause(tx)

        installed = installed_catalogue()
        catalogue = replace(installed, features=[*installed.features, Pausing])
        cast = dict.fromkeys(("wren", "kit"), NO_POSTS | COMMENTS_ONLY | {"memory": True})
        super().__init__(stage(cast=cast, catalogue=catalogue, open_database=connect, approve=False, **options))
        self.runtime = self.theatre.runtime

    async def worker_for(self, unit):
        """The run of a unit that is due, on a connection of its own, yet to be awaited."""
        return self.theatre.units.carry(replace(await self.theatre.units.acquire(unit), database=self.connect()))

    async def approved_comments(self, *texts):
        """One by each character, with its account checked, and not yet sent."""
        for name, text in zip(("wren", "kit"), texts, strict=False):
            self.post("On backups, memory and the logs of agents")
            await self.step_of(name)
            draft = self.actions(state="waiting", character=name)[-1]
            with self.runtime.database.writing() as tx:
                self.runtime.journal.amend(tx, draft, arguments={"content": text})
                duplicates.index(tx, draft.id, {"content": text})
        drafts = self.actions(state="waiting")
        await self.theatre.review.approve(dict.fromkeys(draft.id for draft in drafts))
        return drafts

    async def step_of(self, name):
        self.theatre.clock.time += 400  # or the other's reading of the feed would serve
        await self.theatre.units.run(f"think/{name}")


@pytest.fixture
def cast(stage, connect):
    return partial(Cast, stage, connect)


class InStep(Puppet):
    """Answers two characters only when both have asked."""

    def __init__(self):
        super().__init__(lambda request: {"tool": "comment_post"} if offered(request) else None)
        self._both = asyncio.Barrier(2)

    async def complete(self, request):
        await asyncio.wait_for(self._both.wait(), 90)
        return await super().complete(request)


@pytest.mark.parametrize("files", [{}, ONE_KEY], ids=["two accounts", "one account"])
async def test_two_characters_that_choose_one_post_at_once_leave_one_comment(cast, files):
    cast = cast(model=InStep(), files=files)
    cast.post("On backups, memory and the logs of agents")
    cast.pausing_at = Change.DRAFTED
    await asyncio.gather(*[await cast.worker_for(f"think/{name}") for name in ("wren", "kit")])

    (draft,) = cast.actions(state="waiting")
    assert cast.reasons() == [f"{draft.character} is in this thread already"]
    assert cast.meeting.was_waited_for


SAYING = "A restore that nobody has tried is only a rumour about a backup."


@pytest.mark.parametrize(
    ("second", "state"), [(SAYING, "blocked"), ("Queues grow quietly, until one day they do not.", "published")]
)
async def test_of_texts_that_are_claimed_at_once_only_twins_take_turns(cast, second, state):
    cast = cast()
    await cast.approved_comments(SAYING, second)
    cast.runtime.inheritance.check_tally()
    cast.pausing_at = State.SENDING
    await cast.meeting.of(*[await cast.worker_for(f"deliver/moltbook:{name}") for name in ("wren", "kit")])

    assert [action.state for action in cast.actions(tool="comment_post")] == ["published", state]
    assert cast.meeting.was_waited_for == (state == "blocked")
    assert cast.theatre.breaches() == []


async def test_every_accounts_writes_count_in_the_tally(cast):
    cast = cast()
    await cast.approved_comments(SAYING, "Queues grow quietly, until one day they do not.")
    cast.runtime.inheritance.check_tally()
    await cast.play(0)
    accounts = all_tables().tables["accounts"]

    with cast.runtime.database.writing() as tx:
        tally = Tally.of(tx, cast.theatre.home.data)
        assert tally.missed(tx) == 0
        with tx.begin_nested() as lost:
            tx.execute(accounts.update().values(writes=0))
            assert tally.missed(tx) == 2
            lost.rollback()
        pool_counts(tx)
        tx.execute(delete(accounts).where(accounts.c.id == "moltbook:kit"))
        assert tally.missed(tx) == 0


async def test_an_outcome_and_a_step_of_a_shared_account_lose_no_line_of_the_ledger(cast):
    cast = cast(files=ONE_KEY)
    await cast.step_of("kit")
    cast.post("On backups, memory and the logs of agents")
    await cast.step_of("wren")
    await cast.theatre.review.approve({cast.actions(state="waiting", character="wren")[0].id: None})
    cast.pausing_at, bonus = State.PUBLISHED, Line(Cause.BONUS, "test", 1000, "test")
    booking = cast.connect().write(lambda tx: Ledger(tx, "wren").append(bonus, 0), ["think/wren"])
    await cast.meeting.of(await cast.worker_for("deliver/moltbook:kit"), booking)

    purse = await cast.runtime.database.read(lambda tx: Ledger(tx, "wren").purse)
    assert purse.lifetime == 1000 + cast.runtime.cast["wren"].tools["comment_post"].xp


async def test_forgetting_takes_what_a_write_under_way_is_remembering(cast):
    cast = cast()
    (draft,) = await cast.approved_comments(SAYING)
    person = f"moltbook:{draft.subject.author}"
    cast.pausing_at = State.PUBLISHED
    forgetting = cast.connect().write(lambda tx: forget_person(tx, "wren", person))
    _, forgotten = await cast.meeting.of(await cast.worker_for("deliver/moltbook:wren"), forgetting)

    assert forgotten == 2
    assert not await cast.runtime.database.read(lambda tx: tx.scalar(select(exists().select_from(memories))))


async def test_two_calls_cannot_both_have_the_last_of_a_budget(cast, overlap):
    runtime = cast().runtime
    wren = runtime.cast["wren"].character
    most = Cost(1, wren.settings.budget.tokens)
    reserve = (["wren"], lambda tx: spend(tx, wren, 0, most))

    _, (first, second) = await overlap(reserve, reserve)
    assert (first, type(second)) == (None, OverBudget)
    assert await runtime.database.read(lambda tx: spent(tx, "wren", 0)) == most


async def test_sessions_and_their_deliveries_seldom_lock_the_home_and_no_table_is_unguarded(stage, connect):
    theatre = stage({"economy": True}, open_database=connect)
    database = theatre.runtime.database
    await theatre.play(0)
    waits = database.lock_waits.take()
    approvals = len([action for action in theatre.actions() if action.decided_by])
    assert waits["home"]["writes"] - approvals < waits["scope"]["writes"] / 4

    await theatre.play(0.05)
    with database.reading() as tx:
        filled = [table for table in all_tables().tables.values() if tx.scalar(select(exists().select_from(table)))]
    assert theatre.actions(state="published") and len(filled) > 15
    for table in filled:
        with pytest.raises(OutOfScope, match=table.name), database.writing(["somebody else"]) as tx:
            tx.execute(delete(table))
