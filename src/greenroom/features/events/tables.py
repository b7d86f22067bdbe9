from sqlalchemy import JSON, Column, Double, Index, Integer, Table, Text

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
    Column("due_at", Double, nullable=False),
    Column("happened_at", Double),
    Column("outcome", Text, nullable=False, default=""),
    *label_columns(),
    Index(None, "character", "key", unique=True),
    Index(None, "character", "happened_at", "due_at"),
    Index(None, "character", "id"),
)

backstage_lines = Table(
    "backstage_lines",
    metadata,
    id_column(),
    Column("conversation", Text, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("speaker", Text, nullable=False, index=True),
    Column("listener", Text, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("feeling", Text, nullable=False),
    *label_columns(),
)
