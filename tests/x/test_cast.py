import pytest

from greenroom.networks.x.credentials import KEYS
from tests.support.models import offered

SHARED = {".env": "".join(f"{key}=shared-{number}-value\n" for number, key in enumerate(KEYS))}
TALKATIVE = {"x": {"may_mention_castmates": True, "reply_probability": 1}}
BOOSTER = {"may_quote": True, "may_like": True, "quote_probability": 1, "like_probability": 1}


async def test_on_a_shared_account_each_mention_is_answered_once_by_whom_it_concerns(on_x):
    scene = on_x(cast={"moss": {"interests": ["lichen"]}, "wren": {"name": "Jenny Wren"}}, files=SHARED)
    scene.task("wren")
    await scene.minutes(0.5)
    concerns = {
        scene.mention("is that true of lichen?", parent=scene.posts("moss")[0]): "wren",
        scene.mention("does Jenny Wren like lichen?", to="moss"): "wren",
        scene.mention("how old is this lichen?", to="moss"): "moss",
        scene.mention("are backups worth it?", to="moss"): "wren",
    }
    anyone = scene.mention("good morning", to="moss")
    await scene.minutes(4.6)

    assert {post: scene.about(post).character for post in concerns} == concerns
    assert [len(post.answers) for post in (*concerns, anyone)] == [1] * 5
    assert len(scene.sent("mentions.*start_time")) == 2
    assert scene.breaches() == []


async def test_characters_on_one_account_share_its_limits(on_x):
    limited = {"x": {"posts_per_day": 1}}
    scene = on_x(cast={"moss": limited, "wren": limited}, files=SHARED)
    scene.task("wren"), scene.task("moss")
    await scene.minutes(5)

    assert len(scene.posts("moss")) == 1


async def test_one_characters_spent_budget_does_not_deafen_a_shared_account(on_x):
    scene = on_x(cast={"moss": {"budget": {"dollars": 0}}, "wren": {}}, files=SHARED)
    post = scene.mention("is wren there?", to="moss")
    await scene.minutes(2)

    assert len(post.answers) == 1


async def test_castmates_talk_in_public_to_a_bounded_depth(on_x):
    scene = on_x(cast={"wren": TALKATIVE, "moss": TALKATIVE})
    scene.task(refs={"mention": "moss"})
    await scene.minutes(12)

    assert scene.posts()[0].text.startswith("@moss ")
    assert (len(scene.posts("wren")), len(scene.posts("moss")), scene.breaches()) == (4, 3, [])


async def test_without_the_owners_leave_no_castmate_is_mentioned(on_x):
    scene = on_x(cast={"wren": {}, "moss": TALKATIVE})
    scene.task(refs={"mention": "moss"})
    await scene.minutes(2)

    assert "@" not in scene.posts()[0].text


async def test_a_reply_probability_of_zero_silences_castmates_but_not_strangers(on_x):
    scene = on_x(cast={"wren": TALKATIVE, "moss": {"x": {"reply_probability": 0}}})
    scene.task(refs={"mention": "moss"})
    stranger = scene.mention(to="moss")
    await scene.minutes(3)

    assert [post.parent for post in scene.posts("moss")] == [stranger]
    assert "reply_probability" in scene.about(scene.posts()[0]).reason


async def test_castmates_who_are_named_together_do_not_answer_each_others_answers(on_x):
    scene = on_x(cast={"wren": TALKATIVE, "moss": TALKATIVE})
    post = scene.mention("@moss which of you is right?")
    await scene.minutes(4)

    assert [each.parent for each in (*scene.posts("wren"), *scene.posts("moss"))] == [post, post]


async def test_strangers_may_be_quoted_and_liked_but_castmates_never(on_x):
    scene = on_x(cast={"wren": TALKATIVE, "moss": {"x": TALKATIVE["x"] | BOOSTER}})
    scene.task(refs={"mention": "moss"})
    stranger = scene.mention(to="moss")
    await scene.minutes(4)

    assert [post.quoted for post in scene.posts("moss") if post.quoted] == [stranger]
    assert [post for post in scene.world.posts.values() if post.likers] == [stranger]
    assert scene.posts()[0].answers and scene.breaches() == []


@pytest.mark.parametrize(
    ("settings", "notices"),
    [
        ({"quote_probability": 1, "like_probability": 1}, 2),
        (BOOSTER | {"quote_probability": 0, "like_probability": 0}, 0),
    ],
)
async def test_quotes_and_likes_need_both_leave_and_a_chance(on_x, settings, notices):
    scene = on_x({"x": settings})
    post = scene.mention()
    await scene.minutes(2)

    assert [*offered(scene.model.offering("x_reply")[0])] == ["x_reply", "pass"]
    assert not post.likers
    told = scene.runtime.cast["wren"].channels["x"].connection.notices
    assert "Automated label" in told[0] and sum("has no effect" in notice for notice in told) == notices
