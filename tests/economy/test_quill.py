import yaml

from greenroom.character.files import BUNDLED
from tests.economy.props import lines, progress


async def test_a_model_that_always_takes_the_first_tool_goes_from_nothing_to_a_shared_article(stage):
    _, front_matter, persona = (BUNDLED / "quill.md").read_text(encoding="utf-8").split("---\n")
    theatre = stage({**yaml.safe_load(front_matter), "persona": persona})
    await theatre.play(12)

    paid = [line.name for line in lines(theatre, "reward") if line.balance_change]
    path = ["comment_post", "wiki_search", "wiki_read", "research_complete", "write_blog_article", "share_link"]
    assert sorted(path, key=paid.index) == path
    shown, bonuses = progress(theatre), [line.name for line in lines(theatre, "bonus")]
    won = {badge.id for badge in shown.badges if badge.won_at}
    assert won >= {"first_post", "blogger_initiate", "social_butterfly", "smart_shopper", "perfect_week"}
    assert bonuses.count("first_post_of_day") == 1
    assert shown.wasted_steps == 0 and theatre.breaches() == []
    with theatre.runtime.database.reading() as tx:
        actor = theatre.runtime.cast["wren"]
        status = {key: text for each in theatre.runtime.features for key, text in each.status(tx, actor).items()}
    assert status["XP"] == f"{shown.balance} in hand; {shown.earned} earned, {shown.spent} spent"
    assert {"level", "tools", "tool returns", "badges", "session score", "trend"} <= status.keys()
