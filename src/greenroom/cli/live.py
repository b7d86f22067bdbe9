"""`greenroom run`: the driver, with its activity shown as it happens."""

import asyncio
import contextlib
import logging
import sys
from collections.abc import Callable, Mapping, Sequence

from greenroom.app.access import ControlRoomSettings
from greenroom.app.journal import news_after
from greenroom.app.opening import OpenHome
from greenroom.app.review import Review
from greenroom.app.running.logs import log_to
from greenroom.app.running.reloading import Reloader
from greenroom.app.running.run_settings import RunSettings
from greenroom.app.views.status import statuses
from greenroom.app.waiting import count_waiting
from greenroom.cli.companions import alongside
from greenroom.cli.control_room import attended
from greenroom.cli.display import console, errors, plain, show_entry
from greenroom.cli.indexing import index_notes
from greenroom.cli.signals import Stopper
from greenroom.core.action import Action
from greenroom.core.errors import GreenroomError
from greenroom.drivers.real_time import RealTime
from greenroom.drivers.units import Units
from greenroom.loop.reviewing.reviewer import reviewer_warnings
from greenroom.store.activity import PROBLEM, Entry, newest_id, settled_id

logger = logging.getLogger(__name__)
_REFRESH_SECONDS = 0.3


class Live:
    def __init__(self, open_home: OpenHome, *, once: bool, driver: Callable[[Units], RealTime] = RealTime) -> None:
        self._open_home = open_home
        self._runtime = open_home.runtime
        self._settings = RunSettings.read(open_home.home.environment)
        self._cycles = 1 if once else self._settings.max_cycles
        self._once = bool(self._cycles)
        self._units = Units.of(open_home.runtime)
        self._driver = driver(self._units)
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty() and not self._once
        self._stopper = Stopper(self._driver.stop)
        self._told = 0
        self._held: list[tuple[Entry, Action | None]] = []

    async def run(self, ids: Sequence[str], no_web: bool, address: Mapping[str, object]) -> None:
        """Runs the characters. `address` holds the options for where the control room listens."""
        room = ControlRoomSettings.read(self._open_home.home.environment, enabled=False if no_web else None, **address)
        self._told = await self._runtime.database.read(newest_id)
        problems = self._open_home.prepare_to_run(ids)
        log_to(self._open_home.home.data, self._runtime.redactor, self._settings.log_level)
        await self._introduce([] if self._once else problems)
        await index_notes(self._runtime, self._runtime.cast)
        self._stopper.listen()
        async with attended(self._open_home, room, once=self._once):
            await self._drive(ids)
        await self._show_news()
        if self._once:
            for status in await statuses(self._open_home, ids, with_details=False):
                if status.state == "paused":
                    console.print(plain(f"{status.id}: {status.why}", "yellow"), soft_wrap=True)
                for reason in status.held_back:
                    console.print(plain(f"{status.id}: holding back: {reason}", "dim"), soft_wrap=True)
        if waiting := await self._runtime.database.read(lambda tx: count_waiting(tx, self._runtime.clock.now())):
            console.print(f"{waiting} waiting for approval: `greenroom review`")
        problems += [outcome.problem for outcome in self._driver.outcomes.values() if outcome.problem]
        for entry, action in self._held:
            if entry.message not in problems:
                show_entry(entry, action)
        if self._once and problems:
            raise GreenroomError(self._runtime.redactor.scrub("\n".join(dict.fromkeys(problems))))

    async def _drive(self, ids: Sequence[str]) -> None:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(alongside(self._follow(), "The display of activity"))
            if not self._once:
                reloading = Reloader(self._open_home, self._units, ids).follow()
                await stack.enter_async_context(alongside(reloading, "The reloading of character files"))
            if self._interactive:
                await stack.enter_async_context(alongside(self._take_approvals(), "Review at this keyboard"))
            await (self._driver.once(self._cycles) if self._once else self._driver.forever())

    async def _introduce(self, problems: Sequence[str]) -> None:
        for problem in problems:
            errors.print(plain(problem, "red"))
        for actor in self._runtime.cast.values():
            services = ", ".join(name for name, channel in actor.channels.items() if channel.external)
            approval = "dry run" if self._runtime.dry_run else f"{actor.character.settings.approval} approval"
            model = self._runtime.models.of(actor.character)[0].name
            console.print(plain(f"{actor.id}: {services} · {model} · {approval}"), soft_wrap=True)
            for notice in (*actor.notices, *await reviewer_warnings(self._runtime.models, actor.character)):
                console.print(plain(f"{actor.id}: {notice}", "yellow"), soft_wrap=True)

    async def _show_news(self) -> None:
        database = self._runtime.database
        until = await settled_id(database, self._told)
        while self._told < until and (news := await database.read(lambda tx: news_after(tx, self._told, until))):
            for entry, action in news:
                self._told = entry.id
                about = f" {action.id} {action.tool}" if action else ""
                level = logging.WARNING if entry.kind == PROBLEM else logging.INFO
                logger.log(level, "%s %s%s %s", entry.character, entry.kind, about, entry.message)
                # With --once, problems are given together at the end.
                if self._once and entry.kind == PROBLEM:
                    self._held.append((entry, action))
                else:
                    show_entry(entry, action)

    async def _follow(self) -> None:
        # Rich exits when its pipe is closed, but a write in flight must be seen through first.
        with contextlib.suppress(SystemExit):
            while True:
                await self._show_news()
                await asyncio.sleep(_REFRESH_SECONDS)
        self._stopper.stop()

    async def _take_approvals(self) -> None:
        from prompt_toolkit.patch_stdout import patch_stdout

        from greenroom.cli.reviewing import review_waiting

        skipped: set[int] = set()
        with patch_stdout(raw=True), contextlib.suppress(KeyboardInterrupt):
            while await review_waiting(Review(self._runtime), skipped):
                await asyncio.sleep(_REFRESH_SECONDS)
        self._stopper.stop()
