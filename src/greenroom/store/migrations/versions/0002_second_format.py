"""Adds setbacks, the directing of drafts, what was drawn from what, feeds' items and the gaps in notes.

Compresses the long texts.
"""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from greenroom.core.keywords import terms
from greenroom.store.packing import Packed

revision = "0002"
down_revision = "0001"


def _with_card(observation: dict[str, Any]) -> dict[str, Any]:
    """Moves the three ranking fields of a stored observation into its `card`."""
    rest = {**observation}
    card = {"sources": rest.pop("sources", []), "signals": rest.pop("signals", {})}
    card["parts"] = rest.pop("score_parts", {})
    return rest | {"card": card}


def _gather_score_cards() -> None:
    body: sa.ColumnClause[Any] = sa.column("body", sa.JSON(none_as_null=True))
    table, connection = sa.table("observations", body, sa.column("character"), sa.column("key")), op.get_bind()
    for old, character, key in connection.execute(sa.select(table).where(body.is_not(None))).all():
        its = (table.c.character == character, table.c.key == key)
        connection.execute(sa.update(table).where(*its).values(body=_with_card(old)))


def _pack(table_name: str, name: str, kind: Any, change: Callable[[Any], Any] = lambda value: value) -> None:
    """Puts a compressed column in the place of a plain one."""
    op.add_column(table_name, sa.Column("packed", sa.LargeBinary()))
    table = sa.table(table_name, sa.column("id"), sa.column(name, kind), sa.column("packed", Packed))
    connection, first = op.get_bind(), sa.select(table.c.id, table.c[name]).order_by(table.c.id).limit(1000)
    # Emptied as it goes, so that the file does not grow.
    rewrite = sa.update(table).where(table.c.id == sa.bindparam("row_id")).values({name: ""})
    batch = first
    while rows := connection.execute(batch).all():
        connection.execute(rewrite, [{"row_id": row_id, "packed": change(value)} for row_id, value in rows])
        batch = first.where(table.c.id > rows[-1].id)
    op.drop_column(table_name, name)
    op.execute(f"ALTER TABLE {table_name} RENAME COLUMN packed TO {name}")


def _add_directing() -> None:
    op.add_column("actions", sa.Column("pictures", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("actions", sa.Column("send_at", sa.Double(), nullable=True))
    op.add_column("actions", sa.Column("advises", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("actions", sa.Column("takes", sa.JSON(), nullable=False, server_default="[]"))


def _add_deciders_and_hours() -> None:
    op.add_column("actions", sa.Column("decided_by", sa.Text(), nullable=True))
    op.add_column("actions", sa.Column("dismissed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("spending", sa.Column("hours", sa.JSON(none_as_null=True), nullable=True))


def _index_other_scripts() -> None:
    """Words are now told apart in more scripts, so memories that are not plain ASCII get their terms afresh."""
    table, connection = sa.table("memories", *map(sa.column, ("id", "text", "terms"))), op.get_bind()
    for memory_id, text in connection.execute(sa.select(table.c.id, table.c.text)).all():
        if not text.isascii():
            packed = b"".join(term.to_bytes(4, "little") for term in terms(text))
            connection.execute(sa.update(table).where(table.c.id == memory_id).values(terms=packed))


def _follow_feeds_and_event_posts() -> None:
    op.add_column("events", sa.Column("storyline", sa.Text(), nullable=False, server_default=""))
    op.create_index(op.f("ix_events_key"), "events", ["key"], unique=False)
    op.create_table(
        "feed_items",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("character", "key", name=op.f("pk_feed_items")),
        sqlite_with_rowid=False,
    )
    row_id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "event_posts",
        sa.Column("event_id", row_id, autoincrement=False, nullable=False),
        sa.Column("network", sa.Text(), nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("is_owed", sa.Boolean(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("action_id", row_id, nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("event_id", "network", name=op.f("pk_event_posts")),
    )
    op.create_index(op.f("ix_event_posts_character_is_owed"), "event_posts", ["character", "is_owed"], unique=False)


def _add_memory_traits() -> None:
    op.add_column("memories", sa.Column("tells_when", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("memories", sa.Column("firsthand", sa.Double(), nullable=False, server_default="0.5"))


def _add_note_gaps() -> None:
    op.create_table(
        "note_gaps",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("subject_key", sa.Text(), nullable=False),
        sa.Column("action_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.PrimaryKeyConstraint("character", "subject_key", name=op.f("pk_note_gaps")),
    )


def upgrade() -> None:
    _add_note_gaps()
    _add_memory_traits()
    _index_other_scripts()
    _add_deciders_and_hours()
    _add_directing()
    _gather_score_cards()
    _follow_feeds_and_event_posts()
    op.add_column("accounts", sa.Column("writes", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("actions", sa.Column("setbacks", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("actions", sa.Column("retry_at", sa.Double(), nullable=True))
    op.add_column("observations", sa.Column("tries", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("observations", sa.Column("setbacks", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("observations", sa.Column("problem", sa.Text(), nullable=True))
    op.add_column("actions", sa.Column("decision", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("actions", sa.Column("editing_until", sa.Double(), nullable=True))
    op.add_column("actions", sa.Column("clearance", sa.Text(), nullable=True))
    op.create_table(
        "derivations",
        sa.Column("source", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "item", name=op.f("pk_derivations")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_actions_trace_id"), "actions", ["trace_id"], unique=False)
    op.execute("ALTER TABLE observations RENAME COLUMN link TO channel")
    # These waited to be reflected on, and a draft's fate no longer is.
    op.execute("DELETE FROM workspace WHERE kind = 'outcome' AND substr(text, 1, 9) = 'Setback: '")
    _pack("actions", "background", sa.JSON)
    _pack("actions", "subject", sa.JSON, _with_card)
    _pack("traces", "messages", sa.JSON)
    _pack("memories", "text", sa.Text)
