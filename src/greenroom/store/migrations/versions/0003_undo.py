"""Keeps a decision that can still be undone, and whether a draft's editor is open."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("actions", sa.Column("decision", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("actions", sa.Column("editing_until", sa.Double(), nullable=True))
