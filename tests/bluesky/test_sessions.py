import json
import sys
from dataclasses import replace

import pytest

from greenroom.core.errors import GreenroomError, RateLimited
from greenroom.networks.bluesky.settings import BlueskySettings
from greenroom.social.pace import Pace
from tests.bluesky.adapters import OnBluesky
from tests.support.stored import contents


def give_keys(on, **keys):
    on.theatre.cast = [replace(each, secrets={**each.secrets, **keys}) for each in on.theatre.cast]
    on.theatre.restart()


def new_process(on):
    on.sandbox.integration.reset()
    on.theatre.restart()


async def test_a_session_is_refreshed_outlives_the_process_and_is_kept_private(bluesky):
    on = bluesky()
    message = on.say()
    on.fault("unauthorized")
    await on.minutes(0.5)
    new_process(on)
    await on.minutes(2)

    assert len(on.answers(message)) == 1
    assert [len(on.scene.sent(name)) for name in ("createSession", "refreshSession")] == [1, 1]
    (kept,) = (data := on.theatre.home.data).glob("sessions/*")
    assert sys.platform == "win32" or kept.stat().st_mode & 0o077 == 0
    for token in map(json.loads(kept.read_text())["tokens"].get, ("access", "refresh")):
        assert on.theatre.runtime.redactor.scrub(token) == "[secret]"
        assert [path for path in data.rglob("*") if path.is_file() and token.encode() in contents(path)] == [kept]


async def test_a_revoked_session_is_replaced_by_a_login(stage):
    on = OnBluesky(stage)
    await on.minutes(0.5)
    on.sandbox.sessions.clear()
    message = on.say()
    await on.minutes(2)
    assert (len(on.answers(message)), len(on.scene.sent("createSession"))) == (1, 2)


async def test_a_wrong_password_is_tried_once_and_the_right_one_soon_after(bluesky):
    on = bluesky()
    right, message = on.theatre.cast[0].secrets, on.say()
    give_keys(on, BLUESKY_APP_PASSWORD="aaaa-bbbb-cccc-dddd")
    for _ in range(4):
        await on.minutes(3)
        new_process(on)
    assert len(on.scene.sent("createSession")) == 1 and "BLUESKY_APP_PASSWORD" in on.theatre.told("problem")[0]

    give_keys(on, **right | {"BLUESKY_HANDLE": f" \u202a@{right['BLUESKY_HANDLE'].title()}\u202c"})
    await on.minutes(2)
    assert len(on.answers(message)) == 1


async def test_logins_that_fail_without_a_verdict_grow_rare(stage):
    on = OnBluesky(stage)
    on.fault("error", request="createSession", times=999)
    await on.minutes(60)
    assert 3 <= len(on.scene.sent("createSession")) <= 10


async def test_one_key_without_the_other_is_named(stage):
    with pytest.raises(GreenroomError, match="needs BLUESKY_APP_PASSWORD"):
        give_keys(OnBluesky(stage), BLUESKY_APP_PASSWORD="")


def test_the_password_never_crosses_the_internet_in_the_clear():
    assert BlueskySettings(base_url="https://pds.example/xrpc/").base_url == "https://pds.example"
    with pytest.raises(ValueError, match="https://"):
        BlueskySettings(base_url="http://pds.example")


@pytest.mark.parametrize(
    ("named", "used"),
    [("https://oak.host.bsky.network", "oak.host.bsky.network"), ("https://bsky.network.example", "bsky.social")],
)
async def test_tokens_go_to_the_account_s_own_server_only_if_it_is_bluesky_s(stage, monkeypatch, named, used):
    on, seen = OnBluesky(stage), []
    session, transport = on.sandbox._createSession, on.theatre.runtime.http._transport
    on.sandbox._createSession = lambda given: {**session(given), "didDoc": {"service": [{"serviceEndpoint": named}]}}

    async def anywhere(request):
        seen.append(request)
        return await transport._hosts["bsky.social"].handle_async_request(request)

    monkeypatch.setattr(transport, "handle_async_request", anywhere)
    await on.minutes(0.5)
    assert {request.url.host for request in seen[1:]} == {used}
    assert {("app.bsky" in request.url.path, "atproto-proxy" in request.headers) for request in seen} == {
        (True, True),
        (False, False),
    }


async def test_the_limit_for_the_address_stops_the_whole_cast(stage):
    front_matter = {"posting": {"enabled": False}, "bluesky": {"poll_seconds": 20}}
    on = OnBluesky(stage, cast={"wren": front_matter, "moss": front_matter})
    await on.minutes(0.5)
    on.fault("rate_limit", request="listNotifications", seconds=200)
    before = len(on.sandbox.requests)
    await on.minutes(3)
    assert len(on.sandbox.requests) == before + 1

    message = on.say(tags="moss")
    await on.minutes(2)
    assert len(on.shown_below(message)) == 1


def test_requests_are_counted_before_the_server_has_to_refuse_one():
    pace = Pace(300, 3)
    for now in (0, 10, 20):
        pace.take(now)
    with pytest.raises(RateLimited) as refusal:
        pace.take(30)
    assert refusal.value.retry_after == 270
    pace.take(300)
