"""How published texts were received, and how the owner corrected drafts."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from greenroom.store.tables.base import Id, label_columns, metadata

receptions = Table(
    "receptions",
    metadata,
    Column("action_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("hour", Integer, nullable=False),
    Column("archetype", Text, nullable=False),
    Column("published_at", Double, nullable=False),
    Column("votes", Integer),
    Column("replies", Integer),
    *label_columns(),
    Index(None, "character", "published_at"),
)
corrections = Table(
    "corrections",
    metadata,
    Column("action_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("subject_key", Text, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("at", Double, nullable=False),
    *label_columns(),
    Index(None, "character", "at"),
)
