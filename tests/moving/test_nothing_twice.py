"""After a move, the real loop repeats nothing."""

import os
import time

import pytest

from greenroom.compat.history.transfer import catch_up
from greenroom.core.errors import GreenroomError
from tests.moltbook.scene import Scene
from tests.moving import folders
from tests.moving.folders import NOW, OLD_COMMENT, bring, local_agent, moltergo, utc, write
from tests.support.live import LiveHome
from tests.support.models import Puppet, offered
from tests.support.servers import Command
from tests.x.scene import Scene as XScene


@pytest.fixture
def moved(tmp_path, stage):
    """A Moltergo agent on a quiet sandbox, with a function that imports what its old folder has come to hold."""

    def open_scene(model=None, **script):
        source, home = moltergo(tmp_path / "old"), tmp_path / "home0"
        bring(source, home, "wren")
        scene = Scene(stage(cast={}, model=model, **script))

        def remember(state, journal=()):
            for path in moltergo(source, state, journal).glob("memory/*"):
                os.utime(path, (NOW, NOW))
            bring(source, home, "wren")
            scene.theatre.restart()

        return scene, remember

    return open_scene


def published(scene, tool):
    return [each.refs.get("comment_id") or each.refs["post_id"] for each in scene.actions(tool=tool) if each.attempts]


async def test_what_was_answered_or_voted_on_is_left_alone(moved):
    scene, remember = moved()
    answered, voted, seen, fresh = (scene.post(f"Memory and backups, part {number}") for number in range(4))
    mine = scene.post(author="wren")
    replied, declined, owed = (scene.comment(name, mine) for name in ("ada", "kit", "lee"))
    state = {"replied_post_ids": [answered.id], "voted_post_ids": [voted.id], "seen_post_ids": [seen.id]}
    remember(
        state
        | {"replied_to_comment_ids": [replied.id], "declined_comment_ids": [declined.id], "seen_comment_ids": [owed.id]}
    )
    await scene.play(2)
    assert set(published(scene, "comment_post")) == {voted.id, fresh.id}
    assert published(scene, "upvote_post") == [fresh.id]
    assert published(scene, "reply_to_comment") == [owed.id]


async def test_where_the_files_are_silent_the_server_is_asked_and_old_posts_get_no_vote(moved):
    scene, remember = moved()
    joined, old = scene.post("Memory and backups"), scene.post("Agents and backups")
    scene.comment("wren", joined)
    remember({})
    await scene.play(0.2)
    new = scene.post("Memory of agents")
    await scene.play(2)
    assert set(published(scene, "comment_post")) == {old.id, new.id}
    assert published(scene, "upvote_post") == [new.id]


async def test_an_old_text_is_not_sent_again(moved):
    scene, remember = moved(
        Puppet(lambda request: {"content": OLD_COMMENT} if "comment_post" in offered(request) else None)
    )
    scene.post("Memory and backups")
    remember({}, [{"ts": utc(10**6), "action_type": "comment", "target_post_id": "gone", "content": OLD_COMMENT}])
    await scene.play(1)
    assert scene.me.comments == []
    assert any("nearly the same" in action.reason for action in scene.actions(state="blocked"))


async def test_cooldowns_and_daily_counts_carry_over(moved):
    scene, remember = moved()
    scene.post("Memory and backups")
    counts = {"daily_comment_count": 50, "last_daily_reset": utc(0)[:10], "last_comment_action_ts": NOW - 60}
    remember({"last_post_action_ts": NOW - 60, **counts})
    await scene.play(2)
    assert (scene.me.comments, scene.me.posts) == ([], [])
    await scene.play(23)
    scene.post("Agents and backups")
    await scene.play(2)
    assert scene.me.comments
    assert scene.me.posts


async def test_a_waiting_draft_is_withdrawn_once_the_old_program_has_done_it(moved):
    scene, remember = moved(approve=False)
    post = scene.post("Memory and backups")
    await scene.play(0.2)
    remember({"replied_post_ids": [post.id]})
    assert {(a.tool, a.state) for a in scene.actions() if a.refs.get("post_id")} == {
        ("comment_post", "expired"),
        ("upvote_post", "expired"),
    }


async def test_in_puppets_own_folder_a_handled_mention_is_not_answered(tmp_path, stage):
    home = write(tmp_path / "home0", {"config/agents/wren.json": {"id": "wren", "events": False}})
    scene = XScene(stage(cast={}))
    handled, new = scene.mention(), scene.mention(author="lee")
    write(home, {"data/processed_tweets.json": "[1,"})
    with pytest.raises(GreenroomError, match="Nothing runs until"):
        catch_up(scene.runtime, scene.home.environment)
    write(home, {"data/processed_tweets.json": [handled.id]})
    catch_up(scene.runtime, scene.home.environment)
    await scene.minutes(3)
    assert published(scene, "x_reply") == [new.id]


def test_a_local_agents_folder_runs_as_it_is(tmp_path, serve):
    live = LiveHome(tmp_path, serve)
    (tmp_path / "characters" / "wren.md").unlink()
    recent = [{"action_type": "post", "created_at": folders.local(NOW - time.time())}]
    keys = {"IS_TEST_MOLTBOOK_MODE": "true", "MOCK_MOLTBOOK_BASE_URL": live.env.pop("MOLTBOOK_BASE_URL")}
    keys |= {"MOLTBOOK_MAX_CYCLES": 2, "ENVIRONMENT": "dev", "GREENROOM_WEB": "false"}
    local_agent(tmp_path, folders.AGENT_TABLES | {"social_rate_limits": recent}, **live.env, **keys)
    before = (tmp_path / "memory.db").read_bytes()

    assert "took over from moltbook-local-agent" in " ".join(live.command("run").stdout.split())
    assert {action["tool"] for action in live.command.json("review", "list")} == {"comment_post", "plan_adopt"}
    assert (live.writes, (tmp_path / "memory.db").read_bytes()) == ([], before)
    assert live.command.json("import", tmp_path)["added"] == {}
    assert " DEBUG " in (tmp_path / "data" / "greenroom.log").read_text(encoding="utf-8")


def test_what_greenroom_sent_from_the_old_folder_moves_with_it(tmp_path, serve):
    old, new, other = (tmp_path / name for name in ("old", "new", "other"))
    live = LiveHome(old, serve)
    (old / "characters" / "wren.md").unlink()
    write(old, {"docs/MESSAGING.md": "You keep bees."})
    live.set_env(MOLTBOOK_PRIMARY_AGENT_SLUG="wren", MAX_ACTIONS_PER_SESSION=2)
    live.command("run", "--once")
    live.command("review", "approve", "--all")
    live.command("run", "--once")
    sent, before = live.command.json("journal", "--state", "published"), folders.snapshot(old)

    with pytest.raises(GreenroomError, match="leave out --id"):
        bring(old, other, "pip")
    folders.read(other, lambda tx: None)
    with pytest.raises(GreenroomError, match="only a new home"):
        bring(old, other)
    assert "its database came too" in " ".join(bring(old, new).notices)
    assert bring(old, new).added == {}
    assert sent
    assert Command(new).json("journal", "--state", "published") == sent
    assert folders.snapshot(old) == before
