"""Takes and comparisons in a terminal."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import to_jsonable_python
from rich.padding import Padding
from rich.text import Text

from greenroom.app.opening import OpenHome
from greenroom.app.workshop.comparing import Pair, compare, sides_named, with_model
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.editing import CharacterFile
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.app.workshop.takes import Take, take
from greenroom.character.model import Character
from greenroom.cli.common import NO_LOOK_UPS, print_json
from greenroom.cli.display import console, errors, plain
from greenroom.cli.indexing import index_notes
from greenroom.cli.waiting import with_progress
from greenroom.core.tasks import started
from greenroom.core.text import clip, one_line
from greenroom.features.notes.quotes import ORIGIN
from greenroom.models import scripted
from greenroom.models.asking import Models


def _indented(*lines: Text) -> None:
    console.print(Padding(Text("\n").join(filter(None, lines)), (0, 0, 1, 2), expand=False))


def _show_cue(cue: Cue) -> None:
    if cue.topic is None:
        console.print(plain("A sample post" if cue.sample is not None else "The post", "dim"))
        _indented(plain(cue.title, "bold dim"), plain(clip(cue.text, 1200), "dim"))
    else:
        console.print(plain(f"A post about {cue.topic or 'whatever it chooses'}\n", "dim"))


def _show_take(heading: str, written: Take, details: str = "") -> None:
    console.print(Text.assemble(plain(heading, "bold cyan"), plain(details, "dim")))
    retried = (plain(f"An earlier attempt was refused because {reason}.", "dim") for reason in written.refused)
    verdict = plain(written.reason and f"{written.state}: {written.reason}", "yellow")
    found = (plain(f"Looked up {name}: {one_line(text, 300)}", "dim") for name, text in written.looked_up)
    _indented(plain(written.title, "bold"), plain(written.content), verdict, *retried, *found)


async def _pick() -> str:
    from greenroom.cli.asking import read_line

    while (pick := await read_line("Which is better? [1] [2] [t]ie [q]uit: ")) is not None:
        if (pick := pick.strip().lower()) in ("1", "2", "t", "q"):
            return pick
    return "q"


@dataclass
class Trying:
    open_home: OpenHome
    as_json: bool
    shows_prompt: bool = False
    looks_up: bool = False

    @cached_property
    def _engine(self) -> OfflineRuntime:
        return OfflineRuntime(self.open_home, looks_up=self.looks_up)

    def _as_json(self, written: Take) -> dict[str, Any]:
        return dict(to_jsonable_python(written, exclude=set() if self.shows_prompt else {"prompt"}))

    def _played_by(self, model: str | None, character: Character) -> Character:
        if model != scripted.NAME:
            return with_model(character, model) if model else character
        live = self.open_home.runtime
        self._engine.models = Models(scripted.resolver(), live.database, live.clock, live.redactor)
        return character

    async def takes(self, character_id: str, model: str | None, cue: Cue, count: int) -> None:
        """Whatever was paid for is printed, even if a later take fails."""
        file, engine, done = CharacterFile.of(self.open_home, character_id), self._engine, list[Take]()
        character, live = self._played_by(model, file.load()), self.open_home.runtime
        cue, writer = cue.drawn(engine.random), engine.models.of(character)[0].name
        file.versions.note()
        running = live.cast.get(character_id)
        of_notes = running.channels[ORIGIN].connection.notices if running and ORIGIN in running.channels else ()
        is_without = not self.looks_up and live.surroundings.catalogue.has_look_ups(character)
        for notice in (*character.notices, *of_notes, *[f"{character_id}: {NO_LOOK_UPS}"] * is_without):
            errors.print(plain(notice, "yellow"))
        await index_notes(live, [character_id])
        if not self.as_json:
            _show_cue(cue.filled(character.settings.interests))
        try:
            async with started(take(engine, character, cue) for _ in range(count)) as writing:
                for number, task in enumerate(writing, 1):
                    done.append(await with_progress(f"{writer} is writing take {number} of {count}", task))
                    if not self.as_json:
                        self._show(f"Take {number}", done[-1])
        finally:
            if self.as_json and done:
                print_json([*map(self._as_json, done)])

    def _show(self, heading: str, written: Take) -> None:
        if self.shows_prompt and written.prompt:
            console.print(plain(f"{heading}'s prompt", "dim"))
            _indented(plain(written.prompt, "dim"))
        facts = (written.network, written.model, f"{len(written.content)} characters", f"{written.seconds:.1f} s")
        _show_take(heading, written, "".join(f" · {fact}" for fact in facts) if written.model else "")

    async def pairs(self, names: tuple[str, str], part: str | None, model: str | None, cues: Sequence[Cue]) -> None:
        a, b = (self._played_by(model, side) for side in sides_named(self.open_home, names, part, model))
        done, picks = list[Pair](), Counter[str]()
        is_blind = not self.as_json and sys.stdin.isatty() and console.is_terminal
        try:
            for number, cue in enumerate(cues, 1):
                pair = await with_progress(f"Writing pair {number} of {len(cues)}", compare(self._engine, a, b, cue))
                done.append(pair)
                if is_blind:
                    if not (pick := await _judged(pair)):
                        break
                    picks[pick] += 1
                elif not self.as_json:
                    _show_cue(pair.a.cue)
                    _show_take(names[0], pair.a)
                    _show_take(names[1], pair.b)
        finally:
            if self.as_json and done:
                print_json([{"a": self._as_json(each.a), "b": self._as_json(each.b)} for each in done])
            if picks:
                console.print(plain(f"{names[0]}: {picks['a']} · {names[1]}: {picks['b']} · tied: {picks['tie']}"))


async def _judged(pair: Pair) -> str | None:
    """`a`, `b` or `tie`. None when the owner has had enough."""
    order = ("a", "b") if pair.first == "a" else ("b", "a")
    _show_cue(pair.a.cue)
    for number, side in enumerate(order, 1):
        _show_take(str(number), getattr(pair, side))
    pick = await _pick()
    console.print()
    return {"1": order[0], "2": order[1], "t": "tie"}.get(pick)
