"""The ledger of XP, and what follows from it."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, UniqueConstraint

from greenroom.store.tables.base import Id, id_column, label_columns, metadata

ledger = Table(
    "ledger",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("balance_change", Integer, nullable=False),
    Column("lifetime_change", Integer, nullable=False),
    Column("balance", BigInteger, nullable=False),
    Column("lifetime", BigInteger, nullable=False),
    Column("once_key", Text, nullable=False),
    Column("work", Text),
    Column("action_id", Id, index=True),
    Column("session_id", Id, index=True),
    UniqueConstraint("character", "once_key"),
    Index(None, "character", "id"),
    Index(None, "character", "at"),
    Index(None, "character", "work"),
)

# Running sums of the ledger, so that badges and returns cost the same on any day.
tallies = Table(
    "tallies",
    metadata,
    Column("character", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("times", Integer, nullable=False),
    Column("paid", Integer, nullable=False),
    Column("xp", BigInteger, nullable=False),
)

purchases = Table(
    "purchases",
    metadata,
    Column("character", Text, primary_key=True),
    Column("entry", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("price", Integer, nullable=False),
    Column("action_id", Id, nullable=False),
    Column("reasoning", Text, nullable=False),
    *label_columns(),
)

badges = Table(
    "badges",
    metadata,
    Column("character", Text, primary_key=True),
    Column("badge", Text, primary_key=True),
    Column("at", Double, nullable=False),
)

# `clean` is null from the end of a session until the last of its drafts has an outcome.
verdicts = Table(
    "verdicts",
    metadata,
    Column("session_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("clean", Boolean),
    Index(None, "character", "session_id"),
)
