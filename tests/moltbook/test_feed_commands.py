import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from greenroom.app.feeds import reset_seen, restore_seen
from greenroom.app.opening import home_cast_files
from greenroom.app.setup.registering import register
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from tests.support.live import LiveHome
from tests.support.models import Puppet, prompt_of


async def test_a_snapshot_only_reads_and_can_be_rehearsed_on(tmp_path, serve, stage):
    live, file = LiveHome(tmp_path / "live", serve), tmp_path / "today.jsonl"
    saved = live.command.json("snapshot", file)

    titles = [json.loads(line)["title"] for line in file.read_text(encoding="utf-8").splitlines()]
    assert len(titles) == saved["posts"] == len(live.sandbox.world.posts)
    assert (live.writes, live.models.model.requests) == ([], [])
    assert "exists already" in live.command("snapshot", file, expect=1).stderr

    theatre = stage(posts=file)
    await theatre.play(0.1)
    assert theatre.actions(tool="comment_post")[0].subject.title in titles


async def test_registering_saves_the_key_and_a_taken_name_saves_none(tmp_path, serve):
    live = LiveHome(tmp_path, serve)
    del live.env["MOLTBOOK_API_KEY"]
    live.set_env()
    with pytest.raises(GreenroomError, match="already taken"):
        await register(Home(tmp_path), None, "moltbook")

    told = await register(Home(tmp_path), None, "moltbook", "Wrén the Second")
    key = live.sandbox.world.agents["Wren_the_Second"].key
    assert Home(tmp_path).environment.get("MOLTBOOK_API_KEY_WREN") == key
    assert "/claim/Wren_the_Second" in told
    assert key not in told


async def test_resetting_seen_posts_keeps_what_was_answered_and_can_be_undone(scene):
    model = Puppet(lambda request: {"tool": "pass"} if "Dull" in prompt_of(request) else None)
    scene = scene(model=model)
    scene.post("Dull"), scene.post("Bright")
    theatre = scene.theatre
    cast_files = home_cast_files(theatre.home, theatre.runtime.surroundings.catalogue)
    open_home = SimpleNamespace(home=theatre.home, runtime=theatre.runtime, cast_files=cast_files)
    await scene.play(0.1)

    count, backup = await reset_seen(open_home, [])
    assert (count, await restore_seen(open_home, backup), await restore_seen(open_home, backup)) == (1, 1, 0)
    await scene.play(0.1)
    await reset_seen(open_home, ["wren"])
    theatre.restart()
    await scene.play(0.5)

    assert [action.subject.title for action in scene.actions(state="skipped")] == ["Dull", "Dull"]
    assert len(scene.me.comments) == 1
    with pytest.raises(GreenroomError, match="not a backup"):
        await restore_seen(open_home, Path(__file__))


async def test_the_sandbox_replays_threads_from_a_comments_file(stage, tmp_path):
    posts, comments = tmp_path / "posts.jsonl", tmp_path / "comments.jsonl"
    posts.write_text('\ufeff{"id": "p", "title": "Bees", "content": null, "author": null}\r\n\r\n', encoding="utf-8")
    comments.write_text(
        '{"id": "a", "post_id": "p", "content": "Root"}\n'
        '{"id": "b", "post_id": "p", "parent_id": "a", "content": "Leaf"}'
    )
    theatre = stage({"disabled_tools": ["comment_post"]}, posts=posts, comments=comments)
    await theatre.play(0.2)

    (root,) = next(iter(theatre.moltbook.world.posts.values())).replies
    assert (root.content, root.replies[0].content) == ("Root", "Leaf")

    comments.write_text('{"post_id": "p"}\n{"content": "Lost"}')
    with pytest.raises(GreenroomError, match=r"comments.jsonl, line 2: post_id"):
        stage(comments=comments)
