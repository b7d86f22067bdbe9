"""Memories and their embeddings."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text, false

from greenroom.store.packing import Packed
from greenroom.store.tables.base import Id, id_column, label_columns, metadata

memories = Table(
    "memories",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("text", Packed),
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
    Column("tells_when", Boolean, nullable=False, server_default=false()),
    Column("firsthand", Double, nullable=False, server_default="0.5"),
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
