async def test_a_day_publishes_comments_replies_and_posts_without_a_breach(stage):
    theatre = stage()
    await theatre.play(24)

    published = theatre.actions(state="published")
    assert {"comment_post", "reply_to_comment", "create_post"} <= {action.tool for action in published}
    agent = theatre.moltbook.world.agents["wren"]
    on_server = {item.id: item.content for item in (*agent.posts, *agent.comments) if item.status == "verified"}
    texts = [action for action in published if action.content and action.tool != "create_submolt"]
    assert {action.remote_id: action.content for action in texts} == on_server
    assert theatre.breaches() == []


async def test_on_default_settings_nothing_is_written_without_approval(stage):
    theatre = stage(approve=False)
    await theatre.play(30)

    assert theatre.actions(state="waiting")
    assert [line for line in theatre.moltbook.requests if not line.startswith("GET")] == []
