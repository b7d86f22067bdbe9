"""Follows `characters/` while the engine runs. A look costs one `stat` a file; only changed files are read."""

import asyncio
import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sqlalchemy import select

from greenroom.app.opening import OpenHome
from greenroom.character.environment import Environment, suffix
from greenroom.character.files import character_files, is_character_file
from greenroom.character.model import Character
from greenroom.core.action import IN_FLIGHT
from greenroom.core.errors import GreenroomError
from greenroom.drivers.units import Units
from greenroom.store.activity import NOTICE, PROBLEM
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

LOOK_SECONDS = 1.0
Stamp = tuple[int, int, int]
_SENDING = select(actions.c.character).where(actions.c.state.in_(IN_FLIGHT))


class Reloader:
    def __init__(self, open_home: OpenHome, units: Units, ids: Sequence[str] = (), *, runs: bool = True) -> None:
        """Where nothing `runs`, a character needs no account to be reloaded."""
        self._runs = runs
        self._open_home = open_home
        self._runtime = open_home.runtime
        self._units = units
        self._ids = set(ids)
        self._seen = self._handled = self._stamps() or {}
        self._left_out = self._seen.keys() - self._running().keys()
        """Files that are tried again when a key or another file changes."""
        self._renamed = {path for path in self._left_out if path.stem in open_home.renamed}
        """Files that wait for a command, and so are tried again at each look."""
        self._changes: dict[Path, Character | None] = {}
        """Read, and waiting to be applied. None removes."""
        self._told: dict[Path, str] = {}
        self._news: list[tuple[str, str, str]] = []

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            await self.look()

    async def look(self) -> None:
        """Reloads changed files. One must be the same on two looks running, since editors save in several moves."""
        for feature in self._runtime.features:
            await feature.follow_files()
        if (stamps := await asyncio.to_thread(self._stamps)) is None:
            return
        before, self._seen = self._seen, stamps
        if stamps != self._handled or self._renamed:
            paths = stamps.keys() | self._handled.keys()
            self._read({path for path in paths if self._handled.get(path) != stamps.get(path) == before.get(path)})
        if self._changes:
            await self._apply()
        if self._news:
            await self._runtime.database.write(self._tell)

    def _stamps(self) -> dict[Path, Stamp] | None:
        """The files' stamps. None if the folder cannot be read, which must not pass for everyone's removal."""
        home, stamps = self._open_home.home, {}
        try:
            names = os.listdir(home.characters)  # noqa: PTH208 - names are filtered before any path is built
        except OSError:
            names = None
        # A predecessor's folder keeps its characters elsewhere.
        paths = [home.characters / name for name in names or () if is_character_file(name)] or character_files(home)
        if names is None and not paths:
            return None
        for path in (home.env_file, *paths):
            with contextlib.suppress(OSError):
                status = path.stat()
                stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return stamps

    def _running(self) -> dict[Path, str]:
        return {actor.character.path: actor.id for actor in self._runtime.cast.values()}

    def _read(self, changed: set[Path]) -> None:
        home, catalogue, running = self._open_home.home, self._runtime.surroundings.catalogue, self._running()
        self._handled = {path: stamp for path, stamp in self._handled.items() if path not in changed}
        self._handled |= {path: self._seen[path] for path in changed & self._seen.keys()}
        for path in changed:
            self._told.pop(path, None)
        if home.env_file in changed:
            self._learn_new_keys()
        retried = self._left_out if home.env_file in changed or changed - self._seen.keys() else set()
        waiting, self._renamed = self._renamed, set()
        for path in sorted((changed | retried | waiting) - {home.env_file}):
            self._left_out.discard(path)
            self._changes.pop(path, None)
            try:
                character = catalogue.load(path, home.environment) if path in self._seen else None
            except GreenroomError as error:
                self._refuse(path, str(error), running)
                continue
            if not character and path not in running:
                self._open_home.cast_files.problems.pop(path.stem, None)
                self._open_home.cast_files.problems.pop(path.name, None)
            is_chosen = character and (not self._ids or character.id in self._ids)
            if is_chosen or path in running:
                self._changes[path] = character if is_chosen else None

    def _learn_new_keys(self) -> None:
        """Reads keys added to `.env`, so that a newcomer has its account. A changed value needs a restart."""
        home = self._open_home.home
        try:
            values = Environment.read(home.env_file).values
        except GreenroomError as error:
            self._news.append((home.env_file.name, str(error), PROBLEM))
            return
        self._runtime.redactor.learn(values)
        home.environment.values = values | home.environment.values

    def _refuse(self, path: Path, problem: str, running: Mapping[Path, str]) -> None:
        self._left_out.add(path)
        name = running.get(path, path.stem)
        if (not self._ids or name in self._ids) and self._told.get(path) != problem:
            self._told[path] = problem
            self._open_home.cast_files.problems[name] = problem
            kept = " The last good version keeps running." if path in running else ""
            self._news.append((name, problem + kept, PROBLEM))

    async def _apply(self) -> None:
        """Applies the changes. A character with a write in flight keeps its connection until that is settled."""
        runtime, running = self._runtime, self._running()
        runtime.withheld |= {running[path] for path in self._changes if path in running}
        # As a write, this comes after any claim that began before they were withheld.
        sending = await runtime.database.write(lambda tx: set(tx.scalars(_SENDING)))
        waiting = {path: new for path, new in self._changes.items() if running.get(path) in sending}
        held = {running[path] for path in waiting}
        waiting |= {path: new for path, new in self._changes.items() if new and new.id in held}
        ready = {path: new for path, new in self._changes.items() if path not in waiting}
        self._changes = waiting
        if ready:
            self._remove([running[path] for path, new in ready.items() if new is None and path in running])
            arrived = self._admit([new for new in ready.values() if new])
            await runtime.database.write(lambda tx: self._units.start(tx, [runtime.cast[name] for name in arrived]))
        runtime.withheld &= held

    def _remove(self, names: Sequence[str]) -> None:
        self._runtime.dismiss(names)
        for name in names:
            self._open_home.cast_files.characters.pop(name, None)
            self._open_home.cast_files.problems.pop(name, None)
            self._news.append((name, "left the cast. Its memory and drafts are kept.", NOTICE))

    def _admit(self, characters: Sequence[Character]) -> list[str]:
        """Returns the ids of those that now run in their new version."""
        runtime, running, cast_files = self._runtime, self._running(), self._open_home.cast_files
        owners = {suffix(name): path for path, name in running.items()}
        earlier = {name: actor.character for name, actor in runtime.cast.items()}
        newcomers = []
        for character in characters:
            if (owner := owners.setdefault(suffix(character.id), character.path)) == character.path:
                newcomers.append(character)
            else:
                self._refuse(character.path, f"{character.path}: its id is too like that of {owner.name}.", running)
        problems = self._open_home.admit(newcomers)
        self._renamed |= {each.path for each in newcomers if each.id in self._open_home.renamed}
        starting = [each for each in newcomers if self._runs and each.id not in problems]
        hindered = {c.id: why for c in starting if (why := self._open_home.hindrance(c.id))}
        runtime.dismiss(hindered.keys() - earlier.keys())
        if restored := [earlier[name] for name in (problems | hindered) if name in earlier]:
            runtime.admit(restored)
        arrived = []
        for character in newcomers:
            if problem := (problems | hindered).get(character.id):
                self._refuse(character.path, problem, running)
                continue
            if (former := running.get(character.path, character.id)) != character.id:
                self._remove([former])
            cast_files.characters[character.id] = character
            for name in (character.id, character.path.stem):
                cast_files.problems.pop(name, None)
            told = "was reloaded from" if character.id in earlier else "joined the cast from"
            notices = (f"{told} {character.path.name}", *runtime.cast[character.id].notices)
            self._news += [(character.id, notice, NOTICE) for notice in notices]
            arrived.append(character.id)
        return arrived

    def _tell(self, tx: Tx) -> None:
        news, self._news = self._news, []
        for name, message, kind in news:
            self._runtime.journal.tell(tx, name, message, kind)
