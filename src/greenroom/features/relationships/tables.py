"""How each character stands with each person."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from greenroom.store.tables.base import metadata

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
