"""The servers that `.ci/services` starts, and throwaway schemas in its PostgreSQL."""

import os
from contextlib import contextmanager
from uuid import uuid4

from greenroom.store.postgres import Postgres

DATABASE_URL = os.environ.get("TEST_DATABASE_URL")
TEMPORAL_ADDRESS = os.environ.get("TEST_TEMPORAL_ADDRESS")
POSTGRES_BIN = os.environ.get("TEST_POSTGRES_BIN")
HOW_TO_START = 'eval "$(.ci/services)" starts PostgreSQL and Temporal'


def execute(server, statement):
    """Runs SQL outside Greenroom's transactions and schema, as another program would."""
    engine = server.engine()
    try:
        with engine.begin() as tx:
            result = tx.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None
    finally:
        engine.dispose()


@contextmanager
def throwaway_schema():
    server = Postgres.at(DATABASE_URL, f"test_{uuid4().hex}")
    try:
        yield server
    finally:
        execute(server, f"DROP SCHEMA IF EXISTS {server.schema} CASCADE")


def env_for(server):
    return {"DATABASE_URL": DATABASE_URL, "GREENROOM_DATABASE_SCHEMA": server.schema}
