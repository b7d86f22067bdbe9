"""Adds setbacks, decisions that can be undone, and what was drawn from what."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("actions", sa.Column("setbacks", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("actions", sa.Column("retry_at", sa.Double(), nullable=True))
    op.add_column("observations", sa.Column("tries", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("observations", sa.Column("setbacks", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("observations", sa.Column("problem", sa.Text(), nullable=True))
    op.add_column("actions", sa.Column("decision", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("actions", sa.Column("editing_until", sa.Double(), nullable=True))
    op.create_table(
        "derivations",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "item", name=op.f("pk_derivations")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_actions_trace_id"), "actions", ["trace_id"], unique=False)
    op.execute("ALTER TABLE observations RENAME COLUMN link TO channel")
