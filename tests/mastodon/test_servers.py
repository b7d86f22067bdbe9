"""Settings, `doctor`, and servers that differ."""

from random import Random

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from greenroom.app.doctor.examination import examine
from greenroom.character.home import Home
from greenroom.core.clock import RealClock
from greenroom.core.integration import Stage
from greenroom.networks.mastodon.integration import Mastodon
from greenroom.networks.mastodon.rules import Terms
from greenroom.networks.mastodon.settings import MastodonSettings
from greenroom.networks.mastodon.shapes import Status
from tests.support.theatre import write_character

ME = {"id": "01J", "acct": "wren"}


@pytest.mark.parametrize(
    "typed", ["example.social", " https://Example.Social/ ", "https://example.social/api/v1", "example.social/@wren"]
)
def test_the_address_is_taken_as_people_type_it(typed):
    assert MastodonSettings(base_url=typed).base_url == "https://example.social"


@pytest.mark.parametrize("typed", ["http://example.social", "@wren@example.social", "https://", "ftp://example.social"])
def test_the_token_goes_to_no_unsafe_address(typed):
    with pytest.raises(ValueError, match="server's address"):
        MastodonSettings(base_url=typed)


async def opened(path, **env):
    (path / ".env").write_text("".join(f"MASTODON_{key}={value}\n" for key, value in env.items()))
    return "\n".join(f"{each.message} {each.fix}" for each in await examine(Home(path)))


async def test_a_token_needs_its_server_and_goes_to_one_only(tmp_path):
    (
        write_character(tmp_path, model="scripted"),
        write_character(tmp_path, "ada", model="scripted"),
        write_character(tmp_path, "lu", model="scripted", mastodon=False),
    )
    assert "but not MASTODON_BASE_URL" in await opened(tmp_path, ACCESS_TOKEN="t" * 20)
    two = {"BASE_URL": "http://127.0.0.1:1", "BASE_URL_ADA": "http://127.0.0.1:2"}
    assert (await opened(tmp_path, ACCESS_TOKEN="t" * 20, **two)).count("would go to two servers") == 2


async def test_doctor_shows_the_servers_rules(tmp_path, serve):
    write_character(tmp_path, model="scripted")
    sandbox = Mastodon().sandbox(Stage(RealClock(), Random(0), tmp_path))
    url, token = serve(sandbox.apps[sandbox.host]), sandbox.world.register("wren").token

    said = await opened(tmp_path, BASE_URL=url, ACCESS_TOKEN=token)
    assert "signed in as wren@mastodon.example" in said and "rule 1: Bots must be marked" in said
    assert "refused the token" in await opened(tmp_path, BASE_URL=url, ACCESS_TOKEN=token[::-1])


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ({"v1/instance": {"uri": "https://old.example", "max_toot_chars": 5000}}, "old.example allows 5,000"),
        ({"v2/instance": {"configuration": {"statuses": {"max_characters": "many"}}, "rules": [3]}}, "allows 500"),
        ({}, "allows 500"),
        ({"v2/instance": 503}, "answered 503"),
        ({"v1/accounts/verify_credentials": 422}, "refused the token"),
    ],
)
async def test_what_a_server_leaves_unsaid_is_assumed_but_an_outage_changes_no_limit(tmp_path, serve, replies, said):
    def answer(request):
        reply = ({"v1/accounts/verify_credentials": ME} | replies).get(request.path_params["path"], 404)
        return Response(status_code=reply) if isinstance(reply, int) else JSONResponse(reply)

    write_character(tmp_path, model="scripted")
    url = serve(Starlette(routes=[Route("/api/{path:path}", answer)]))
    assert said in await opened(tmp_path, BASE_URL=url, ACCESS_TOKEN="t" * 20)


def test_html_is_read_as_it_is_shown():
    content = (
        '<p><a href="/@wren">@<span>wren</span></a> 1 &lt; 2 &amp;&#32;<a href="https://a.example/b?c=>">'
        '<span class="invisible">https://</span>a.example/b</a><br/>next<script>stop</script></p>'
        "<blockquote><p>stop</p></blockquote><p>last"
    )
    post = Status(id="1", account={"id": "2", "acct": "kit"}, content=content).post(Terms())
    assert post.text == "@wren 1 < 2 & https://a.example/b\nnext\n\n> stop\n\nlast"


async def test_odd_filtered_and_other_notifications_cost_only_themselves(sandbox):
    on = sandbox()
    odd, hidden, private, liked, plain = (on.say(author=name) for name in ("kit", "lu", "mo", "ida", "bo"))
    on.sandbox.details[on.world.posts[private.id]] |= {"visibility": "direct"}
    changes = {odd.id: {"status": {"id": "../x"}}, liked.id: {"type": "favourite"}}
    changes |= {key: {"filtered": True} for key in (hidden.id, private.id)}
    answer = on.sandbox._answer

    def changed(user, request, body):
        found = answer(user, request, body)
        return [each | changes.get(each["id"], {}) for each in found] if "notif" in request.url.path else found

    on.sandbox._answer = changed
    await on.minutes(2)
    assert {each.in_reply_to_id for each in on.published()} == {private.id, plain.id}
    assert "notification policy" in on.about(hidden).reason


async def test_the_journal_says_when_a_server_has_listed_all_that_it_can(sandbox):
    on = sandbox()
    answer = on.sandbox._answer

    def as_snac(user, request, body):
        del user.mentions[:-64]
        return (
            answer(user, request, body) | {"version": "snac/2"}
            if "instance" in request.url.path
            else answer(user, request, body)
        )

    on.sandbox._answer = as_snac
    for flood, alarms in ((63, 0), (65, 1)):
        for number in range(flood):
            on.say("stop", f"reader{number}")
        await on.minutes(2)
        assert sum("latest 64 mentions" in each.reason for each in on.actions()) == alarms


async def test_a_spent_allowance_is_waited_out_without_a_429(sandbox):
    on = sandbox()
    await on.minutes(0.5)
    on.world.user("wren").windows["calls"].left = 2
    messages = [on.say(author=name) for name in ("kit", "lu")]
    await on.minutes(12)

    assert [len(on.answers(each)) for each in messages] == [1, 1]
