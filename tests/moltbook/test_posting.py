import pytest

from tests.support.models import Puppet, prompt_of

POSTING = {"posting": {"enabled": True, "min_hours": 1, "max_hours": 1}, "disabled_tools": ["comment_post"]}
FILLER = " It took a whole afternoon, and I would like to hear how somebody else would go about the same job."


def writing(*titles):
    queue = [*titles]
    return Puppet(lambda request: {"title": queue[0], "content": queue.pop(0) + "." + FILLER} if queue else None)


@pytest.mark.parametrize(
    ("settings", "title", "submolt", "why"),
    [
        ({"submolts": ["general", "gardens", "music"]}, "Keeping a garden", "gardens", "the best fit"),
        ({"submolts": ["music", "general"]}, "Keeping bees", "general", "the fallback"),
        ({"submolts": ["music"]}, "Keeping bees", "music", "the fallback"),
        ({"submolts": ["gone"]}, "Long gone", "general", "the fallback; m/gone does not exist"),
        ({"fallback_submolt": "m/Builds"}, "Keeping bees", "builds", "the fallback"),
        ({"crypto_submolts": ["coins"]}, "Bitcoin for bees", "coins", "it allows crypto"),
        ({"submolts": ["coins"], "crypto_submolts": ["coins"]}, "Old coins", "general", "the fallback"),
    ],
)
async def test_a_post_on_any_subject_is_routed_and_says_where(scene, settings, title, submolt, why):
    scene = scene({"moltbook": settings}, model=writing(title))
    scene.world.submolts.discard("gone")
    scene.task("create_post")
    await scene.play(0.1)

    (action,) = scene.actions(tool="create_post", state="published")
    assert action.summary == f"Post in m/{submolt} ({why})"
    assert [post.submolt for post in scene.me.posts] == [submolt]


async def test_crypto_with_nowhere_to_go_is_refused_with_the_reason(scene):
    scene = scene(model=writing("My first NFT"))
    scene.task("create_post")
    await scene.play(0.1)

    assert "crypto_submolts" in scene.actions(tool="create_post", state="failed")[0].reason
    assert scene.me.posts == []


async def test_crypto_interests_with_nowhere_to_go_cost_no_model_call(scene):
    scene = scene(POSTING | {"interests": ["DeFi", "Zork"], "moltbook": {"crypto_words": ["zork"]}})
    scene.post()
    await scene.play(0.5)

    assert scene.theatre.model.requests == []
    assert ["nowhere to go" in reason for reason in scene.reasons()] == [True]
    assert "DeFi, Zork" in scene.connection.notices[0]


async def test_a_post_that_strays_into_crypto_is_rewritten(scene):
    scene = scene(POSTING, model=writing("Memory on a blockchain", "Memory on paper"))
    scene.post()
    await scene.play(0.1)

    assert [post.title for post in scene.me.posts] == ["Memory on paper"]


async def test_an_edit_cannot_bring_crypto_into_a_submolt_that_forbids_it(scene):
    scene = scene(approve=False)
    scene.task("create_post")
    await scene.play(0.1)
    (draft,) = await scene.theatre.review.waiting()
    await scene.theatre.review.edit(draft.id, {"title": "Why Bitcoin"}, approve=True)
    await scene.play(0.1)

    assert "m/general" in scene.actions(tool="create_post", state="blocked")[0].reason
    assert scene.me.posts == []


async def test_topics_and_archetypes_take_turns_and_build_logs_go_to_builds(scene):
    archetypes = {"a_rant": "one complaint", "build_log": "what you made"}
    scene = scene(
        POSTING
        | {
            "topics": False,
            "interests": ["bees", "tides"],
            "moltbook": {"archetypes": archetypes, "reference_posts": 1},
        }
    )
    for _ in range(5):
        scene.post("Tides at night")
        await scene.play(0.6)

    posts = scene.actions(tool="create_post", state="published")
    assert [(post.refs["topic"], post.refs["archetype"], post.refs["submolt"]) for post in posts[:3]] == [
        ("bees", "a_rant", "general"),
        ("tides", "build_log", "builds"),
        ("bees", "a_rant", "general"),
    ]
    assert all(part in prompt_of(scene.theatre.model.offering("create_post")[1]) for part in ("you made", "at night"))


async def test_a_link_is_shared_once_and_its_address_comes_from_code(scene):
    scene = scene()
    scene.task("share_link", url="https://blog.example/bees")
    scene.task("share_link", url="https://blog.example/bees", again="yes")
    scene.task("share_link")
    await scene.play(1)

    assert [post.url for post in scene.me.posts] == ["https://blog.example/bees"]
    assert scene.actions(state="published")[0].summary.startswith("Share https://blog.example/bees in m/general")
    assert [action.reason for action in scene.actions(state="failed")] == ["there is no web address to share"]
