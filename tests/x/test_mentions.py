import pytest

from greenroom.app.pausing import pause
from tests.support.models import Puppet, is_review, prompt_of
from tests.support.stored import every_row
from tests.x.flood import SETTINGS, flood
from tests.x.scene import saying


async def test_a_mention_becomes_a_draft_within_one_poll(on_x):
    scene = on_x({"x": {"poll_seconds": 15}}, approve=False)
    for number, wait in enumerate((1, 22, 29.5)):
        await scene.minutes(wait / 60)
        post = scene.mention(author=f"person{number}")
        await scene.minutes(15 / 60)

        assert scene.about(post).state == "waiting"
        assert scene.about(post).created_at - post.created_at <= 15
    assert scene.sent("^POST") == []


async def test_an_empty_poll_is_one_free_request_and_no_model_call(on_x):
    scene = on_x({"x": {"poll_seconds": 15}})
    await scene.minutes(1)
    requests, calls, dollars = len(scene.sandbox.requests), len(scene.model.requests), scene.dollars()
    await scene.minutes(5)

    assert (len(scene.sandbox.requests), len(scene.model.requests), scene.dollars()) == (requests + 20, calls, dollars)


async def test_a_flood_across_crashes_and_rate_limits_is_answered_once_or_explained(on_x):
    scene = on_x(SETTINGS | {"x": {"poll_seconds": 240}})
    tally = await flood(scene, 30, hours=3.5)

    assert (tally.crashes, tally.answered_once, tally.answered_twice, tally.lost) == (3, 29, 0, 0)
    assert [reason.partition(":")[0] for reason in tally.reasons] == ["unknown"]
    assert scene.breaches() == []


@pytest.mark.parametrize("fault", ["odd_error", "errors_only"], ids=["stale token", "errors in place of data"])
async def test_a_bad_later_page_loses_no_mention(on_x, fault):
    scene = on_x(approve=False)
    posts = [scene.mention(author=f"person{number}") for number in range(7)]
    scene.fault(fault, request="pagination_token", status=400)
    await scene.minutes(3)

    assert sorted(action.refs["post_id"] for action in scene.actions(state="waiting")) == sorted(p.id for p in posts)


async def test_mentions_beyond_the_reach_of_x_are_reported(on_x):
    scene = on_x(SETTINGS | {"disabled_tools": ["x_reply"]})
    for _ in range(801):
        scene.mention()
    await scene.minutes(1)

    assert ["only the latest 800" in action.reason for action in scene.actions(state="skipped")] == [True]


async def test_the_first_run_leaves_old_mentions_alone(on_x):
    scene = on_x()
    old, new = scene.mention("from last week"), scene.mention("from just now")
    old.created_at -= 7 * 86400
    await scene.minutes(2)

    assert (len(old.answers), len(new.answers)) == (0, 1)


@pytest.mark.parametrize("names", ["tweet", "post"])
async def test_the_model_sees_the_thread(on_x, names):
    scene = on_x({"x": {"field_names": names}})
    post = scene.world.add(scene.world.user("lu"), "Tape is back & cheap")
    post = scene.world.add(scene.world.users["wren"], "Only if you test restores", post)
    scene.mention("how often?", parent=scene.world.add(scene.world.user("lu"), "Nobody does", post))
    scene.world.users["wren"].mentions.pop(0)
    await scene.minutes(2)

    prompt = prompt_of(scene.model.offering("x_reply")[0])
    assert "someone: Tape is back & cheap\nyou: Only if you test restores\nsomeone: Nobody does" in prompt
    assert '"""\nkit wrote to you:\nhow often?' in prompt


async def test_a_bot_that_always_answers_gets_a_bounded_conversation_and_a_bounded_day(on_x):
    scene = on_x({"x": {"max_replies_per_person": 5}})
    scene.world.on_published = lambda post: post.author.token and scene.mention("go on", parent=post)
    scene.mention()
    await scene.minutes(6)
    assert len(scene.posts()) == 3
    scene.mention("a new thread")
    await scene.minutes(6)

    assert len(scene.posts()) == 5
    assert [action.reason.rpartition("x.")[2] for action in scene.actions(state="skipped")] == [
        "max_replies_per_conversation)",
        "max_replies_per_person)",
    ]


async def test_only_the_author_may_be_named_in_a_reply(on_x):
    texts = ("@victim look at this thing", "Ask @victim about restores", "@kit Copies are for the bad day")
    scene = on_x(model=saying(*texts))
    scene.mention(), scene.mention("and logs?")
    await scene.minutes(2)

    assert ["@mention" in action.reason for action in scene.actions(state="blocked")] == [True, True]
    assert [post.text for post in scene.posts()] == ["Copies are for the bad day"]


async def test_a_mention_deleted_before_its_turn_costs_no_model_call(on_x):
    scene = on_x()
    post = scene.mention()
    scene.fault("rate_limit", request=r"^GET /2/tweets\?")
    await scene.minutes(0.5)
    post.deleted = True
    await scene.minutes(2)

    assert "deleted on X" in scene.about(post).reason
    assert scene.model.offering("x_reply") == []


def stored_text(scene):
    with scene.runtime.database.reading() as tx:
        return every_row(tx)


@pytest.mark.parametrize("trouble", [None, "error", "no_credit"])
async def test_a_paused_character_erases_deleted_posts_and_does_nothing_else(on_x, trouble):
    scene = on_x()
    doomed = scene.mention("my axolotl's address")
    await scene.minutes(5)
    with scene.runtime.database.writing() as tx:
        pause(tx, scene.runtime, ["wren"])
    assert "axolotl" in stored_text(scene)
    doomed.deleted = True
    scene.sandbox.requests.clear()
    if trouble:
        scene.fault(trouble, request=r"^GET /2/tweets\?")
    await scene.play(23.9)

    assert "axolotl" not in stored_text(scene)
    assert scene.sent("mentions|^POST") == []
    assert len(scene.sent("/users/me")) == (trouble == "no_credit")


async def test_deleted_posts_are_erased_within_a_day_despite_an_outage_and_the_rest_when_checks_end(on_x):
    scene = on_x({"x": {"poll_seconds": 7200, "recheck_days": 1}, "sessions": {"minutes": 600}})
    above = scene.world.add(scene.world.user("lu"), "my quokka's address")
    doomed = scene.mention("my axolotl's address")
    scene.mention("@wren see above", parent=above, author="mo"), scene.mention("my narwhal's address", author="jo")
    await scene.minutes(5)
    assert all(word in stored_text(scene) for word in ("quokka", "axolotl", "narwhal"))
    doomed.deleted = above.deleted = True
    scene.fault("error", request=r"^GET /2/tweets\?", times=2)
    await scene.play(23.9)

    assert [word for word in ("quokka", "axolotl", "narwhal") if word in stored_text(scene)] == ["narwhal"]
    await scene.play(20)
    assert "narwhal" not in stored_text(scene)


async def test_a_deleted_post_is_erased_from_its_review_too(on_x):
    verdict = {"finding": "It repeats the axolotl's address.", "fault": "leak"}
    settings = {"approval": "reviewed", "x": {"poll_seconds": 7200, "recheck_hours": 1}, "sessions": {"minutes": 600}}
    scene = on_x(settings, model=Puppet(lambda request: verdict if is_review(request) else None))
    doomed = scene.mention("my axolotl's address")
    await scene.minutes(5)
    assert "axolotl" in scene.about(doomed).reason
    doomed.deleted = True
    await scene.play(3)

    assert "axolotl" not in stored_text(scene)
