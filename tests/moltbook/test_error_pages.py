"""Only Moltbook's own, understood verdict is final."""

import pytest

from greenroom.social.sandbox.faults import Fault

ERRORS = [("error_page", 403), ("error_page", 404), ("error_page", 401), ("odd_error", 404), ("odd_error", 451)]


def with_replies_owed(scene):
    own = scene.post(author="wren")
    return [scene.comment(name, own) for name in ("kit", "ada", "lu")]


@pytest.mark.parametrize(("kind", "status"), ERRORS)
async def test_owed_replies_outlast_an_error_without_a_verdict(scene, kind, status):
    scene = scene({"moltbook": {"scan": False}})
    comments = with_replies_owed(scene)
    scene.theatre.moltbook.faults.append(Fault(kind=kind, status=status, request="^GET /posts/", times=3))
    await scene.play(0.6)

    assert [len(comment.replies) for comment in comments] == [1, 1, 1]


async def test_an_error_page_does_not_lose_a_challenge(scene):
    scene = scene()
    scene.theatre.moltbook.faults.append(Fault(kind="error_page", status=404, request="/verify", times=5))
    scene.post()
    await scene.play(0.1)

    assert [action.state for action in scene.actions(tool="comment_post")] == ["published"]


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_an_unknown_error_on_one_thread_holds_only_its_own_reply(scene, method):
    scene = scene()
    cursed, sound = (scene.comment(name, scene.post(author="wren")) for name in ("kit", "ada"))
    scene.theatre.moltbook.faults.append(Fault(kind="odd_error", request=f"{method} /posts/{cursed.post.id}", times=99))
    await scene.play(0.1)
    assert (len(cursed.replies), len(sound.replies)) == (0, 1)

    scene.theatre.moltbook.faults.clear()
    await scene.play(0.5)
    assert len(cursed.replies) == 1
