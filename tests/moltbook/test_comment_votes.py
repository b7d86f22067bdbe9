from tests.moltbook.test_browsing import doing


async def test_a_comment_is_upvoted_once_in_place_of_a_reply(scene):
    scene = scene(model=doing({"tool": "upvote_comment"}, {"tool": "upvote_comment"}))
    comment = scene.comment("kit", scene.post(author="wren"))
    await scene.play(2)
    assert (scene.me.votes, comment.replies) == ({comment.id: 1}, [])
