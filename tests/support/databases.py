"""Databases that are cheap to make, the servers that `.ci/services` starts, and throwaway schemas."""

import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.store.database import FILE_NAME, Database
from greenroom.store.postgres import Postgres
from tests.support.servers import closed_port

DATABASE_URL = os.environ.get("TEST_DATABASE_URL")
TEMPORAL_ADDRESS = os.environ.get("TEST_TEMPORAL_ADDRESS")
POSTGRES_BIN = os.environ.get("TEST_POSTGRES_BIN")
HOW_TO_START = 'eval "$(.ci/services)" starts PostgreSQL and Temporal'


@cache
def _empty_database():
    with tempfile.TemporaryDirectory() as folder:
        Database.in_folder(Path(folder), durable=False).close()
        return Path(folder, FILE_NAME).read_bytes()


def with_empty_database(folder):
    """Gives a folder that has none a copy of one that is migrated already, and returns the folder."""
    if not (path := folder / FILE_NAME).exists():
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        path.touch(mode=PRIVATE_FILE)
        path.write_bytes(_empty_database())
    return folder


class _Statements(dict):
    """SQLAlchemy's keys open with the engine's own dialect object, which is all that keeps engines from sharing."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


def sharing_statements(make_engine):
    """Wraps a place's `engine`, so that each test does not compile the same few hundred statements again."""
    by_options = defaultdict(_Statements)

    def engine(place, **options):
        made = make_engine(place, **options)
        made.update_execution_options(compiled_cache=by_options[frozenset(options)])
        return made

    return engine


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
    address = server.url.render_as_string(hide_password=False)
    return {"DATABASE_URL": address, "GREENROOM_DATABASE_SCHEMA": server.schema}


class Cluster:
    """A PostgreSQL server of one's own, which can be crashed without troubling anyone."""

    def __enter__(self):
        self._folder, self._port = tempfile.mkdtemp(), closed_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.server = Postgres.at(f"postgresql://greenroom@127.0.0.1:{self._port}/postgres")
        self._run("initdb", "-U", "greenroom", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "-m", "immediate", check=False)
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments, check=True):
        words = [f"{POSTGRES_BIN}/{program}", "-D", self._folder, *arguments]
        subprocess.run(words, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL, check=check)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k ''")

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")
