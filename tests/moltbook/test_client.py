import json
from itertools import pairwise

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.core.clock import SimulatedClock
from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended, Uncertain
from greenroom.core.http import Http, Reply
from greenroom.networks.moltbook import shapes
from greenroom.networks.moltbook.client import Client, parse
from greenroom.networks.moltbook.settings import MoltbookSettings

SHAPES = {
    "GET /agents/me": shapes.AgentReply,
    "GET /agents/profile": shapes.AgentReply,
    "GET /agents/status": shapes.ClaimStatus,
    "GET /agents/{name}/comments": shapes.CommentPage,
    "GET /feed": shapes.PostPage,
    "GET /posts": shapes.PostPage,
    "GET /posts/{id}": shapes.PostReply,
    "GET /posts/{id}/comments": shapes.CommentPage,
    "GET /search": shapes.SearchPage,
    "POST /posts/{id}/comments": shapes.Created,
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name"]), inner),
    max_leaves=4,
)


def reply(body, status=200, **headers):
    return Reply(status, httpx2.Headers(headers), json.dumps(body).encode())


def test_every_captured_reply_is_read_whole(shared_data):
    for line in (shared_data / "moltbook-replies.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        body, shape = row["body"], SHAPES.get(f"{row['method']} {row['route']}", shapes.Acknowledgement)
        if "statusCode" in body or body.get("success") is False:
            with pytest.raises(ServiceError) as caught:
                parse(reply(body), shape)
            assert isinstance(caught.value, Suspended) == ("suspended" in json.dumps(body))
            assert isinstance(caught.value, RateLimited) == ("retry_after_seconds" in body)
            continue
        read = parse(reply(body), shape)
        for name in {"posts", "comments", "results"} & shape.model_fields.keys():
            assert [item.id for item in getattr(read, name)] == [item["id"] for item in body[name]]
            assert all(item.created_at for item in getattr(read, name))
        if shape is shapes.Created:
            assert read.id == body["comment"]["id"]
            assert bool(read.verification) == ("moltbook_verify_" in line)


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from([*shapes.Post.model_fields]), JSON) | JSON)
def test_an_odd_item_never_sinks_a_page(odd):
    page = parse(reply({"posts": [{"id": "a", "author": None, "upvotes": "04"}, odd, {"id": "z"}]}), shapes.PostPage)
    assert (page.posts[0].upvotes, page.posts[-1].id) == (4, "z")


def test_an_odd_comment_does_not_lose_its_notification():
    note = {"id": "1", "type": "comment_reply", "relatedPostId": "p", "relatedCommentId": "c", "comment": {"id": []}}
    assert parse(reply({"notifications": [note]}), shapes.NotificationPage).notifications[0].related_comment_id == "c"


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (403, {"message": "Agent is suspended until 2027-01-01. Reason: duplicate_comment"}, Suspended),
        (401, {"error": "Account suspended", "hint": "20 hours left"}, Suspended),
        (401, {"error": "Invalid API key"}, AccountProblem),
        (308, {}, AccountProblem),
        (429, {"retry_after_minutes": 3}, RateLimited),
        (502, "<html>", Uncertain),
        (200, {"success": True}, Uncertain),
        (400, {"message": ["title should not be empty"]}, Refused),
    ],
)
def test_failures_are_sorted_by_what_is_safe_next(status, body, failure):
    with pytest.raises(failure) as caught:
        parse(reply(body, status), shapes.PostPage)
    assert isinstance(caught.value, Suspended) == (failure is Suspended)


async def test_reads_stop_at_sixty_a_minute_and_after_a_429():
    statuses = [200] * 60 + [429, 200]
    transport = httpx2.MockTransport(
        lambda request: httpx2.Response(statuses.pop(0), json={"posts": []}, headers={"Retry-After": "90"})
    )
    clock = SimulatedClock(1000.0)
    client = Client(Http(transport), clock, MoltbookSettings(), "key")
    for _ in range(60):
        await client.posts()
    for wait, left in ((0, 2), (60, 1), (89, 1)):
        clock.time += wait
        with pytest.raises(RateLimited):
            await client.posts()
        assert len(statuses) == left
    clock.time += 1
    assert await client.posts() == []


async def test_a_new_account_keeps_the_limits_of_its_first_day(scene):
    scene = scene({"sessions": {"steps": 40, "reply_share": 0}, "ranking": {"shortlist": 40}})
    scene.me.created_at = scene.world.clock.now()
    for _ in range(30):
        scene.post()
    await scene.play(1)

    times = [comment.created_at for comment in scene.me.comments]
    assert len(times) == 20
    assert min(later - earlier for earlier, later in pairwise(times)) >= 60
