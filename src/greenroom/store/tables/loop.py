from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from greenroom.store.tables.base import id_column, label_columns, metadata

units = Table(
    "units",
    metadata,
    Column("name", Text, primary_key=True),
    Column("due_at", Double, nullable=False, index=True),
    Column("epoch", Integer, nullable=False, default=0),
    Column("leased_until", Double, index=True),
    Column("why", Text, nullable=False, default=""),
    Column("problem", Text),
)

characters = Table(
    "characters",
    metadata,
    Column("id", Text, primary_key=True),
    Column("paused", Boolean, nullable=False, default=False),
    Column("next_session_at", Double, nullable=False, default=0),
    Column("rest_until", Double, nullable=False, default=0),
    Column("rest_reason", Text),
)

sessions = Table(
    "sessions",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("scheduled", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("steps", Integer, nullable=False, default=0),
    Column("free_steps", Integer, nullable=False, default=0),
    Index(None, "character", "id"),
)

sources = Table(
    "sources",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("cursor", JSON, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("problem", Text),
)

observations = Table(
    "observations",
    metadata,
    Column("character", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("noticed_at", Double, nullable=False),
    Column("ready_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("body", JSON(none_as_null=True)),
    *label_columns(),
    Column("tries", Integer, nullable=False, server_default="0"),
    Column("setbacks", Integer, nullable=False, server_default="0"),
    Column("problem", Text),
    Index(None, "character", "status", "kind", "noticed_at"),
)

saved_values = Table(
    "saved_values",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)
