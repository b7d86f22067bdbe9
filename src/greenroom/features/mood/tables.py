"""Each shift of a character's mood."""

from sqlalchemy import Column, Double, Index, Table, Text

from greenroom.store.tables.base import id_column, label_columns, metadata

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
