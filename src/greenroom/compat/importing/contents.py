"""What every source is read into."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from greenroom.compat.history.records import History, Inventory
from greenroom.core.errors import GreenroomError

# A file from elsewhere may set the voice. It may not grant approval, or name a host that would be sent a key.
VOICE = """name description interests angles examples language style mood memory relationships plan posting""".split()
NOT_VOICE = "an imported file sets only the voice. Add it to the character by hand if it is wanted"


@dataclass(frozen=True)
class ImportedCharacter:
    id: str
    persona: str
    settings: Mapping[str, Any]
    notes: str = ""
    """Knowledge that is looked up passage by passage, since the persona is in every prompt."""
    original: Any = None
    """JSON that is kept beside the character, and enters no prompt."""
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For `.env`, where they end in the character's id."""
    history: History | None = None
    written: Any = field(default=None, repr=False)
    """The source's own texts, by field, against which the result is checked."""
    file: str = ""


@dataclass
class SourceContents(Inventory):
    """All that was read from a source, and what became of each part."""

    kind: str = ""
    characters: list[ImportedCharacter] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict, repr=False)
    """For `.env`, on behalf of all the characters."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """Whatever may be a secret, carried over or not, so that it is recognised in any text."""
    notices: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """The character files that could not be imported, with the reason."""

    def pass_over(self, path: Path, error: GreenroomError) -> None:
        self.failures[path.name] = str(error).replace(f"{path}: ", "").replace(f"{path}, ", "")


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))


def listed(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in dict.fromkeys(items) if item]
    return "\n".join([f"{heading}:", *lines]) if lines else ""
