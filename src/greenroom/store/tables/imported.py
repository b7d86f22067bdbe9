"""What an import has brought, so that another adds only what is new, and never what the owner has since removed."""

from sqlalchemy import Column, Table, Text

from greenroom.store.tables.base import metadata

imported = Table(
    "imported",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("item", Text, primary_key=True),
)
