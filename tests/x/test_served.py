"""The real command, over real sockets."""

from random import Random

import httpx2

from greenroom.core.clock import RealClock
from greenroom.core.integration import Profile, Stage
from greenroom.networks.x.integration import X
from greenroom.networks.x.settings import HOST, XSettings
from tests.support.models import ModelServer
from tests.support.servers import Command
from tests.support.theatre import write_character


def test_run_once_answers_a_mention_and_a_character_with_half_its_keys_is_told(tmp_path, serve):
    sandbox = X().sandbox(Stage(RealClock(), Random(0), tmp_path))
    secrets = sandbox.enrol(Profile("wren", "Wren", "", ()), XSettings()).secrets
    address = serve(sandbox.apps[HOST])
    keys = {key + ("_WREN" if "ACCESS" in key else ""): value for key, value in secrets.items()}
    keys |= {"TWITTER_BASE_URL": address, "OPENAI_BASE_URL": f"{serve(ModelServer().app)}/v1", "OPENAI_API_KEY": "test"}
    (tmp_path / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
    write_character(tmp_path, model="openai:scripted", approval="auto", approval_seconds=0, posting={"enabled": False})
    write_character(tmp_path, "moss")
    mention = httpx2.post(f"{address}/sandbox/posts", json={"text": "@wren what is a backup for?"}).json()["data"]
    done = Command(tmp_path)("run", "wren", "--once")

    state = httpx2.get(f"{address}/sandbox/state").json()
    assert [post["referenced_tweets"] for post in state["written"]] == [[{"type": "replied_to", "id": mention["id"]}]]
    assert state["breaches"] == []
    assert "Automated label" in " ".join((done.stdout + done.stderr).split())
    assert "TWITTER_ACCESS_TOKEN" in Command(tmp_path)("run", "moss", "--once", expect=1).stderr
