from dataclasses import replace

import pytest


@pytest.mark.parametrize(("kind", "reason"), [("duplicate", "as a duplicate"), ("reply_rule", "mentions or quotes")])
async def test_a_403_drops_that_reply_and_no_other(on_x, kind, reason):
    scene = on_x()
    first, second = scene.mention(), scene.mention(author="lu")
    scene.fault(kind)
    await scene.minutes(3)

    assert scene.about(first).state == "failed" and reason in scene.about(first).reason
    assert scene.about(second).state == "published"
    assert len(scene.sent("^POST")) == 2


async def test_a_used_up_allowance_is_respected_before_any_429(on_x):
    scene = on_x()
    await scene.minutes(0.5)
    scene.world.users["wren"].windows["GET /2/users/:id/mentions"].left = 1
    await scene.minutes(10)

    assert (len(scene.sent("mentions")), scene.breaches()) == (2, [])


@pytest.mark.parametrize(("kind", "words", "minutes"), [("no_credit", "credits", 15), ("usage_cap", "usage cap", 60)])
async def test_an_app_that_cannot_pay_stops_all_its_accounts_and_then_goes_on(on_x, kind, words, minutes):
    slow = {"x": {"poll_seconds": 240}}
    scene = on_x(cast={"wren": slow, "moss": slow})
    post = scene.mention()
    scene.fault(kind)
    await scene.minutes(1)
    requests = len(scene.sandbox.requests)
    await scene.minutes(minutes - 2)

    assert len(scene.sandbox.requests) == requests
    assert sum(words in problem for problem in scene.told("problem")) == 2
    await scene.minutes(3)
    assert len(post.answers) == 1


async def test_refused_secrets_are_explained(on_x):
    scene = on_x()
    scene.fault("unauthorized", request="", times=9)
    await scene.minutes(5)

    assert "four TWITTER_ secrets" in scene.told("problem")[0]


async def test_charges_are_counted_once_and_a_failed_write_is_free(on_x):
    scene = on_x()
    scene.mention()
    scene.fault("rate_limit")
    await scene.minutes(3)

    own_user, author, mention, reply = 0.01, 0.01, 0.005, 0.01
    assert scene.dollars() == pytest.approx(own_user + author + mention + reply)


async def test_the_daily_cap_stops_reads_writes_and_the_model_until_midnight(on_x):
    scene = on_x({"budget": {"dollars": 0.1}, "x": {"poll_seconds": 3600}, "sessions": {"minutes": 600}})
    posts = [scene.mention(author=f"person{number}") for number in range(8)]
    await scene.play(3)

    assert scene.dollars() <= 0.1 + 1e-9
    assert len(scene.posts()) == 1
    assert any("budget.dollars" in problem for problem in scene.told("problem"))
    calls = len(scene.model.offering("x_reply"))
    await scene.play(3)
    assert len(scene.model.offering("x_reply")) == calls
    await scene.play(11)
    assert sum(len(post.answers) for post in posts) > 1


async def test_restarts_do_not_overdraw_the_budget_again_and_a_raised_cap_ends_the_wait(on_x):
    scene = on_x({"budget": {"dollars": 0.02}})
    for number in range(3):
        scene.mention(author=f"person{number}")
        await scene.minutes(20)
        scene.restart()
    assert scene.dollars() == pytest.approx(0.01 + 0.015)

    (wren,) = scene.theatre.cast
    budget = wren.settings.budget.model_copy(update={"dollars": 1})
    scene.theatre.cast = [replace(wren, settings=wren.settings.model_copy(update={"budget": budget}))]
    scene.restart()
    await scene.minutes(30)
    assert len(scene.posts()) == 3
