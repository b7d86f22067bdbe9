"""All that a home has stored, for tests that something is not there. Long texts are compressed in the file."""

from contextlib import closing

from sqlalchemy import select

from greenroom.app.installed import all_tables
from greenroom.store.database import FILE_NAME, Database


def every_row(tx):
    return "\n".join(
        " ".join(map(str, row)) for table in all_tables().tables.values() for row in tx.execute(select(table))
    )


def contents(path):
    """A file's bytes and, if it is the database, its rows as well."""
    if path.name != FILE_NAME:
        return path.read_bytes() if path.exists() else b""  # the database's log goes with its last reader
    with closing(Database.in_folder(path.parent)) as database, database.reading() as tx:
        rows = every_row(tx).encode()
    return path.read_bytes() + rows
