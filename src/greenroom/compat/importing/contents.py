"""What every source is read into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from greenroom.compat.history.records import History, Inventory
from greenroom.core.text import one_line

MOST_EXAMPLES = 3
_EXAMPLE_LENGTH = 300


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


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))


def listed(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in dict.fromkeys(items) if item]
    return "\n".join([f"{heading}:", *lines]) if lines else ""


def examples(texts: Sequence[str]) -> str:
    samples = [one_line(text, _EXAMPLE_LENGTH) for text in texts if text.strip()]
    return listed("How you sound (never repeat these)", samples[:MOST_EXAMPLES])
