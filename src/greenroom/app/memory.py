"""Adds, finds, exports and erases memories. Owners see every audience."""

import json
import sys
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from greenroom.app.installed import FEATURES
from greenroom.core.clock import iso
from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import first_flaw
from greenroom.core.labels import OWNER_ONLY, PUBLIC, Label, Trust
from greenroom.core.text_files import numbered_records
from greenroom.features.memory.erasing import words_of
from greenroom.features.memory.feature import MemoryFeature
from greenroom.features.memory.memories import Category, Memory, Role, archive_overflow, remember
from greenroom.features.memory.recall import Match, Query
from greenroom.features.memory.search.searcher import Searcher
from greenroom.features.memory.settings import MAX_MEMORY_CHARACTERS, MemorySettings
from greenroom.loop.erasure import people
from greenroom.loop.runtime import Runtime
from greenroom.store.database import Tx

MAX_FILE_BYTES = 200_000_000
_ROWS_A_TRANSACTION = 500


class NewMemory(BaseModel):
    """A line of a file to add. An export fits, with its labels, so that what was private stays so."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    content: Annotated[str, Field(max_length=MAX_MEMORY_CHARACTERS)]
    category: Category = Category.OBSERVATIONS
    person: str | None = None
    importance: float = Field(default=0.5, ge=0, le=1)
    core: bool = False
    trust: Trust = Trust.OWNER
    audience: str = Field(default=PUBLIC, min_length=1)
    role: Literal["note", "heard", "said"] = "note"
    origin: str = "the owner"
    episode: str | None = None
    subject_key: str | None = None
    created_at: datetime | None = None
    seen_at: datetime | None = None
    """When it was last said, which decides between it and a correction."""

    @field_validator("content")
    @classmethod
    def _says_something(cls, content: str) -> str:
        if not content.strip():
            raise ValueError("it is empty")
        return content


def new_memory(fields: dict[str, Any], where: str) -> NewMemory:
    try:
        return NewMemory.model_validate(fields)
    except ValidationError as failure:
        raise GreenroomError(f"{where}: {first_flaw(failure)}. Nothing was added.") from None


def read_memories(path: Path, defaults: dict[str, Any]) -> list[NewMemory]:
    """Reads a file of memories. Its lines are turns of one conversation, unless they name an `episode`."""
    defaults = {"origin": path.name, "episode": f"file:{path.name}", **defaults}
    found = []
    for number, line in numbered_records(path, MAX_FILE_BYTES):
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            form = 'Each line must be one JSON object, such as {"content": "Ada keeps bees."}'
            raise GreenroomError(f"{path}: line {number}: not a JSON object. {form}. Nothing was added.")
        found.append(new_memory(defaults | fields, f"{path}: line {number}"))
    return found


def _searcher(runtime: Runtime) -> Searcher:
    return next(feature.searcher for feature in runtime.features if isinstance(feature, MemoryFeature))


async def embed_backlog(runtime: Runtime, character_id: str, most_batches: int = sys.maxsize) -> None:
    """Catches up on memories that were stored while no embedder was to be had."""
    await _searcher(runtime).embed_all(character_id, most_batches)


def _store(tx: Tx, runtime: Runtime, character_id: str, new: Sequence[NewMemory]) -> list[int]:
    now, clean = runtime.clock.now(), runtime.journal.clean
    return [
        remember(
            tx,
            character_id,
            clean(each.content),
            label=Label(each.trust, clean(each.audience)),
            now=each.created_at.timestamp() if each.created_at else now,
            seen_at=each.seen_at.timestamp() if each.seen_at else None,
            role=Role[each.role.upper()],
            **clean(each.model_dump(exclude={"content", "trust", "audience", "created_at", "seen_at", "role"})),
        )
        for each in new
    ]


async def add_memories(runtime: Runtime, character_id: str, new: Sequence[NewMemory]) -> list[int]:
    """Stores memories and returns their ids, in short transactions so that a running character carries on."""
    ids = []
    for start in range(0, len(new), _ROWS_A_TRANSACTION):
        batch = new[start : start + _ROWS_A_TRANSACTION]
        ids += await runtime.database.write(partial(_store, runtime=runtime, character_id=character_id, new=batch))
    limit = runtime.cast[character_id].character.section(MemorySettings).per_category
    await runtime.database.write(lambda tx: archive_overflow(tx, character_id, limit))
    await embed_backlog(runtime, character_id)
    return ids


async def search_memories(runtime: Runtime, character_id: str, text: str, limit: int = 10) -> list[Match]:
    """The memories that match, best first, archived ones included."""
    return await _searcher(runtime).search(character_id, Query(text, OWNER_ONLY, limit), runtime.clock.now())


def forget_person(tx: Tx, character_id: str, person: str) -> int:
    """Erases a relationship and whatever was drawn from the person's words. Returns how many memories went."""
    erasers = [feature.eraser for feature in FEATURES]
    if (erased := people.forget_person(tx, erasers, person, words_of(tx, character_id, person))) is None:
        raise GreenroomError(f"{character_id} does not know `{person}`. A person is written like `NETWORK:ada`.")
    return erased


def as_json(memory: Memory) -> dict[str, Any]:
    same = ("category", "origin", "person", "episode", "subject_key", "importance", "core", "archived", "merged_into")
    return {
        "id": memory.id,
        "content": memory.text,
        **{name: getattr(memory, name) for name in same},
        "mentions": memory.mentions,
        "role": Role(memory.role).name.lower(),
        **memory.label.columns,
        "created_at": iso(memory.created_at),
        "seen_at": iso(memory.seen_at),
    }
