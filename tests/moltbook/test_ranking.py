import pytest

from greenroom.core.keywords import Keywords
from greenroom.core.observation import Kind, Observation, ScoreCard
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.loop.ranking.shortlist import Past, shortlist
from greenroom.models.embeddings import MiniLM
from greenroom.rehearsal.rehearsal import START
from greenroom.store.values import save_value
from tests.support.models import Puppet


def find(title, minutes=60, sources=(), signals=None, **fields):
    fields["card"] = ScoreCard(sources=sources, signals=signals or {})
    return Observation(key=title, kind=Kind.FIND, tools=(), title=title, created_at=START - 60 * minutes, **fields)


async def ranked(theatre, *finds):
    return await shortlist(theatre.runtime, theatre.runtime.cast["wren"], finds)


async def test_the_terms_follow_the_documented_formula(stage):
    signals = {"upvotes": 29, "comments": 0, "subscribers": 49_999, "idle_hours": 24}
    (only,) = await ranked(stage({"interests": ["bees"]}), find("Bees", 180, sources=("top", "new"), signals=signals))

    expected = {
        "fit": 2 * 0.5,
        "source": 0.22 * 0.86,
        "recency": 0.1,
        "engagement": 0.22 * 0.55,
        "community": 0.14 * 0.8,
    }
    assert only.card.parts == pytest.approx(expected, abs=0.001)


async def test_fit_beats_fame_and_bait_and_repeats_sink(stage):
    famous = find("Gossip", sources=("hot",), signals={"upvotes": 900, "comments": 300})
    topic = "honey frames winter cluster"
    finds = [famous, find("Bees 1", text=topic), find("Bees 2", text=topic), find("Bees 3", text="Claim your airdrop")]
    first, second, *rest = await ranked(stage({"interests": ["bee"]}), *finds)

    assert (first.title, second.title, second.card.parts["novelty"]) == ("Bees 1", "Bees 2", -0.12)
    assert {each.title: each.card.parts.get("risk") for each in rest} == {"Gossip": None, "Bees 3": -0.7}


async def test_a_young_thread_on_topic_takes_the_fast_lane(stage):
    older = find("Bees abound", 20, signals={"upvotes": 30})
    young, old, aside = await ranked(stage({"interests": ["bees"]}), older, find("Bees", 5), find("Cars", 5))

    assert (young.title, young.card.parts["fast lane"]) == ("Bees", 0.2)
    assert "early" not in old.card.parts
    assert "early" in aside.card.parts
    assert "fast lane" not in aside.card.parts


@pytest.mark.parametrize(
    ("settings", "titles"),
    [
        ({"interests": ["bees"], "ranking": {"virality": False}}, ["Bees"]),
        ({"interests": ["bees"], "ranking": {"min_fit": 0.3}}, ["Bees"]),
        ({"interests": ["bees"], "ranking": {"min_signal": 9}}, ["Bees"]),
        ({"interests": ["bees"], "ranking": {"drafts": 1}}, ["Bees"]),
        ({"interests": []}, ["Cars", "Bees"]),
        ({"interests": [], "ranking": {"virality": False, "min_fit": 0.5}}, ["Cars", "Bees"]),
        ({"ranking": False}, ["Cars", "Bees"]),
    ],
)
async def test_settings_bound_the_shortlist(stage, settings, titles):
    found = await ranked(stage(settings), find("Cars", signals={"upvotes": 50}), find("Bees"))
    assert [each.title for each in found] == titles


async def test_keywords_that_the_owner_has_accepted_count(stage):
    theatre = stage({"interests": ["bees"]})
    with theatre.runtime.database.writing() as tx:
        save_value(tx, "wren", "learned_keywords", ["wasps"])
    assert (await ranked(theatre, find("Cars", 30), find("Wasps")))[0].title == "Wasps"


async def test_the_shortlist_shrinks_when_nothing_comes_of_it(scene):
    model = Puppet(lambda request: {"tool": "pass"})
    scene = scene({"ranking": {"shortlist": 8, "shortlist_min": 2}}, model=model)
    for calls in (8, 10):
        for _ in range(12):
            scene.post()
        await scene.play(0.45)
        assert len(model.offering("comment_post")) == calls
    assert Past(went_out=[True] * 9).shortlist_size(RankingSettings()) == 30


@pytest.mark.parametrize(
    ("topic", "text", "points"),
    [
        ("memory", "Memories fade", 1),
        ("embeddings", "One embedding each", 1),
        ("seed", "Saving seeds", 1),
        ("speed", "Two speeds", 1),
        ("art", "Start smart", 0),
        ("记忆", "我的记忆很短", 1),
        ("red fox", "fox, red", 0.5),
    ],
)
def test_keywords_match_whole_words_in_any_form(topic, text, points):
    assert Keywords([topic]).points("", text) == points


async def test_meaning_finds_what_words_miss(stage):
    finds = find("Tuning a SQL query planner"), find("My sourdough loaf rose overnight in the oven")
    assert "sourdough" in (await ranked(stage({"interests": ["baking"]}, embedder=MiniLM()), *finds))[0].title
