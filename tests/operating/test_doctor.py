import json
import sqlite3
import sys
from contextlib import closing

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from greenroom.app.doctor.examination import examine
from greenroom.app.opening import OpenHome
from greenroom.character.home import Home
from greenroom.core.clock import RealClock
from greenroom.core.integration import Profile, Stage
from greenroom.networks.x.integration import X
from greenroom.store.database import Database
from tests.operating.props import contents, ollama
from tests.support.databases import env_for, execute
from tests.support.live import LiveHome
from tests.support.models import offered, prompt_of
from tests.support.servers import closed_port
from tests.support.theatre import PERSONA, write_character


@pytest.fixture
def home(tmp_path, serve):
    return LiveHome(tmp_path, serve)


async def told(home, status="fail"):
    """What a check of the home says, after making sure that the check changed nothing."""
    before = contents(home.path)
    findings = await examine(Home(home.path))
    assert contents(home.path) == before
    assert home.writes == []
    assert all(finding.fix for finding in findings if finding.status == "fail")
    return [f"{each.about}: {each.message} → {each.fix}" for each in findings if each.status == status]


async def test_a_sound_home_passes_with_one_call_for_its_whole_cast(home):
    write_character(home.path, "moss")
    assert await told(home) == []
    (request,) = home.models.model.requests
    assert "pass" in offered(request) and PERSONA in prompt_of(request)
    assert any("signed in as wren" in line for line in await told(home, "ok"))


async def test_quiet_hours_without_a_zone_are_said_to_be_in_utc(home):
    write_character(home.path, quiet_hours="11pm-7am")
    write_character(home.path, "moss", quiet_hours="11pm-7am", posting={"time_zone": "UTC"})
    (noted,) = (line for line in await told(home, "note") if "quiet hours" in line)
    assert noted.startswith("wren:") and "posting.time_zone" in noted


async def test_a_key_of_another_account_fails_before_anything_is_run_with_it(home):
    home.command("run", "--once")
    assert await told(home) == []
    home.set_env(MOLTBOOK_API_KEY=home.sandbox.world.register("kit_x", claimed=True).key)
    (failure,) = await told(home)
    assert "approved for wren on moltbook, not kit_x" in failure


def test_every_failure_is_told_at_once_and_without_a_secret(home):
    wrong_key = "moltbook_sk_wrong0123456789"
    home.set_env(MOLTBOOK_API_KEY=wrong_key, OPENAI_BASE_URL=f"http://127.0.0.1:{closed_port()}/v1", OPENAI_MODLE="x")
    write_character(home.path, "moss", aproval="auto")
    done = home.command("doctor", "--json", expect=1)

    fixes = {each["about"]: each["fix"] for each in json.loads(done.stdout) if each["status"] == "fail"}
    assert fixes.keys() == {".env", "moss", "model of wren", "moltbook:wren"}
    assert "OPENAI_MODEL" in fixes[".env"] and "`approval`" in fixes["moss"]
    assert "OPENAI_BASE_URL" in fixes["model of wren"] and "MOLTBOOK_API_KEY" in fixes["moltbook:wren"]
    assert wrong_key not in done.stdout


@pytest.mark.parametrize(
    ("model", "status", "words"),
    [
        ("ollama:qwen3:8b", "ok", "answers"),
        ("ollama:gemma3:4b", "fail", "→ Run `ollama pull gemma3:4b`"),
        ("local:nobody/nothing", "note", "first use downloads it"),
        ("local:models/small.gguf", "fail", "there is no model at"),
        ("groq", "fail", "GROQ_API_KEY"),
    ],
)
async def test_models(home, serve, model, status, words):
    home.set_env(OLLAMA_BASE_URL=serve(ollama("qwen3:8b")))
    write_character(home.path, model=model)
    assert any(words in line for line in await told(home, status))


async def test_an_x_account_is_checked_and_the_rules_are_told(home, serve):
    sandbox = X().sandbox(Stage(RealClock(), home.sandbox.world.random, home.path))
    secrets = sandbox.enrol(Profile("wren", "Wren", "", ()), X.section()).secrets
    home.set_env(TWITTER_BASE_URL=serve(next(iter(sandbox.apps.values()))) + sandbox.base_path, **secrets)

    assert any(line.startswith("x:wren: signed in") for line in await told(home, "ok"))
    assert any("Automated label" in line for line in await told(home, "note"))
    assert {line.split()[0] for line in sandbox.requests} == {"GET"}


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "Upgrade Greenroom"),
        ("DROP TABLE sketches", "greenroom restore"),
        ("UPDATE accounts SET frozen = 'suspended' WHERE service = 'moltbook'", "greenroom unfreeze"),
    ],
)
async def test_what_is_wrong_within_the_database(home, statement, words):
    await OpenHome.open(Home(home.path)).close()
    assert await told(home) == []
    with closing(sqlite3.connect(home.path / "data" / "greenroom.db")) as connection, connection:
        connection.execute(statement)
    (failure,) = await told(home)
    assert words in failure


async def test_a_damaged_page_is_found(home):
    Database.in_folder(home.path / "data").close()
    with (home.path / "data" / "greenroom.db").open("r+b") as file:
        file.seek(5 * 4096)
        file.write(b"\xff" * 4096)
    (failure,) = await told(home)
    assert "greenroom restore" in failure


async def test_a_server_is_looked_at_and_given_no_tables(home, postgres):
    home.set_env(**env_for(postgres))
    assert any("is empty" in line for line in await told(home, "ok"))
    assert execute(postgres, f"SELECT 1 FROM pg_namespace WHERE nspname = '{postgres.schema}'") == []
    Database(postgres).close()
    assert any("is sound" in line for line in await told(home, "ok"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
async def test_keys_that_others_can_read(home):
    (home.path / ".env").chmod(0o644)
    assert any("→ chmod 600" in line for line in await told(home, "note"))
    (home.path / ".env").chmod(0o600)
    assert not any("chmod" in line for line in await told(home, "note"))


async def test_an_unreadable_env_file_and_an_empty_folder(tmp_path):
    assert "greenroom init" in (await examine(Home(tmp_path)))[0].fix
    (tmp_path / ".env").write_text("A=1\nnot a setting\n")
    assert "line 2" in (await examine(Home(tmp_path)))[0].message


async def test_keys_that_notepad_saved_as_env_txt_are_pointed_out(tmp_path):
    (tmp_path / ".env.txt").write_text("OLLAMA_MODEL=qwen3:8b")
    assert any(".env.txt is not read" in finding.message for finding in await examine(Home(tmp_path)))


async def test_an_announced_feed_is_read_and_a_page_in_its_place_fails(home, serve):
    feed = Route("/releases.xml", lambda _: Response("<rss><item><title>Tern 1.0</title></item></rss>"))
    site = serve(Starlette(routes=[feed, Route("/releases", lambda _: Response("<html>Releases</html>"))]))
    feeds = [{"url": f"{site}/{path}", "announce": True} for path in ("releases.xml", "releases")]
    write_character(home.path, "moss", events={"feeds": feeds})

    (problem,) = await told(home)
    assert "moss: the feed at 127.0.0.1: it is not an RSS or Atom feed" in problem
    assert any("has 1 item." in line for line in await told(home, "ok"))


async def test_a_character_without_an_account_is_asked_for_the_keys_of_the_network_that_it_names(home):
    lines = (home.path / ".env").read_text().splitlines()
    (home.path / ".env").write_text("\n".join(line for line in lines if not line.startswith("MOLTBOOK")))
    write_character(home.path, "moss", bluesky=True)
    (problem,) = (line for line in await told(home) if "moss has no account" in line)
    assert "BLUESKY_HANDLE and BLUESKY_APP_PASSWORD" in problem and "register" not in problem
    write_character(home.path, "moss", x=True)
    (problem,) = (line for line in await told(home) if "moss has no account" in line)
    assert (
        "Set TWITTER_API_KEY, TWITTER_API_KEY_SECRET, TWITTER_ACCESS_TOKEN and TWITTER_ACCESS_TOKEN_SECRET" in problem
    )
