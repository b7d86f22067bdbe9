"""The versions of plans, and the items in workspaces."""

from sqlalchemy import JSON, Column, Double, Index, Integer, Table, Text

from greenroom.store.tables.base import id_column, label_columns, metadata

plans = Table(
    "plans",
    metadata,
    Column("character", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("objective", Text, nullable=False),
    Column("strategy", Text, nullable=False),
    Column("milestones", JSON, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    *label_columns(),
)
workspace = Table(
    "workspace",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("subject_key", Text, index=True),
    Column("created_at", Double, nullable=False),
    Column("done_at", Double),
    *label_columns(),
    Index(None, "character", "kind", "id"),
)
