from dataclasses import replace
from random import Random

import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome, home_cast_files
from greenroom.app.running.reloading import Reloader
from greenroom.app.storage.home_database import open_database
from greenroom.character.home import Home
from greenroom.core.clock import DAY, HOUR, RealClock, SimulatedClock
from greenroom.core.http import Http
from greenroom.core.integration import Profile, Stage
from greenroom.drivers.simulated import simulate
from greenroom.drivers.units import Units
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.models.providers import Model, Providers
from greenroom.rehearsal.rehearsal import START
from greenroom.rehearsal.transport import SandboxTransport
from greenroom.social.sandbox.faults import Fault
from greenroom.store.actions import find_actions
from greenroom.store.activity import entries_after
from tests.support.embedders import NoEmbedder
from tests.support.models import ModelServer, Puppet
from tests.support.servers import Command, wait_until
from tests.support.theatre import write_character

POSTER = {"approval": "auto", "disabled_tools": ["comment_post", "reply_to_comment"], "sessions": {"free_share": 0}}


class Running:
    """A home that is opened as `run` opens it, on simulated time."""

    def __init__(self, path, names, ids=()):
        self.path, self.home, self.clock = path, Home(path), SimulatedClock(START)
        catalogue = installed_catalogue()
        self.sandbox = catalogue.integration("moltbook").sandbox(Stage(self.clock, Random(0), path))
        for name in names:
            self.write(name)
            self.give_key(name)
        http, scripted = Http(SandboxTransport(self.sandbox.apps)), Model("scripted", Puppet(), "scripted")
        providers = Providers(self.home.environment, http, path)

        def resolve(spec, name):
            return providers.resolve(spec, name) if spec else scripted

        around = Surroundings(
            path, self.home.data, open_database(self.home), self.home.environment, catalogue, http, resolve
        )
        self.runtime = Runtime(replace(around, embedder=NoEmbedder(), clock=self.clock, random=Random(0)))
        self.open_home = OpenHome(self.home, self.runtime, home_cast_files(self.home, catalogue))
        self.runtime.admit(self.open_home.cast_files.sound())
        self.open_home.prepare_to_run(ids)
        self.units = Units(self.runtime, HOUR)
        with self.runtime.database.writing() as tx:
            self.units.start(tx, self.runtime.cast.values())
        self.reloader = Reloader(self.open_home, self.units, ids)

    def write(self, name, **settings):
        return write_character(self.path, name, **POSTER, **settings)

    def give_key(self, name):
        section = installed_catalogue().sections["moltbook"]()
        secrets = self.sandbox.enrol(Profile(name, name, "", ()), section).secrets
        self.home.save_secrets({f"{key}_{name.upper()}": value for key, value in secrets.items()})

    async def look(self):
        await self.reloader.look()
        await self.reloader.look()

    async def play(self, seconds):
        await simulate(self.units, self.clock, self.clock.now() + seconds)

    def posts(self, name):
        with self.runtime.database.reading() as tx:
            return [each.state for each in find_actions(tx) if (each.character, each.tool) == (name, "create_post")]

    def problems(self):
        with self.runtime.database.reading() as tx:
            return [entry.message for entry in entries_after(tx, 0) if entry.kind == "problem"]


@pytest.fixture
async def run(tmp_path):
    opened = []
    yield lambda *names, ids=(): opened.append(Running(tmp_path, names, ids)) or opened[-1]
    await opened[0].open_home.close()


async def test_an_edit_takes_effect_once_the_file_is_still_and_new_gaps_apply_at_once(run):
    home = run("ada")
    await home.play(60)
    home.write("ada", persona="You are a new Ada.", posting={"min_hours": 0.6, "max_hours": 0.7})
    await home.reloader.look()
    assert home.runtime.cast["ada"].character.persona != "You are a new Ada."
    await home.reloader.look()
    await home.play(0.7 * HOUR)

    assert home.runtime.cast["ada"].character.persona == "You are a new Ada."
    assert home.posts("ada") == ["published"] * 2


@pytest.mark.parametrize("mistake", [{"aproval": "auto"}, {"model": "opnai:x"}, {"moltbook": False}])
async def test_a_broken_edit_keeps_the_last_good_version_and_says_so_once(run, mistake):
    home = run("ada", "bo")
    good = home.runtime.cast["ada"].character
    home.write("ada", **mistake)
    await home.look()
    (home.home.characters / "bo.md").unlink()
    await home.look()
    await home.play(60)

    [problem] = home.problems()
    assert "last good version" in problem
    assert home.runtime.cast["ada"].character is good
    assert (home.posts("ada"), home.posts("bo")) == (["published"], [])


async def test_a_newcomer_starts_when_it_is_given_a_key(run):
    home = run("ada")
    home.write("bo")
    await home.look()
    assert "bo has no account" in home.problems()[0]
    home.give_key("bo")
    await home.look()
    await home.play(60)

    assert home.posts("bo") == ["published"]
    assert not home.open_home.cast_files.problems


async def test_a_removed_character_settles_its_write_in_flight_first(run):
    home = run("ada")
    home.sandbox.faults.append(Fault(kind="error", after=True))
    await home.play(10)
    assert home.posts("ada") == ["sending"]
    (home.home.characters / "ada.md").unlink()
    await home.look()
    await home.play(120)
    await home.look()

    assert home.posts("ada") == ["unverified"]
    assert not home.runtime.cast and not home.runtime.withheld


async def test_a_run_of_chosen_characters_takes_no_notice_of_the_others(run):
    home = run("ada", "bo", ids=["ada"])
    home.write("bo", persona="Changed.")
    home.write("cy", aproval="auto")
    await home.look()

    assert (list(home.runtime.cast), home.problems()) == (["ada"], [])


async def test_a_second_file_with_the_same_id_waits_until_the_first_goes(run):
    home = run("ada")
    (home.home.characters / "new.json").write_text('{"id": "ada", "name": "Ada II"}')
    await home.look()
    assert "too like that of ada.md" in home.problems()[0]
    (home.home.characters / "ada.md").unlink()
    await home.look()

    assert home.runtime.cast["ada"].character.name == "Ada II"


def test_a_running_process_takes_up_a_new_file(tmp_path, serve):
    sandbox = installed_catalogue().integration("moltbook").sandbox(Stage(RealClock(), Random(0), tmp_path))
    keys = {name: sandbox.world.register(name, age=30 * DAY, claimed=True).key for name in ("ada", "bo")}
    addresses = {
        "MOLTBOOK_BASE_URL": serve(*sandbox.apps.values()),
        "OPENAI_BASE_URL": serve(ModelServer().app) + "/v1",
    }
    Home(tmp_path).save_secrets(addresses | {f"MOLTBOOK_API_KEY_{name.upper()}": key for name, key in keys.items()})
    quiet = {**POSTER, "approval_seconds": 0}
    write_character(tmp_path, "ada", **quiet)
    with Command(tmp_path).running("run"):
        wait_until(lambda: sandbox.world.agents["ada"].posts)
        write_character(tmp_path, "bo", **quiet)
        assert wait_until(lambda: sandbox.world.agents["bo"].posts)
