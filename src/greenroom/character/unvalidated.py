"""What every character format is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

MAX_NESTING = 20


@dataclass(frozen=True)
class RawCharacter:
    """A character file, read but not yet validated."""

    id: str
    persona: str
    settings: Mapping[str, Any]
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    notices: Sequence[str] = ()
