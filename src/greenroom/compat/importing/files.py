"""Reads one character file, of whichever kind it is."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom.character.markdown import read_markdown
from greenroom.character.unvalidated import RawCharacter
from greenroom.compat.cards import reading as cards
from greenroom.compat.cards.png import card_in_png
from greenroom.compat.commented_json import repeat_notices
from greenroom.compat.eliza import reading as eliza
from greenroom.compat.folders import Program, as_id
from greenroom.compat.history.reading import read_json
from greenroom.compat.importing.contents import NOT_VOICE, VOICE, ImportedCharacter, SourceContents
from greenroom.compat.puppet.importing import is_puppet, read_puppet_persona
from greenroom.compat.zerepy import reading as zerepy
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text

EXPECTED = (
    f"Give the folder of {', '.join(Program)} or OpenClaw; a JSON character of elizaOS, ZerePy or Puppet Engine; "
    "a Character Card, as JSON or PNG; or a persona in Markdown."
)
Fields = Mapping[str, Any]
_KINDS: tuple[
    tuple[str, Callable[[Fields], bool], Callable[[Fields, Path, SourceContents], ImportedCharacter]], ...
] = (
    (Program.PUPPET, is_puppet, read_puppet_persona),
    (cards.KIND, cards.is_card, cards.read_card),
    (zerepy.KIND, zerepy.is_zerepy, zerepy.read_zerepy),
    (eliza.KIND, eliza.is_eliza, eliza.read_eliza),
    (Program.PUPPET, lambda fields: "id" in fields, read_puppet_persona),
)
_PARTLY_VOICE = {
    "events": ("enabled", "stories", "random"),
    **dict.fromkeys(("x", "bluesky", "mastodon"), ("enabled", "typical_post_length", "max_thread_length")),
}
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s|```\w*+|//[^\n]*+)*+\{\s*+["/]')


class NoCharacter(GreenroomError):
    """The file is sound, and something else."""


def holds_json(path: Path) -> bool:
    """Going by its ending, or else by how it starts."""
    try:
        with path.open("rb") as file:
            return path.suffix.lower() == ".json" or bool(_JSON_START.match(file.read(4096)))
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error


def read_persona(path: Path, contents: SourceContents) -> ImportedCharacter:
    try:
        raw = read_markdown(path)
    except GreenroomError as error:
        raw = RawCharacter(path.stem, read_text(path).strip(), {})  # a rule on its first line is not front matter
        contents.notices.append(f"{path.name} was read as a persona without settings. As front matter: {error}")
    contents.mapped[path.name] = "the persona, whole"
    contents.notices += raw.notices
    voice = {name: value for name, value in raw.settings.items() if name in VOICE}
    for name, value in ((name, value) for name, value in raw.settings.items() if name not in VOICE):
        if name in _PARTLY_VOICE and isinstance(value, Mapping):
            voice[name] = {part: each for part, each in value.items() if part in _PARTLY_VOICE[name]}
            contents.dropped |= {f"{path.name}: {name}.{part}": NOT_VOICE for part in value if part not in voice[name]}
        else:
            contents.dropped[f"{path.name}: {name}"] = NOT_VOICE
    return ImportedCharacter(as_id(path.stem), raw.persona, voice, written=raw.settings, file=path.name)


def read_fields(path: Path, contents: SourceContents) -> Fields:
    repeated: list[str] = []
    if not isinstance(fields := read_json(path, repeated), dict):
        raise NoCharacter(f"{path}: not a character, which is one JSON object. {EXPECTED}")
    contents.notices += [f"{path.name}: {notice}" for notice in repeat_notices(repeated)]
    return fields


def read_file(path: Path, contents: SourceContents) -> tuple[str, ImportedCharacter]:
    """The kind of file, and its character."""
    if path.suffix.lower() == ".png":
        return cards.KIND, replace(cards.read_card(card_in_png(path), path, contents), file=path.name)
    if holds_json(path):
        fields = read_fields(path, contents)
        for kind, _, read in (each for each in _KINDS if each[1](fields)):
            return kind, replace(read(fields, path, contents), file=path.name)
    elif path.suffix.lower() in (".md", ".markdown", ".mdx", ".txt"):
        return "Markdown persona", read_persona(path, contents)
    raise NoCharacter(f"{path}: not a character that can be imported. {EXPECTED}")
