"""One character on Mastodon and on X."""

from greenroom.models.budget import spent
from tests.support.models import Puppet, offered, prompt_of
from tests.x.scene import Scene

BOTH = {"mastodon": {"poll_seconds": 60}, "x": {"poll_seconds": 60}, "posting": {"enabled": False}, "prompting": "open"}
FIRST = "A backup that nobody has restored is only a rumour about the past."
SECOND = "Tapes outlive their drives, which is why archives hoard old machines."


def scenes(theatre):
    return Scene(theatre, "mastodon"), Scene(theatre, "x")


async def test_it_is_told_each_networks_form_and_pastes_nothing_across(stage):
    texts = iter([FIRST, FIRST.replace("only", "just") + " #backups", SECOND])
    theatre = stage(BOTH, model=Puppet(lambda request: {"content": next(texts)} if offered(request) else None))
    mastodon, x = scenes(theatre)
    for tool in ("x_post", "mastodon_post"):
        x.task(tools=(tool,))
        await x.minutes(2)

    assert ([post.text for post in x.posts()], [post.text for post in mastodon.posts()]) == ([FIRST], [SECOND])
    assert "You are on X. A post holds 280" in prompt_of(theatre.model.offering("x_post")[0])
    asked = prompt_of(theatre.model.offering("mastodon_post")[0])
    assert "You are on Mastodon. A post holds 500" in asked and FIRST[:40] in asked


async def test_what_it_heard_in_public_on_one_it_recalls_on_the_other(stage):
    theatre = stage(BOTH)
    mastodon, x = scenes(theatre)
    mastodon.mention("our lighthouse archive lost its tapes to mould", "lu")
    mastodon.mention("my lighthouse archive lost its tapes to a thief", "night_shift")  # who writes in private
    await x.minutes(2)
    x.mention("how does a lighthouse archive lose its tapes?")
    await x.minutes(2)

    asked = prompt_of(theatre.model.offering("x_reply")[0])
    assert "mould" in asked and "thief" not in asked and len(mastodon.posts()) == 2


async def test_one_budget_pays_for_both(stage):
    theatre = stage({**BOTH, "budget": {"tokens": 6000}, "x": {"poll_seconds": 60, "max_replies_per_person": 99}})
    mastodon, x = scenes(theatre)
    for number in range(15):
        mastodon.mention(author=f"reader{number}")
    await x.minutes(5)
    x.mention()
    await x.minutes(5)

    with theatre.runtime.database.reading() as tx:
        assert spent(tx, "wren", theatre.clock.now()).tokens <= 6000
    assert 0 < len(mastodon.posts()) < 15 and x.posts() == []
