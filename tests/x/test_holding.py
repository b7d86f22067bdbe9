"""Errors without a verdict hold the work, and the budget is shared between reading and answering."""

import pytest

from greenroom.networks.x.sandbox import routes
from greenroom.networks.x.sandbox.world import show_post
from tests.support.models import prompt_of
from tests.x.scene import saying
from tests.x.test_mentions import stored_text
from tests.x.test_posting import PARTS, THREAD

SLOW = {"x": {"poll_seconds": 900}, "sessions": {"minutes": 600}}
NO_VERDICT = ["spend_cap", "client_forbidden", "error_page", "odd_error"]


@pytest.mark.parametrize("kind", ["spend_cap", "client_forbidden"])
async def test_drafts_outlast_a_problem_with_the_app(on_x, kind):
    scene = on_x(SLOW)
    posts = [scene.mention(author=name) for name in ("kit", "lu")]
    scene.fault(kind, times=99)
    await scene.minutes(5)
    assert scene.told("problem") and not scene.actions(state="failed")

    scene.sandbox.faults.clear()
    await scene.minutes(75)
    assert [len(post.answers) for post in posts] == [1, 1]


@pytest.mark.parametrize("kind", NO_VERDICT)
async def test_a_deletion_check_that_fails_erases_nothing(on_x, kind):
    scene = on_x(SLOW | {"x": {"poll_seconds": 900, "recheck_hours": 1}})
    scene.mention("about my narwhal")
    await scene.minutes(5)
    scene.fault(kind, request=r"^GET /2/tweets\?")
    await scene.play(2)

    assert not scene.sandbox.faults[0].times and "[erased" not in stored_text(scene)


async def test_a_stored_opt_out_holds(on_x):
    scene = on_x()
    engine = scene.runtime.cast["wren"].channels["x"].connection.account.engine
    await engine.save(f"wish:{scene.world.user('mo').id}", ("17", True))
    posts = [scene.mention(), scene.mention(author="mo")]
    await scene.minutes(2)

    assert [len(post.answers) for post in posts] == [1, 0]


async def test_what_is_read_of_a_flood_is_answered_and_the_rest_waits(on_x):
    scene = on_x(SLOW | {"x": {"poll_seconds": 3600}})
    scene.world.opt_out(scene.world.user("kit"), scene.world.users["wren"])
    posts = [scene.mention(f"what of backup {number}?", author=f"person{number}") for number in range(100)]
    after_opting_out = scene.mention()
    await scene.play(6)

    answered = [post for post in posts if post.answers]
    assert len(answered) >= 30 and scene.dollars() <= 1
    assert not after_opting_out.answers and not scene.actions(state="approved")
    assert f"x:post:{posts[-len(answered) - 1].id}" not in stored_text(scene)
    await scene.play(24 * 3)
    assert [len(post.answers) for post in posts] == [1] * 100


async def test_a_read_whose_reply_is_lost_is_counted_once(on_x):
    scene = on_x()
    await scene.minutes(0.5)
    before = scene.dollars()
    scene.fault("garbage", request="mentions", after=True, times=5)
    await scene.minutes(10)

    assert scene.dollars() - before == pytest.approx(5 * 0.015)


@pytest.mark.parametrize("names", ["tweet", "post"])
async def test_a_long_mention_is_read_whole(on_x, names):
    scene = on_x({"x": {"field_names": names}})
    scene.mention("A long story. " * 25 + "What about the quokka?")
    stop = scene.mention("A long story. " * 25 + "Stop replying to me.", author="lu")
    await scene.minutes(2)

    assert "quokka" in prompt_of(scene.model.offering("x_reply")[0]) and not stop.answers


async def test_an_unreadable_mention_costs_only_itself(on_x, monkeypatch):
    scene = on_x()
    sound, odd = scene.mention(), scene.mention(author="lu")
    garbled = {"id": [odd.id], "text": 7}
    monkeypatch.setattr(routes, "show_post", lambda post, *fields: garbled if post is odd else show_post(post, *fields))
    await scene.minutes(3)

    assert len(sound.answers) == 1 and f"since_id={odd.id}" in scene.sent("mentions")[-1]


async def test_drafts_that_were_sent_from_elsewhere_are_found_whole(on_x):
    scene = on_x(model=saying(THREAD, "Copies are for the bad day"), approve=False)
    scene.task()
    await scene.minutes(1)
    mention = scene.mention()
    await scene.minutes(30)
    thread, reply = scene.actions(state="waiting")
    look_up, me = scene.runtime.cast["wren"].channels["x"].connection.look_up, scene.world.users["wren"]
    assert (await look_up(thread), await look_up(reply)) == (None, None)

    post = None
    for part in PARTS:
        post = scene.world.add(me, part, post)
    answer = scene.world.add(me, "In the owner's own words", mention)
    await scene.minutes(30)
    found = await look_up(thread)
    assert (found.remote_id, found.unfinished) == (post.root.id, False)
    assert (await look_up(reply)).remote_id == answer.id
