import pytest

from greenroom.app import pausing
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.memories import recent_memories
from tests.directing.conftest import TEXTS
from tests.x.test_posting import THREAD


async def test_a_deleted_text_is_gone_and_is_never_sent_again_even_while_paused_and_broke(directed):
    scene = directed({"budget": {"dollars": 0.03}})
    post = await scene.publish(TEXTS[0])
    with scene.runtime.database.writing() as tx:
        assert TEXTS[0] in recent_memories(tx, "wren", 9)[0].text
        pausing.pause(tx, scene.runtime, ["wren"])
    (deletion,) = await scene.review.delete([post.id])
    assert await scene.review.delete([post.id]) == [deletion]
    await scene.minutes(1)

    assert scene.posts()[0].deleted and len(scene.sent("^DELETE")) == 1 and scene.breaches() == []
    assert (await scene.state_of(post), await scene.state_of(deletion)) == ("deleted", "done")
    assert scene.dollars() == pytest.approx(0.035)
    with scene.runtime.database.reading() as tx:
        assert recent_memories(tx, "wren", 9) == []
    for again, refusal in (
        (scene.review.resend([post.id]), "is deleted"),
        (scene.review.delete([post.id]), "deleted already"),
        (scene.write(TEXTS[0]), "nearly the same"),
    ):
        with pytest.raises(GreenroomError, match=refusal):
            await again


async def test_a_thread_is_deleted_whole_through_a_lost_reply_and_a_crash(directed):
    scene = directed()
    thread = await scene.publish(THREAD)
    scene.fault("error", request="^DELETE", after=True)
    scene.crash("^DELETE", skip=2, after=True)
    await scene.review.delete([thread.id])

    assert await scene.through_crashes(90) == 1
    assert [post.deleted for post in scene.posts()] == [True] * 3 and await scene.state_of(thread) == "deleted"


async def test_a_text_is_not_called_deleted_while_the_network_refuses(directed):
    scene = directed()
    post = await scene.publish(TEXTS[0])
    scene.fault("error", request="^DELETE", times=10**6)
    (deletion,) = await scene.review.delete([post.id])
    await scene.minutes(60)

    assert (await scene.state_of(post), scene.posts()[0].deleted) == ("published", False)
    assert len(scene.sent("^DELETE")) < 10 and "503" in scene.told("problem")[0]
    await scene.review.reject([(await scene.review.delete([post.id]))[0].id])
    assert (await scene.review.delete([post.id]))[0].id > deletion.id


async def test_moltbook_posts_and_comments_are_deleted_but_no_vote_or_draft(stage):
    theatre = stage()
    await theatre.play(0.4)
    post, comment, vote = (
        theatre.actions(tool=tool, state="published")[0] for tool in ("create_post", "comment_post", "upvote_post")
    )
    agent = theatre.moltbook.world.agents["wren"]
    agent.comments[0].is_deleted = True  # by hand, at Moltbook
    with pytest.raises(GreenroomError, match="no text that is known to be out"):
        await theatre.review.delete([post.id, vote.id])
    await theatre.review.delete([post.id, comment.id])
    await theatre.play(0.05)

    assert theatre.actions(state="deleted") == [
        await theatre.review.get(each) for each in sorted((post.id, comment.id))
    ]
    assert agent.posts[0].is_deleted and not any(each.is_deleted for each in agent.comments[1:])
    assert theatre.breaches() == [] and not theatre.model.offering("moltbook_delete")
