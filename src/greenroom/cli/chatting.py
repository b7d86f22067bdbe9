"""A private talk with a character, in a terminal."""

import sys
from dataclasses import dataclass, field

from rich.text import Text

from greenroom.app.opening import OpenHome
from greenroom.app.workshop.chat import LONGEST_LINE, Line, answer, save_as_memory
from greenroom.app.workshop.editing import CharacterFile
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.cli.asking import read_line
from greenroom.cli.display import console, errors, plain
from greenroom.cli.waiting import with_progress
from greenroom.core.errors import GreenroomError

_HELP = (
    "/remember keeps its last answer as a memory, and /example as an example of its voice. Either takes a text of your "
    "own instead. What you keep can reach its public texts; nothing else here can. /quit ends the talk."
)


@dataclass
class Chatting:
    open_home: OpenHome
    character_id: str
    _lines: list[Line] = field(default_factory=list)

    async def talk(self) -> None:
        file, engine = CharacterFile.of(self.open_home, self.character_id), OfflineRuntime(self.open_home)
        engine.models.of(file.load())
        errors.print(plain(_HELP, "dim"), soft_wrap=False)
        while (typed := await read_line("You: ")) is not None and typed.strip() not in ("/quit", "/exit"):
            try:
                if typed.startswith("/"):
                    await self._obey(file, *typed.strip().partition(" ")[::2])
                elif typed.strip():
                    await self._say(file, engine, _owners(typed))
            except GreenroomError as error:
                if not sys.stdin.isatty():
                    raise
                errors.print(plain(error, "yellow"))

    async def _say(self, file: CharacterFile, engine: OfflineRuntime, line: Line) -> None:
        character = file.load()  # each time, so that an edit in another window is heard at once
        said = await with_progress(f"{character.name} is thinking", answer(engine, character, [*self._lines, line]))
        self._lines += [line, said]
        console.print(Text.assemble(plain(f"{character.name}: ", "bold cyan"), plain(said.content), "\n"))

    async def _obey(self, file: CharacterFile, command: str, text: str) -> None:
        if command not in ("/remember", "/example"):
            raise GreenroomError(f"{command} is not a command. {_HELP}")
        if not (text or self._lines):
            raise GreenroomError(f"it has said nothing yet. Give a text: {command} TEXT")
        line = _owners(text) if text else self._lines[-1]
        if command == "/remember":
            done = f"Kept as memory {await save_as_memory(self.open_home, self.character_id, line)}."
        else:
            done = "Added to its examples." if file.add_example(line.content) else "It has that one."
        console.print(plain(done, "green"))


def _owners(text: str) -> Line:
    if len(text := text.strip()) > LONGEST_LINE:
        raise GreenroomError(f"a line holds up to {LONGEST_LINE:,} characters.")
    return Line(speaker="owner", content=text)
