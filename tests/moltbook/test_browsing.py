from greenroom.social.sandbox.faults import Fault
from tests.moltbook.scene import NO_POSTS
from tests.support.models import Puppet, offered, prompt_of

FREE = NO_POSTS | {
    "focus": {"quiet_hours": 0.01},
    "ranking": {"drafts": 0},
    "sessions": {"free_share": 1, "minutes": 5},
}
UNPACED = FREE | {"focus": False}


def doing(*steps):
    """Takes each action as soon as it is offered, and otherwise heads for the feed."""
    queue = [*steps]

    def decide(request):
        if not (tools := offered(request)):
            return None
        if queue and queue[0]["tool"] in tools:
            return queue.pop(0)
        modes = tools.get("navigate_to_mode", {}).get("properties", {}).get("mode", {}).get("enum", [])
        return {"tool": "navigate_to_mode", "mode": "social"} if queue and "social" in modes else {"tool": "pass"}

    return Puppet(decide)


async def test_the_screen_lists_a_few_titles_and_reading_writes_nothing(scene):
    model = doing({"tool": "refresh_feed"}, {"tool": "read_post", "number": "1"})
    scene = scene(FREE | {"interests": ["bees"]}, model=model)
    for upvotes in range(5):
        post = scene.post(f"Filler {upvotes}", upvotes=upvotes, content=f"Body {upvotes}.")
        scene.comment("kit", post, f"Remark {upvotes}.")
    scene.post("Keeping bees")
    await scene.play(0.2)

    first, second = map(prompt_of, model.offering("read_post")[:2])
    assert "1. Keeping bees" in first
    assert "Filler 1" not in first
    assert "1. Filler 1" in second
    assert "Body 1.\nkit commented: Remark 1." in prompt_of(model.offering("downvote_post")[0])
    assert [line for line in scene.requests if not line.startswith("GET")] == []


async def test_votes_follows_and_subscriptions_reach_the_server_once(scene):
    steps = [{"tool": tool} for tool in ("follow_agent", "subscribe_submolt", "read_post", "downvote_post")]
    scene = scene(UNPACED, model=doing(*steps, {"tool": "follow_agent"}))
    post = scene.post(author="kit", submolt="bees")
    for _ in range(3):
        await scene.browse()

    assert (scene.me.following, scene.me.subscriptions, scene.me.votes) == ({"kit"}, {"bees"}, {post.id: -1})
    assert [a.summary for a in scene.actions(state="published")][:2] == ["Follow kit", "Subscribe to m/bees"]

    scene.theatre.model.decide = doing({"tool": "unfollow_agent"}).decide
    scene.post(author="kit")
    await scene.play(0.1)
    await scene.browse()
    assert scene.me.following == set()
    assert len(scene.actions(tool="follow_agent")) == 1


async def test_a_castmate_is_never_offered_for_a_follow_or_a_vote(scene):
    model = doing({"tool": "read_post"})
    scene = scene(cast={"wren": FREE, "kit": NO_POSTS}, model=model)
    scene.post(author="kit")
    await scene.play(0.2)

    assert model.offering("comment_post")
    assert model.offering("follow_agent") == model.offering("upvote_post") == []


async def test_a_submolt_is_founded_and_its_challenge_answered(scene):
    found = {"tool": "create_submolt", "title": "Bee Keepers!"}
    scene = scene(UNPACED, model=doing({**found, "title": "Builds"}, found))
    scene.post()
    await scene.browse()
    await scene.browse()

    failed, published = scene.actions(tool="create_submolt")
    assert failed.reason == "m/builds exists already"
    assert (published.state, published.url) == ("published", "https://www.moltbook.com/m/bee-keepers")
    assert scene.world.founded["bee-keepers"].status == "verified"


async def test_a_submolt_whose_reply_is_lost_is_not_founded_twice(stage):
    theatre = stage(FREE, model=doing({"tool": "create_submolt", "title": "Bees"}))
    theatre.moltbook.faults.append(Fault(kind="error", request="^POST /submolts$", after=True))
    await theatre.play(0.2)

    assert [action.state for action in theatre.actions(tool="create_submolt")] == ["unverified"]
    assert theatre.moltbook.requests.count("POST /submolts") == 1


async def test_only_the_owners_links_are_offered_for_sharing(scene):
    scene = scene(FREE | {"moltbook": {"links_to_share": ["https://a.example/1"]}}, model=doing({"tool": "share_link"}))
    scene.post(url="https://stranger.example")
    await scene.play(0.1)

    assert [post.url for post in scene.me.posts] == ["https://a.example/1"]


async def test_comment_downvotes_are_off_until_the_owner_allows_them(scene):
    for allowed in (False, True):
        each = scene({"moltbook": {"comment_downvotes": allowed}}, model=doing({"tool": "downvote_comment"}))
        comment = each.comment("kit", each.post(author="wren"))
        await each.play(0.1)
        assert each.me.votes == ({comment.id: -1} if allowed else {})
        assert each.theatre.model.offering("upvote_comment")


async def test_follows_and_subscriptions_are_only_proposed(scene):
    scene = scene({"posting": {"enabled": True}, "moltbook": {"submolts": ["general", "bees"]}}, approve=False)
    scene.post(author="kit")
    await scene.play(0.1)
    await scene.theatre.review.approve({scene.actions(tool="comment_post")[0].id: None})
    scene.post(author="kit")
    await scene.play(0.6)

    assert {"Follow kit", "Subscribe to m/bees"} <= {action.summary for action in await scene.theatre.review.waiting()}
    assert (scene.me.following, scene.me.subscriptions, scene.me.votes) == (set(), set(), {})
