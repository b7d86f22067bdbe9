"""What was drawn from what."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "derivations",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "item", name=op.f("pk_derivations")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_actions_trace_id"), "actions", ["trace_id"], unique=False)
