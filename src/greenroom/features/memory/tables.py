from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from greenroom.store.tables.base import Id, id_column, label_columns, metadata
from greenroom.store.tables.outbox import actions

memories = Table(
    "memories",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("person", Text),
    Column("episode", Text),
    Column("subject_key", Text, index=True),
    Column("importance", Double, nullable=False),
    Column("core", Boolean, nullable=False),
    Column("archived", Boolean, nullable=False, default=False),
    Column("merged_into", Id, index=True),
    Column("mentions", Integer, nullable=False, default=1),
    Column("created_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("role", Integer, nullable=False),
    Column("asks", Boolean, nullable=False),
    Column("speaker", BigInteger, nullable=False),
    Column("fingerprint", BigInteger, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    *label_columns(),
    Index(None, "character", "id"),
    Index(None, "character", "fingerprint"),
    Index(None, "character", "person", "id"),
    Index(None, "character", "core", "id"),
    Index(None, "character", "archived", "category", "id"),
    # The search index reads on from the last id that it saw, so no id may be given out twice.
    sqlite_autoincrement=True,
)

memory_vectors = Table(
    "memory_vectors",
    metadata,
    Column("memory_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("signs", LargeBinary, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Index(None, "character", "memory_id"),
)

moods = Table(
    "moods",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("valence", Double, nullable=False),
    Column("arousal", Double, nullable=False),
    Column("dominance", Double, nullable=False),
    Column("cause", Text, nullable=False),
    *label_columns(),
    Index(None, "character", "at", "id"),
)

relationships = Table(
    "relationships",
    metadata,
    Column("character", Text, primary_key=True),
    Column("person", Text, primary_key=True),
    Column("audience", Text, primary_key=True),
    Column("sentiment", Double, nullable=False),
    Column("familiarity", Double, nullable=False),
    Column("trust", Double, nullable=False),
    Column("exchanges", Integer, nullable=False),
    Column("following", Boolean, nullable=False),
    Column("met_at", Double, nullable=False),
    Index(None, "character", "met_at"),
)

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

derivations = Table(
    "derivations",
    metadata,
    Column("source", Text, primary_key=True),
    Column("item", Text, primary_key=True),
    sqlite_with_rowid=False,
)

# A derivation leads to a model call, and from there to the actions that came of it.
Index(None, actions.c.trace_id)
