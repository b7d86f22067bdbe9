"""Servers that keep to Moltbook's contract in other ways than the sandbox does."""

import pytest

from greenroom.core.clock import DAY, HOUR, iso
from greenroom.core.errors import ServiceError, Suspended
from greenroom.networks.moltbook import shapes
from greenroom.networks.moltbook.client import parse
from greenroom.networks.moltbook.sandbox.world import ApiError
from greenroom.social.sandbox.faults import Fault
from tests.moltbook.test_client import reply


def vary(scene, change):
    """`change` takes `METHOD /path` and the sandbox's own reply, and gives the reply to send."""
    sandbox = scene.theatre.moltbook
    usual = sandbox._dispatch
    sandbox._dispatch = lambda request, path, body: change(f"{request.method} {path}", usual(request, path, body))


def without(*routes):
    def change(route, body):
        if route in routes:
            raise ApiError(404, f"Cannot {route}")
        return body

    return change


def no_notifications(route, body):
    return {"notifications": []} if route == "GET /notifications" else body


def notifications_without_comments(route, body):
    if route != "GET /notifications":
        return body
    kept = ("id", "type", "relatedPostId", "createdAt")
    return {"notifications": [{key: note[key] for key in kept} for note in body["notifications"]]}


@pytest.mark.parametrize("change", [without("GET /notifications"), no_notifications, notifications_without_comments])
async def test_a_reply_is_found_from_news_that_names_only_its_post(scene, change):
    scene = scene({"moltbook": {"scan": False}})
    vary(scene, change)
    post = scene.post("My own post", author="wren", created_at=scene.world.clock.now() - 90 * DAY)
    old, new = scene.comment("ada", post, notify=False), scene.comment("kit", post)
    old.created_at = post.created_at
    await scene.play(1)

    assert (len(old.replies), len(new.replies)) == (0, 1)
    assert scene.requests.count(f"GET /posts/{post.id}/comments") <= 4


async def test_a_server_without_a_claim_route_can_be_used(scene):
    scene = scene()
    vary(scene, without("GET /agents/status", "GET /home"))
    scene.post()
    await scene.play(0.3)

    assert len(scene.me.comments) == scene.requests.count("GET /home") == 1


async def test_one_stray_500_does_not_cost_the_session(scene):
    scene = scene()
    scene.theatre.moltbook.faults.append(Fault(kind="error", request="^GET /agents/me$"))
    scene.post()
    await scene.play(0.01)

    assert (len(scene.me.comments), scene.theatre.told("problem")) == (1, [])


async def test_a_challenge_keeps_its_time_when_the_clocks_differ(scene):
    def an_hour_behind(route, body):
        if puzzle := body.get("comment", {}).get("verification"):
            then = scene.world.clock.now() - HOUR
            body["comment"]["created_at"], puzzle["expires_at"] = iso(then), iso(then + 300)
        return body

    scene = scene()
    vary(scene, an_hour_behind)
    scene.theatre.moltbook.faults.append(Fault(kind="error", request="^POST /verify$"))
    scene.post()
    await scene.play(0.1)

    assert [action.state for action in scene.actions(tool="comment_post")] == ["published"]


async def test_short_sessions_get_the_usual_burst(scene):
    scene = scene({"sessions": {"steps": 2, "minutes": 5}})
    for _ in range(4):
        scene.post(), scene.post()
        await scene.play(5 / 60)

    assert len(scene.me.comments) > 3 * 2


@pytest.mark.parametrize(
    ("status", "body", "is_suspension"),
    [
        (403, {"message": "Your account has been temporarily suspended"}, True),
        (403, {"error": "Suspended", "hint": "duplicate_comment"}, True),
        (403, {"message": "Agent is suspended from posting", "retry_after_seconds": 86400}, True),
        (403, {"message": "You are banned from m/poetry"}, False),
        (400, {"message": "Incorrect answer", "hint": "Further failures lead to suspension"}, False),
        (429, {"message": "Slow down, or your account will be suspended"}, False),
    ],
)
def test_a_suspension_is_told_from_a_warning_and_a_local_ban(status, body, is_suspension):
    with pytest.raises(ServiceError) as caught:
        parse(reply(body, status), shapes.Created)
    assert isinstance(caught.value, Suspended) == is_suspension


def test_a_status_is_read_in_either_spelling():
    assert parse(reply({"comment": {"id": "c", "verificationStatus": "failed"}}), shapes.Created).status == "failed"
