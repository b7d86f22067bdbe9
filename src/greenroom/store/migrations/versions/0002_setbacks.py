"""Counts the setbacks of each draft and subject, so that one bad item costs only itself."""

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
