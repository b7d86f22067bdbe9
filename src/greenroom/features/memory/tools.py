"""The tools with which a character saves and searches its notes."""

from pydantic import Field

from greenroom.core.tool import Arguments, Effect, Example, Tool
from greenroom.features.memory.memories import Category


class NewNote(Arguments):
    category: Category
    content: str = Field(min_length=1)


class Lookup(Arguments):
    query: str = Field(min_length=1)


MEMORY_STORE = Tool(
    "memory_store",
    "save a note",
    Effect.LOCAL,
    NewNote,
    example=Example(
        "Save one thing worth remembering.",
        {"category": "learnings", "content": "Tomatoes split when a dry week ends in a storm."},
    ),
    private=True,
    mode="memory",
    xp=7,
    shop="memory_store",
)
MEMORY_RETRIEVE = Tool(
    "memory_retrieve",
    "search your notes",
    Effect.LOCAL,
    Lookup,
    private=True,
    mode="memory",
    xp=2,
    shop="memory_retrieve",
)
