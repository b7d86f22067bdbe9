"""What every network must do, whatever its API: on its sandbox, and on a real server where one is running."""

from functools import partial

import pytest

from tests.social.adapters import ADAPTERS

NO_VERDICT = [("error_page", 403), ("error_page", 404), ("error_page", 401), ("odd_error", 404), ("odd_error", 451)]


@pytest.fixture(params=ADAPTERS, ids=lambda adapter: adapter.name)
def open_network(request, stage):
    return partial(request.param, stage)


@pytest.fixture
def network(open_network):
    """Opens a quiet network, which must end without a breach."""
    opened = []
    yield lambda *args, **options: opened.append(open_network(*args, **options)) or opened[-1]
    assert [breach for each in opened for breach in each.theatre.breaches()] == []


async def test_an_opt_out_is_not_answered_and_lasts_until_it_is_taken_back(network):
    on = network()
    before, stop = on.say(), on.say("stop")
    await on.minutes(2)
    on.theatre.restart()
    after, other = on.say("and logs?"), on.say(author="lu")
    await on.minutes(2)

    assert all("opted out" in on.about(message).reason for message in (before, stop, after))
    assert len(on.published()) == len(on.answers(other)) == 1
    on.say("start")
    later = on.say("and queues?")
    await on.minutes(2)
    assert on.answers(later)


async def test_a_pleasantry_is_no_opt_out(network):
    on = network()
    messages = [on.say("Don't mention it!"), on.say("don't stop talking to me", author="lu")]
    await on.minutes(2)

    assert [len(on.answers(message)) for message in messages] == [1, 1]


async def test_the_owner_can_name_people_who_are_never_answered(network):
    on = network()
    on.block("@Kit")
    message = on.say()
    await on.minutes(1)

    assert on.why_blocked in on.about(message).reason and on.published() == []


@pytest.mark.parametrize("how", ["blocked", "opted out"])
async def test_a_queued_draft_is_stopped_by_a_wish_that_no_poll_has_seen(network, how):
    on = network({"poll_seconds": 3600}, approve=False)
    message = on.say()
    await on.minutes(1)
    on.block("kit") if how == "blocked" else (on.say(author="lu"), on.say(author="mo"), on.say("STOP"))
    on.decide("approve")
    await on.minutes(1)

    assert (on.about(message).state, on.published()) == ("blocked", [])
    assert (on.why_blocked if how == "blocked" else how) in on.about(message).reason


async def test_rejected_drafts_count_as_no_answer(network):
    on, message = network(approve=False), None
    for _ in range(4):
        message = on.say("and then?", after=message)
        await on.minutes(2)
        on.decide("reject")

    assert len(on.actions(state="rejected")) == 4


@pytest.mark.parametrize(
    ("kind", "status", "hit"),
    [*((*error, "^POST") for error in NO_VERDICT), ("error_page", 200, ""), ("error_page", 503, "")],
)
async def test_approved_drafts_outlast_an_error_without_a_verdict(network, kind, status, hit):
    on = network({"poll_seconds": 180}, approve=False)
    messages = [on.say(author=name) for name in ("kit", "ada", "lu")]
    # Only a post that is looked for before it is sent can outlast an answer that may hide a success.
    posts = int(bool(hit) or on.name == "moltbook")
    if posts:
        on.ask_for_post()
    await on.minutes(2)
    on.decide("approve")
    on.fault(kind, status=status, request=hit, times=999)
    await on.minutes(3)
    assert len(on.actions(state="approved")) == 3 + posts
    assert any(str(status) in problem for problem in on.theatre.told("problem"))

    on.sandbox.faults.clear()
    await on.minutes(18)
    assert ([len(on.answers(message)) for message in messages], len(on.published())) == ([1, 1, 1], 3 + posts)


async def test_a_429_is_waited_out_to_its_reset(network):
    on = network()
    message, began = on.say(), on.theatre.clock.now()
    on.fault("rate_limit", seconds=400)
    await on.minutes(6)
    assert (on.published(), len(on.writes())) == ([], 1)

    await on.minutes(2)
    assert len(on.answers(message)) == 1 and 400 <= on.about(message).sent_at - began <= 405


@pytest.mark.parametrize("kind", ["error", "garbage", "hang"])
async def test_a_reply_whose_receipt_was_lost_is_found_and_not_repeated(network, open_network, kind):
    on = network({"timeout_seconds": open_network.func.short_timeout})
    on.drop_challenges()
    message = on.say()
    on.fault(kind, after=True)
    await on.minutes(3)

    assert [answer.id for answer in on.answers(message)] == [on.about(message).remote_id]
    assert len(on.writes()) == 1


async def test_a_suspension_freezes_the_account_even_after_it_ends(open_network):
    on = open_network(settings={"sessions": {"minutes": 600}})
    on.say(), on.say(author="lu")
    on.fault("suspend")
    await on.minutes(26 * 60)

    assert on.writes() == on.sandbox.requests[-1:]
    assert all(word in on.theatre.told("problem")[0] for word in ("suspended", "frozen"))
