import pytest

from tests.support.models import prompt_of
from tests.x.scene import saying

PARTS = (
    "Nobody wants a backup & nobody ever did, since what they want is the restore, which is another thing entirely "
    "and is only discovered to be missing on the worst afternoon of the year.",
    "So I rehearse mine weekly, into an empty folder, with a stopwatch running and the notes shut, because a "
    "procedure that needs its author standing by is a kind of hostage.",
    "Last time it took eleven minutes and one file came back stale, which taught me more about my own storage than "
    "a year of green ticks on any dashboard had managed to.",
)
THREAD = " ".join(PARTS)


def is_chain(posts):
    return [post.parent for post in posts] == [None, *posts[:-1]]


async def test_a_day_among_the_residents_breaks_no_rule(stage):
    theatre = stage({"x": {"thread_probability": 0.5, "poll_seconds": 900}})
    await theatre.play(16)

    published, world = theatre.actions(state="published"), theatre.sandboxes["x"].world
    assert {action.tool for action in published} == {"x_post", "x_reply"}
    on_x = {post.id for post in world.users["wren"].posts}
    assert {post_id for action in published for post_id in action.progress["sent"]} == on_x
    assert theatre.breaches() == []


async def test_a_long_text_goes_out_as_a_thread_that_the_owner_saw(on_x):
    scene = on_x(model=saying(THREAD))
    scene.task()
    await scene.minutes(1)

    (action,) = scene.actions(state="published")
    assert tuple(post.text for post in scene.posts()) == PARTS and is_chain(scene.posts())
    assert f"2/3 {PARTS[1]}" in action.summary
    assert action.remote_id == scene.posts()[0].id


async def test_the_post_slot_asks_for_the_typical_length_or_for_a_thread(on_x):
    short = {"posting": {}, "x": {"typical_post_length": 90, "thread_probability": 0}}
    scene = on_x(cast={"wren": short, "moss": {"posting": {}, "x": {"thread_probability": 1, "max_thread_length": 2}}})
    await scene.minutes(2)

    assert (len(scene.posts("wren")), len(scene.posts("moss"))) == (1, 2)
    assert any("under 15 words" in prompt_of(request) for request in scene.model.offering("x_post"))


async def test_a_task_may_ask_for_a_thread_up_to_the_longest_allowed(on_x):
    scene = on_x({"x": {"max_thread_length": 2}}, model=saying("Copy it twice. Restore it once. Then sleep well."))
    scene.task(refs={"thread_length": "5"})
    await scene.minutes(1)

    assert len(scene.posts()) == 2 and is_chain(scene.posts())


@pytest.mark.parametrize(
    ("text", "posts", "on_card"),
    [
        ("Copy it twice. Restore it once.", 2, {"parts": 2}),
        ("Copy it twice and restore it once.", 1, {}),
        ("Restore it once. Restore it once.", 1, {}),
    ],
)
async def test_a_text_that_cannot_fill_its_thread_goes_out_as_its_card_says(on_x, text, posts, on_card):
    scene = on_x(model=saying(text))
    scene.task(refs={"thread_length": "3"})
    await scene.minutes(1)

    assert len(scene.posts()) == posts
    assert scene.actions(state="published")[0].arguments == {"content": text, **on_card}


async def test_the_owners_edit_is_what_is_shown_and_sent(on_x):
    scene = on_x(model=saying(THREAD), approve=False)
    scene.task()
    await scene.minutes(1)
    with scene.runtime.database.writing() as tx:
        edited = scene.runtime.approvals.edit(tx, scene.actions()[0].id, {"content": f"{PARTS[2]} {PARTS[0]}"})
        scene.runtime.approvals.approve(tx, edited.id)
    await scene.minutes(1)

    assert edited.summary == f"A thread of 2 posts:\n1/2 {PARTS[2]}\n2/2 {PARTS[0]}"
    assert [post.text for post in scene.posts()] == [PARTS[2], PARTS[0]]


async def test_a_thread_that_is_edited_down_to_a_sentence_is_one_post(on_x):
    scene = on_x(model=saying("Copy it twice. Restore it once."), approve=False)
    scene.task(refs={"thread_length": "2"})
    await scene.minutes(1)
    with scene.runtime.database.writing() as tx:
        edited = scene.runtime.approvals.edit(tx, scene.actions()[0].id, {"content": "Copy it twice, then rest."})
        scene.runtime.approvals.approve(tx, edited.id)
    await scene.minutes(1)

    assert edited.summary == "" and [post.text for post in scene.posts()] == ["Copy it twice, then rest."]


@pytest.mark.parametrize("part", [0, 1, 2])
async def test_a_thread_resumes_after_a_crash_in_any_part(on_x, part):
    scene = on_x({"x": {"poll_seconds": 3600}}, model=saying(THREAD))
    scene.task()
    scene.crash(skip=part, after=True)

    assert await scene.through_crashes(70) == 1
    assert tuple(post.text for post in scene.posts()) == PARTS and is_chain(scene.posts())
    assert (scene.actions()[0].state, scene.breaches()) == ("published", [])


@pytest.mark.parametrize("landed", [True, False])
async def test_resending_an_unknown_part_finishes_the_thread_without_a_repeat(on_x, landed):
    scene = on_x(model=saying(THREAD))
    scene.task()
    scene.fault("error", skip=1, after=landed)
    scene.fault("error", request="^GET /2/users/.*/tweets", times=999)
    await scene.minutes(62)
    scene.sandbox.faults.clear()
    (action,) = scene.actions(state="unknown")
    with scene.runtime.database.writing() as tx:
        scene.runtime.approvals.resend(tx, action.id)
    await scene.minutes(1)

    assert tuple(post.text for post in scene.posts()) == PARTS and is_chain(scene.posts())
    assert scene.actions()[0].state == "published"


async def test_a_thread_that_is_refused_part_way_says_how_much_is_live(on_x):
    scene = on_x(model=saying(THREAD))
    scene.task()
    scene.fault("duplicate", skip=1)
    await scene.minutes(1)

    assert "only 1 of its 3 posts" in scene.actions(state="published")[0].reason


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("Somebody should tell @kit about restores", "@mention"),
        ("Holding $SOL beside $BTC is no backup", "cashtag"),
        ("".join(chr(0x4E00 + number) for number in range(141)), "too long"),
    ],
    ids=["mention", "cashtags", "weight"],
)
async def test_the_gate_refuses_what_x_would(on_x, text, objection):
    scene = on_x({"x": {"max_thread_length": 1}}, model=saying(text))
    scene.task()
    await scene.minutes(1)

    assert objection in scene.actions(state="blocked")[0].reason
    assert scene.breaches() == []


@pytest.mark.parametrize(
    ("chance", "links", "linked"), [(1, ["example.org"], True), (0, ["example.org"], False), (1, [], False)]
)
async def test_a_link_needs_both_the_draw_and_the_allowlist_and_costs_more(on_x, chance, links, linked):
    scene = on_x({"links": links, "x": {"link_probability": chance}})
    scene.task(url="https://example.org/News")
    scene.fault("garbage", after=True)
    await scene.minutes(2)

    assert scene.posts()[0].text.endswith(" https://example.org/News") is linked
    assert scene.actions()[0].state == "published"
    assert scene.dollars() == pytest.approx((0.20 if linked else 0.015) + 0.01 + 0.005)


async def test_reception_is_measured_in_one_request(on_x):
    scene = on_x()
    scene.task(), scene.task()
    await scene.minutes(1)
    scene.posts()[0].likers.add(scene.world.user("kit"))
    scene.mention(parent=scene.posts()[1])
    published = scene.actions(state="published")
    measured = await scene.runtime.cast["wren"].channels["x"].connection.measure(published)

    assert [(measured[action.id].votes, measured[action.id].replies) for action in published] == [(1, 0), (0, 1)]
    assert len(scene.sent(r"^GET /2/tweets\?")) == 1
