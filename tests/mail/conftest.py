import ssl
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest
import trustme

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import home_cast_files
from greenroom.character.home import Home
from greenroom.core.clock import MINUTE, SimulatedClock
from greenroom.core.http import Http
from greenroom.drivers.simulated import simulate
from greenroom.drivers.units import Units
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.models.providers import Model
from greenroom.store.database import Database
from tests.mail.servers import ADDRESS, PASSWORD, imap_server, smtp_server
from tests.support.databases import with_empty_database
from tests.support.embedders import NoEmbedder
from tests.support.models import Puppet
from tests.support.theatre import Theatre, write_character


@dataclass(frozen=True)
class Certificates:
    authority: Path
    server: Path
    wrong_host: Path


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    paths = Certificates(folder / "ca.pem", folder / "server.pem", folder / "wrong.pem")
    authority.cert_pem.write_to_path(paths.authority)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(paths.server)
    authority.issue_cert("other.example").private_key_and_cert_chain_pem.write_to_path(paths.wrong_host)
    return paths


@pytest.fixture(scope="module")
def running_imap(certificates):
    with imap_server(certificates.server, ssl.create_default_context(cafile=certificates.authority)) as server:
        yield server


@pytest.fixture
def imap(running_imap):
    running_imap.empty()
    return running_imap


@pytest.fixture
def smtp(certificates):
    with smtp_server(certificates.server) as server:
        yield server


@pytest.fixture
def keys(imap, smtp, certificates):
    return {
        "USE_AGENT_MAILBOX": "true",
        "AGENT_MAIL_BOX_EMAIL": ADDRESS,
        "AGENT_MAIL_BOX_PASSWORD": PASSWORD,
        "AGENT_IMAP_SERVER": "127.0.0.1",
        "AGENT_IMAP_PORT": imap.port,
        "AGENT_IMAP_SMTP_HOST": "127.0.0.1",
        "AGENT_SMTP_PORT": smtp.port,
        "MAIL_CA_FILE": certificates.authority,
    }


class Live:
    """The real loop and the real clients, with simulated time and a scripted model."""

    actions, told, review = Theatre.actions, Theatre.told, Theatre.review

    def __init__(self, path, keys, model=None, **settings):
        write_character(path, **{"approval": "auto", "focus": False, **settings})
        (path / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()), encoding="utf-8")
        home, catalogue = Home(path), installed_catalogue()
        self.model, self.clock = model or Puppet(), SimulatedClock(time.time())
        scripted = Model("scripted", self.model, "scripted")
        database = Database.in_folder(with_empty_database(home.data), durable=False)
        outside = (home.environment, catalogue, Http(), lambda *_: scripted, NoEmbedder(), self.clock, Random(0))
        self.runtime = Runtime(Surroundings(path, home.data, database, *outside))
        cast_files = home_cast_files(home, catalogue)
        self.problems = [*cast_files.problems.values(), *self.runtime.admit([*cast_files.characters.values()]).values()]
        self.units = Units(self.runtime, lease_seconds=60)
        with database.writing() as tx:
            self.units.start(tx, self.runtime.cast.values())

    @property
    def connection(self):
        return self.runtime.cast["wren"].channels["mail"].connection

    async def play(self, minutes=3):
        await simulate(self.units, self.clock, self.clock.now() + minutes * MINUTE)


@pytest.fixture
def live(tmp_path):
    opened = []

    def open_home(*args, **settings):
        opened.append(Live(tmp_path / f"live{len(opened)}", *args, **settings))
        return opened[-1]

    yield open_home
    for each in opened:
        each.runtime.database.close()
