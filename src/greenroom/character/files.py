"""Finds character files."""

from pathlib import Path

from greenroom.character.compatibility import foreign_characters
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_CHARACTER = "wren"
ENDINGS = (".md", ".json")


def is_character_file(name: str) -> bool:
    stem, dot, ending = name.rpartition(".")
    return f"{dot}{ending}".lower() in ENDINGS and name[0] not in ".~#_" and stem.upper() != "README"


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if is_character_file(path.name))


def character_files(home: Home) -> list[Path]:
    """The home's character files. A predecessor's personas serve until it has some of its own."""
    return files_in(home.characters) or foreign_characters().personas(home.environment)


def required_character_files(home: Home) -> list[Path]:
    if not (paths := character_files(home)):
        none = f"there are no characters in {home.characters}. `greenroom init` makes one."
        raise GreenroomError(foreign_characters().why_no_persona(home.environment) or none)
    return paths
