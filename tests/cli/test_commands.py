"""The commands, as an owner types them."""

import shutil
import stat
import sys
from contextlib import closing

import httpx2
import pytest

from greenroom.outbox.accounts import change_account
from greenroom.store.database import Database
from tests.support.live import LiveHome
from tests.support.servers import Command, closed_port

MINE = "A restore that nobody has tried is only a hope. When did you last try one?"
SHORT = {"sessions": {"steps": 4, "free_share": 0}, "disabled_tools": ["upvote_post"]}


@pytest.mark.afresh
def test_draft_review_publish_and_reply(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **SHORT)
    home.command("run", "--once")
    waiting = home.command.json("review", "list")
    (post,), (edited, rejected, *_) = ([a for a in waiting if a["tool"] == t] for t in ("create_post", "comment_post"))
    assert edited["source"]["text"]
    assert home.writes == []

    home.command("review", "edit", edited["id"], "--content", MINE, "--approve")
    home.command("review", "reject", rejected["id"], "--reason", "too vague")
    home.command("review", "approve", post["id"])
    home.command("run", "--once")
    assert {item.content for item in home.written if item.status == "verified"} == {MINE, post["content"]}

    world, comment = home.sandbox.world, home.agent.comments[0]
    question = world.add_comment(world.resident("ada"), comment.post, "What would you restore first?", comment)
    world.publish(question)
    home.command("run", "--once")
    (reply,) = [action for action in home.command.json("review", "list") if action["tool"] == "reply_to_comment"]
    home.command("review", "approve", reply["id"])
    home.command("run", "--once")
    assert [answer.content for answer in question.replies] == [reply["content"]]

    shown = home.command("journal", "--show", reply["id"]).stdout
    assert "What would you restore first?" in shown
    assert home.agent.key not in shown + (tmp_path / "data" / "greenroom.log").read_text()


def test_a_dry_run_queues_nothing_and_uses_nothing_up(tmp_path, serve):
    home = LiveHome(tmp_path, serve, approval="auto", approval_seconds=0, **SHORT)
    home.command("run", "--once", "--dry-run")
    tried = {action["source"]["title"] for action in home.texts()}
    assert home.writes == []
    assert {action["state"] for action in home.texts()} == {"skipped"}

    home.command("run", "--once")
    assert tried & {action["source"]["title"] for action in home.texts() if action["state"] == "published"}


def test_a_single_run_of_a_copy_tells_that_the_original_has_run_on(tmp_path, serve, monkeypatch):
    home = LiveHome(tmp_path / "original", serve, **SHORT)
    home.command("run", "--once")
    home.command("review", "approve", home.command.json("review", "list")[0]["id"])
    copy = Command(shutil.copytree(home.path, tmp_path / "copy"))
    home.command("run", "--once")
    shutil.rmtree(home.path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # another machine, where only the service can tell

    assert "this home is a copy" in " ".join(copy("run", "--once").stdout.split())
    assert len(home.written) == 1


def test_init_register_claim_and_status(tmp_path, serve):
    servers = LiveHome(tmp_path / "servers", serve)
    servers.sandbox.world.agents.pop("wren")
    command, env_file = Command(tmp_path / "my home"), tmp_path / "my home" / ".env"
    command("init", "--model", "openai")
    with env_file.open("a") as file:
        file.writelines(f"{key}={value}\n" for key, value in servers.env.items() if key != "MOLTBOOK_API_KEY")
    assert "greenroom register wren" in command("run", "--once", expect=1).stderr

    said = command("register").stdout
    key = servers.sandbox.world.agents["Wren"].key
    assert f"MOLTBOOK_API_KEY_WREN={key}" in env_file.read_text().replace("'", "")
    assert key not in said
    assert sys.platform == "win32" or stat.S_IMODE(env_file.stat().st_mode) == 0o600
    assert "has an account already" in command("register", expect=1).stderr

    assert "not claimed" in command("run", "--once", expect=1).stderr
    assert "not claimed" in command.json("status")[0]["why"]
    httpx2.get(said.splitlines()[-1])
    command("run", "--once")
    command("pause")
    (status,) = command.json("status")
    assert (status["state"], status["accounts"][0]["handle"]) == ("paused", "Wren")
    assert status["drafts"]["waiting"]
    assert "wren: paused; `greenroom resume` continues" in command("run", "--once").stdout


def test_each_fault_of_set_up_gives_one_message_with_the_fix(tmp_path, serve):
    assert "greenroom init" in Command(tmp_path)("status", expect=1).stderr
    home = LiveHome(tmp_path, serve)

    def complaint():
        (line,) = home.command("run", "--once", expect=1).stderr.splitlines()
        return line

    home.set_env(OPENAI_BASE_URL=f"http://127.0.0.1:{closed_port()}/v1")
    assert "OPENAI_BASE_URL" in complaint()
    home.set_env(MOLTBOOK_API_KEY="moltbook_sk_wrong0123456789")
    assert "MOLTBOOK_API_KEY" in complaint()
    (tmp_path / "characters" / "wren.md").write_text("---\napproval: maybe\n---\nYou are Wren.")
    assert "wren.md: approval:" in complaint()


def test_a_rehearsal_reaches_no_live_service_and_leaves_no_trace(tmp_path, serve):
    home = LiveHome(tmp_path, serve)
    report = home.command.json("rehearse", "--hours", 2, "--seed", 3)

    assert report["characters"][0]["published"]["comment_post"]
    assert "comment limit" in report["breaches"][0], "this home has no cooldown, which Moltbook would not allow"
    assert home.sandbox.requests == []
    assert not (tmp_path / "data" / "greenroom.db").exists()


def test_resume_leaves_a_freeze_and_unfreeze_shows_its_cause_first(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **SHORT)
    home.command("pause")
    with closing(Database.in_folder(tmp_path / "data")) as database, database.writing() as tx:
        change_account(tx, "moltbook:wren", frozen="suspended for spam")

    assert "greenroom unfreeze" in home.command("resume").stdout
    unconfirmed = home.command("unfreeze", expect=1)
    assert "suspended for spam" in unconfirmed.stdout and "--yes" in unconfirmed.stderr
    assert "suspended for spam" in home.command("unfreeze", "wren", "--yes").stdout
    assert "No account is frozen" in home.command("unfreeze").stdout
