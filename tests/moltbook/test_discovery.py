import re

import pytest

from greenroom.networks.moltbook.sandbox import server
from greenroom.social.sandbox.faults import Fault
from tests.moltbook.audit import idle_hour
from tests.moltbook.scene import NO_POSTS
from tests.support.models import Puppet, prompt_of

POSTING = {"posting": {"enabled": True}, "focus": True}


async def test_feeds_are_merged_and_a_draft_keeps_its_sources_and_score(scene):
    scene = scene({"interests": ["backups"], "moltbook": {"submolts": ["builds"]}})
    post = scene.post("Restoring backups", submolt="builds", upvotes=9)
    await scene.play(0.1)

    (comment,) = scene.actions(tool="comment_post")
    assert set(comment.subject.card.sources) == {"hot", "new", "rising", "top", "submolt", "search"}
    assert {"fit", "source", "recency", "engagement", "community"} <= comment.subject.card.parts.keys()
    assert comment.subject.score == pytest.approx(sum(comment.subject.card.parts.values()))
    assert comment.url == f"https://www.moltbook.com/post/{post.id}#comment-{scene.me.comments[0].id}"
    assert scene.me.votes == {post.id: 1}


async def test_spam_deleted_locked_blocked_own_and_joined_posts_get_no_comment(scene):
    scene = scene({"moltbook": {"blocked_authors": ["@Pest"]}})
    for flag in ("is_spam", "is_deleted", "is_locked"):
        scene.post(**{flag: True})
    scene.post(author="pest")
    scene.post(author="wren")
    before = scene.comment("wren", scene.post())
    wanted = scene.post()
    await scene.play(0.2)

    assert [comment.post for comment in scene.me.comments if comment is not before] == [wanted]
    assert len(scene.theatre.model.requests) == 1


async def test_a_search_hit_is_read_in_full(scene):
    scene = scene({"interests": ["tides"], "moltbook": {"feeds": []}})
    scene.post("The moon", submolt="sea", content="On tides. " + "Water moves. " * 30 + "The very end.")
    await scene.play(0.1)

    prompt = prompt_of(scene.theatre.model.requests[0])
    assert "The very end." in prompt
    assert "⟦" not in prompt


async def test_characters_share_public_reads_but_not_a_thread(scene):
    scene = scene(cast=dict.fromkeys(("wren", "kit", "ada"), NO_POSTS))
    post = scene.post()
    await scene.play(0.2)

    assert scene.requests.count("GET /posts") == 4
    assert scene.requests.count("GET /feed") == 3
    assert len(post.replies) == 1


@pytest.mark.parametrize("lacking", ["/search|/submolts.*|/feed|/agents/profile", "/notifications"])
async def test_a_first_session_comments_replies_and_posts_though_routes_are_lacking(scene, monkeypatch, lacking):
    monkeypatch.setattr(
        server, "ROUTES", [each for each in server.ROUTES if not re.fullmatch(lacking, each[1].pattern)]
    )
    scene = scene(POSTING)
    scene.post(), scene.post()
    scene.comment("kit", scene.post(author="wren", created_at=0))
    await scene.play(0.2)

    assert {"comment_post", "reply_to_comment", "create_post"} <= {a.tool for a in scene.actions(state="published")}
    assert scene.theatre.told("problem") == []


async def test_one_failing_feed_does_not_stop_the_others(scene):
    scene = scene()
    scene.theatre.moltbook.faults.append(Fault(kind="error", request="^GET /(posts|search)$", times=2))
    scene.post()
    await scene.play(0.1)

    assert len(scene.me.comments) == 1


async def test_an_idle_hour_costs_no_model_call_and_few_requests(scene):
    model = Puppet(lambda request: {"tool": "pass"})
    scene = scene(POSTING, model=model)
    for _ in range(60):
        scene.post()
    await scene.play(0.45)
    assert model.offering("create_post")

    calls, requests = await idle_hour(scene.theatre)
    assert calls == 0
    assert requests <= 40

    scene.post()
    assert (await idle_hour(scene.theatre))[0] > 0


async def test_a_session_costs_at_most_six_requests_a_text(scene):
    scene = scene(POSTING | {"moltbook": {"submolts": ["general", "builds"]}})
    for _ in range(30):
        scene.comment("kit", scene.post())
    await scene.play(4 / 60)

    texts = [action for action in scene.actions(state="published") if action.content]
    assert len(texts) >= 9
    assert len(scene.requests) <= 6 * len(texts)


async def test_an_author_can_be_given_a_rest(scene):
    scene = scene({"moltbook": {"seconds_between_same_author": 3600}})
    scene.post(author="kit"), scene.post(author="kit")
    await scene.play(0.2)

    assert len(scene.me.comments) == 1
    assert scene.reasons() == ["the account has commented on kit's posts lately"]


async def test_votes_and_replies_are_measured_in_two_requests(scene):
    scene = scene({"posting": {"enabled": True}})
    scene.post()
    await scene.play(0.1)
    (post,), (comment,) = scene.me.posts, scene.me.comments
    post.upvotes, comment.upvotes, comment.downvotes = 7, 3, 1
    scene.comment("kit", comment), scene.comment("ada", comment)
    published = {action.tool: action for action in scene.actions(state="published")}
    await scene.play(0.1)

    before = len(scene.requests)
    found = await scene.connection.measure([*published.values()])
    assert {tool: (found[a.id].votes, found[a.id].replies) for tool, a in published.items() if a.id in found} == {
        "create_post": (7, 0),
        "comment_post": (2, 2),
    }
    assert len(scene.requests) - before == 2
