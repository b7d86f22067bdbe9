import asyncio
import gc
import os
import re
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import trustme
from huggingface_hub import close_session  # this reads HF_HUB_OFFLINE once, which must not be in a sealed test
from hypothesis import HealthCheck, settings

from greenroom.core.http import is_loopback
from greenroom.models.embeddings import MiniLM
from greenroom.outbox import bugs
from greenroom.rehearsal.throwaway import throwaway_database
from greenroom.store.database import Database
from greenroom.store.postgres import Postgres
from greenroom.store.sqlite import Sqlite
from tests.support.databases import (
    DATABASE_URL,
    HOW_TO_START,
    sharing_statements,
    throwaway_schema,
    with_empty_database,
)
from tests.support.forking import ForkServer
from tests.support.servers import Command, serving
from tests.support.theatre import Theatre

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
_KEPT_VARIABLES = (
    "PATH",
    "PYTHONPATH",
    "HOME",
    "HF_",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "PYTEST",
    "LANG",
    "TEST_",
)
_FOR_DOWNLOADS = re.compile(r"(?i)SSL_.*|REQUESTS_.*|.*_PROXY")
_ON_BOTH_DATABASES = ("store", "mind", "outbox")


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="Run every test of the engine on PostgreSQL too.")


def pytest_generate_tests(metafunc):
    chosen = metafunc.definition.path.parent.name in _ON_BOTH_DATABASES or metafunc.config.option.both_databases
    if chosen and DATABASE_URL and "open_database" in metafunc.fixturenames:
        metafunc.parametrize("open_database", ["sqlite", "postgres"], indirect=True)


def pytest_configure(config):
    config.addinivalue_line("markers", "afresh: starts a new interpreter for each command, and so tests its imports")
    config.addinivalue_line("markers", "downloads: may fetch a model other than the standard embedder")
    config.addinivalue_line("markers", "with_bugs: plants internal errors")
    gc.set_threshold(50_000)  # at Python's own, an eighth of the run goes on collecting


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def lone_authority(tmp_path_factory):
    """A certificate file that vouches for nobody. The machine's own takes 25 ms to read, for each client."""
    trustme.CA().cert_pem.write_to_path(path := tmp_path_factory.mktemp("authority") / "ca.pem")
    return path


@pytest.fixture(autouse=True)
def sealed(request, monkeypatch, tmp_path_factory, lone_authority):
    """No test sees the machine's keys, or reaches beyond loopback except to download a model."""
    downloads = request.node.get_closest_marker("downloads")
    for name in list(os.environ):
        if not name.startswith(_KEPT_VARIABLES) and not (downloads and _FOR_DOWNLOADS.fullmatch(name)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")  # for tests that import ONNX Runtime themselves
    if downloads:
        return
    connect = socket.socket.connect

    def loopback_only(self, address):
        if isinstance(address, tuple) and not is_loopback(address[0]):
            pytest.fail(f"a test tried to reach {address[0]}")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", loopback_only)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("SSL_CERT_FILE", str(lone_authority))
    request.addfinalizer(close_session)  # or a later download would get the hub client that trusts nobody


@pytest.fixture(scope="session", autouse=True)
def standard_embedding_model():
    """Fetched before any test is sealed, or a test would have it or not by what had run before."""
    asyncio.run(MiniLM().embed(["Hello."]))


@pytest.fixture(scope="session", autouse=True)
def statements_compiled_once():
    with pytest.MonkeyPatch.context() as patch:
        for place in (Sqlite, Postgres):
            patch.setattr(place, "engine", sharing_statements(place.engine))
        yield


@pytest.fixture(scope="session")
def fork_server():
    with ForkServer() as server:
        yield server


@pytest.fixture(autouse=True)
def forked_commands(request, monkeypatch, sealed, fork_server):
    """Only on Linux is it safe to fork with these libraries loaded. The server's hub is offline for good."""
    if sys.platform == "linux" and not any(map(request.node.get_closest_marker, ("afresh", "downloads"))):
        monkeypatch.setattr(Command, "start", staticmethod(fork_server.starter()))


@pytest.fixture(autouse=True)
def no_bugs(request, caplog):
    """The engine survives its own bugs, so a test has to look in the log for them."""
    yield
    logged = [record for record in caplog.get_records("call") if record.name == bugs.logger.name]
    if logged and not request.node.get_closest_marker("with_bugs"):
        raise logged[0].exc_info[1]


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real Moltbook data is not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def postgres():
    """An empty schema on a real server."""
    if not DATABASE_URL:
        pytest.skip(f"TEST_DATABASE_URL is not set; {HOW_TO_START}")
    with throwaway_schema() as server:
        yield server


@pytest.fixture
def open_database(request):
    """Opens a new database for a folder: its SQLite file, or a schema in the test's second run."""
    with ExitStack() as opened:

        def open_one(folder):
            if getattr(request, "param", "sqlite") == "sqlite":
                return opened.enter_context(closing(throwaway_database(with_empty_database(folder))))
            return opened.enter_context(closing(Database(opened.enter_context(throwaway_schema()))))

        yield open_one


@pytest.fixture
def database(open_database, tmp_path):
    return open_database(tmp_path / "data")


@pytest.fixture
async def stage(tmp_path, open_database):
    """Opens a `Theatre`: the real loop on simulated time, against the sandboxes, with a scripted model."""
    opened = []

    def open_theatre(*args, **options):
        options.setdefault("open_database", open_database)
        opened.append(Theatre(tmp_path / f"home{len(opened)}", *args, **options))
        return opened[-1]

    yield open_theatre
    for theatre in opened:
        await theatre.close()


@pytest.fixture
def serve():
    """Serves an ASGI application on loopback, and returns its address."""
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(serving(app))
