from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text

from greenroom.store.packing import Packed
from greenroom.store.tables.base import Id, id_column, label_columns, metadata

traces = Table(
    "traces",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("session_id", Id),
    Column("at", Double, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("messages", Packed),
    Column("answer", Text, nullable=False),
    Column("problem", Text),
    Column("prompt_tokens", Integer, nullable=False),
    Column("answer_tokens", Integer, nullable=False),
    Column("cached_tokens", Integer, nullable=False),
    Column("dollars", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    *label_columns(),
    Index(None, "character", "at"),
    # Actions point at traces, so the id of a pruned trace must not be given out again.
    sqlite_autoincrement=True,
)

spending = Table(
    "spending",
    metadata,
    Column("character", Text, primary_key=True),
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("calls", Integer, nullable=False, default=0),
    Column("tokens", BigInteger, nullable=False, default=0),
    Column("dollars", Double, nullable=False, default=0),
    Column("hours", JSON(none_as_null=True)),
)
derivations = Table(
    "derivations",
    metadata,
    Column("source", BigInteger, primary_key=True, autoincrement=False),
    Column("item", Text, primary_key=True),
    sqlite_with_rowid=False,
)
