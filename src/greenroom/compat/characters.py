"""Finds and reads the character files of other programs, as the loader's `ForeignCharacters`."""

from collections.abc import Collection
from pathlib import Path

from greenroom.character.environment import Environment
from greenroom.character.files import BUNDLED
from greenroom.character.home import Home
from greenroom.character.markdown import read_markdown
from greenroom.character.unvalidated import RawCharacter
from greenroom.compat.commented_json import without_comments
from greenroom.compat.folders import predecessor_of
from greenroom.compat.puppet.translation import read_puppet, translated


def personas(environment: Environment) -> list[Path]:
    return predecessor.personas if (predecessor := predecessor_of(environment)) else []


def why_no_persona(environment: Environment) -> str | None:
    found = predecessor_of(environment)
    return f"there is no persona for {found.program}'s agent. {' '.join(found.notices)}" if found else None


def plain_json(text: str) -> str:
    return without_comments(text)


def read(path: Path, environment: Environment, known: Collection[str]) -> RawCharacter:
    if path.suffix.lower() == ".json":
        return read_puppet(path, known)
    is_own = not environment.folder or path.parent in (Home(environment.folder).characters, BUNDLED)
    predecessor = None if is_own else predecessor_of(environment)
    raw = read_markdown(path)
    return translated(predecessor.with_defaults(raw) if predecessor and predecessor.persona == path else raw)
