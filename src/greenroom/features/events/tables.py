"""The events that have happened to each character, or are to come."""

from sqlalchemy import JSON, Column, Double, Index, Table, Text

from greenroom.store.tables.base import id_column, label_columns, metadata

events = Table(
    "events",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("data", JSON, nullable=False),
    Column("priority", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("due_at", Double, nullable=False, info={"by_calendar": True}),  # it stays when the clock is set back
    Column("happened_at", Double),
    Column("outcome", Text, nullable=False, default=""),
    *label_columns(),
    Index(None, "character", "key", unique=True),
    Index(None, "character", "happened_at", "due_at"),
    Index(None, "character", "id"),
)
