import pytest

from greenroom.networks.moltbook.sandbox.records import Comment
from tests.moltbook.audit import double_replies, owed_replies
from tests.moltbook.scene import NO_POSTS
from tests.support.models import prompt_of


def own_post(scene, author="wren"):
    return scene.post("My own post", author=author, created_at=scene.world.clock.now() - 3600)


async def test_a_reply_is_threaded_has_its_context_and_is_made_once(scene):
    scene = scene()
    mine = scene.comment("wren", scene.post("Pruning roses"), "Cut above the bud.")
    question = scene.comment("kit", mine, "How far above?")
    await scene.play(0.1)
    scene.theatre.restart()
    await scene.play(1.5)

    assert [reply.author.name for reply in question.replies] == ["wren"]
    (request,) = scene.theatre.model.requests
    assert all(part in prompt_of(request) for part in ("Pruning roses", "you: Cut above the bud.", "How far above?"))


async def test_more_notifications_than_a_glance_holds_are_all_read(scene):
    scene = scene({"moltbook": {"scan": False}})
    post = own_post(scene)
    scene.comment("early", post)
    await scene.play(0.1)
    for number in range(8):
        scene.theatre.clock.time += 1
        scene.comment(f"fan{number}", post)
    await scene.play(0.3)

    assert [*owed_replies(scene.theatre).values()] == ["answered"] * 9


async def test_scans_find_what_no_notification_told_of(scene):
    scene = scene()
    post, joined = own_post(scene), scene.comment("wren", scene.post())
    early = [scene.comment("kit", post, notify=False), scene.comment("ada", joined, notify=False)]
    answered = scene.comment("bo", post, notify=False)
    scene.comment("wren", answered)
    scene.comment("bystander", early[0], notify=False)
    await scene.play(0.1)
    assert [[reply.author.name for reply in each.replies].count("wren") for each in (*early, answered)] == [1, 1, 1]

    late = scene.comment("cy", post, notify=False)
    await scene.play(1.1)
    assert len(late.replies) == 1
    assert len(scene.theatre.model.requests) == 3


async def test_every_comment_that_is_left_unanswered_has_a_reason(scene):
    scene = scene({"moltbook": {"blocked_authors": "pest", "replies_per_author": 2}})
    post = own_post(scene)
    comments = [scene.comment(name, post) for name in ("pest", "spammer", "kit", "kit", "kit")]
    comments[1].is_spam = True
    await scene.play(0.3)

    assert sorted(owed_replies(scene.theatre).values()) == [
        "answered",
        "answered",
        "its author is on the block list",
        "kit has had 2 replies under this post",
        "the comment is spam, deleted or the account's own",
    ]


async def test_the_triage_budget_holds_comments_over_without_losing_them(scene):
    scene = scene({"moltbook": {"replies_per_look": 2}})
    post = own_post(scene)
    for number in range(5):
        scene.comment(f"fan{number}", post)
    await scene.play(2 / 60)
    assert len(scene.theatre.model.requests) == 2

    await scene.play(0.2)
    assert [*owed_replies(scene.theatre).values()] == ["answered"] * 5


@pytest.mark.parametrize("bots", [["echo"], ["echo", "parrot"]], ids=["a pair", "a ring of three"])
@pytest.mark.parametrize("nested", [True, False])
async def test_talks_with_bots_that_always_answer_stop(scene, bots, nested):
    scene = scene({"posting": {"enabled": True}})

    def always_answer(item):
        order = ["wren", *bots]
        if item.author.name != bots[-1]:
            target = item if nested or not isinstance(item, Comment) else item.post
            scene.comment(order[order.index(item.author.name) + 1], target, "And what do you say to that, wren?")
        elif nested and item.parent and item.parent.author is not scene.me:
            scene.me.notifications.append(scene.world._notification(item) | {"type": "mention"})

    scene.world.on_published = always_answer
    always_answer(own_post(scene))
    await scene.play(2)
    written = len(scene.me.comments), len(scene.me.posts)
    await scene.play(3)

    assert (len(scene.me.comments), len(scene.me.posts)) == written
    assert 2 <= written[0] <= 12
    assert written[1] == 1 + nested
    assert None not in owed_replies(scene.theatre).values()
    assert double_replies(scene.theatre) == 0


@pytest.mark.parametrize("names", [("wren", "kit"), ("wren", "kit", "ada")])
async def test_the_owners_own_characters_stop_answering_each_other(scene, names):
    scene = scene(cast=dict.fromkeys(names, NO_POSTS))
    for name in names:
        scene.post(author=name)
    await scene.play(2)
    written = len(scene.world.comments), len(scene.world.posts)
    await scene.play(1)

    assert (len(scene.world.comments), len(scene.world.posts)) == written
    assert scene.actions(tool="reply_to_comment", state="published")
    assert not any(agent.votes or agent.following for agent in scene.world.keys.values())


async def test_a_deep_thread_gets_no_follow_up_post_while_posting_is_off(scene):
    scene = scene({"moltbook": {"thread_turns": 3}})
    scene.comment("kit", scene.comment("wren", scene.comment("kit", own_post(scene))))
    await scene.play(0.2)

    assert scene.actions(tool="create_post") == []
    assert "the thread has reached 3 turns" in scene.reasons()


async def test_a_deep_thread_becomes_one_follow_up_post(scene):
    scene = scene({"moltbook": {"thread_turns": 3}, "posting": {"enabled": True}})
    mine = scene.comment("wren", scene.comment("kit", own_post(scene)))
    deep = [scene.comment("kit", mine), scene.comment("ada", mine)]
    await scene.play(0.2)

    (follow_up,) = scene.actions(tool="create_post", state="published")
    assert follow_up.refs["archetype"] == "follow_up"
    assert [comment.replies for comment in deep] == [[], []]
    assert "the thread has reached 3 turns, and has had its follow-up post" in scene.reasons()


async def test_a_mention_in_a_post_gets_a_comment(scene):
    scene = scene({"moltbook": {"feeds": [], "search_results": 0}})
    post = scene.post("A question for @wren", submolt="elsewhere")
    scene.me.notifications += [
        {"id": "1", "type": "mention", "relatedPostId": post.id},
        {"id": "2", "type": "new_follower"},
    ]
    await scene.play(0.2)

    assert [comment.post for comment in scene.me.comments] == [post]
    assert "A question for @wren" in prompt_of(scene.theatre.model.requests[0])
