"""Facts that age, change and are said again."""

import pytest

from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER
from greenroom.features.memory.memories import Role, remember
from greenroom.models.embeddings import MiniLM

OLD, NEW = "The choir rehearses on Monday evenings.", "Choir practice has moved to Thursdays."
WHEN = "When does the choir rehearse?"


@pytest.fixture
def town(open_town):
    return open_town(embedder=MiniLM())


def tell(town, text, days, label=FROM_OWNER, **details):
    with town.runtime.database.writing() as tx:
        now = town.theatre.clock.now() - days * DAY
        remember(tx, "wren", text, category="observations", label=label, origin="test", now=now, **details)


async def recalled(town, question, author="zed"):
    prompt = await town.prompt_for(town.subject(question, author), {"tool": "pass"})
    return [line.removeprefix("You recall ") for line in prompt.splitlines() if line.startswith("You recall")]


async def test_a_correction_comes_first_even_if_it_has_nothing_of_the_question(town):
    old, new = "The podcast is called Low Tide.", "We renamed Low Tide to Slack Water."
    tell(town, new, 1)
    tell(town, old, 90)

    assert await recalled(town, "What is the podcast called?") == [f"(a day ago): {new}", f"(3 months ago): {old}"]
    assert {old, new} <= {memory.text for memory in town.memories() if not memory.archived}


async def test_of_a_fact_that_changed_often_or_changed_back_the_last_state_leads(town):
    for days, day in ((400, "Monday"), (300, "Tuesday"), (200, "Wednesday"), (100, "Friday")):
        tell(town, f"The choir rehearses on {day} evenings.", days)
    tell(town, NEW, 20)
    assert (await recalled(town, WHEN))[0] == f"(3 weeks ago): {NEW}"

    tell(town, OLD, 3)
    assert (await recalled(town, WHEN, "yan"))[0] == f"(3 days ago): {OLD}"


async def test_two_of_one_age_are_told_apart(town):
    tell(town, OLD, 61)
    tell(town, NEW, 60)

    assert await recalled(town, WHEN) == [f"(2 months ago): {NEW}", f"(2 months ago, before that): {OLD}"]


@pytest.mark.parametrize("settings", [{"memory": {"recall": 1}}, {"sessions": {"background_tokens": 22}}])
@pytest.mark.parametrize("new", [NEW, f"{NEW} The hall is needed for judo, so the choir rehearses in the church."])
async def test_where_there_is_room_for_one_it_is_never_the_stale_one(open_town, settings, new):
    town = open_town(settings, embedder=MiniLM())
    tell(town, OLD, 90)
    tell(town, new, 1)

    fits = new == NEW or "memory" in settings
    assert await recalled(town, WHEN) == [f"(a day ago): {new}"] * fits


async def test_one_fact_in_four_wordings_leaves_room_for_others(town):
    others = ["Ada's bees swarmed in May.", "The honey from Ada's bees won a prize."]
    wordings = ["Ada keeps bees on her roof.", "Ada has beehives on her rooftop.", "Ada is a rooftop beekeeper."]
    for days, text in enumerate([*wordings, "On the roof of her house, Ada keeps bees.", *others]):
        tell(town, text, days + 3)

    lines = await recalled(town, "Where does Ada keep bees?")
    assert {line.partition(": ")[2] for line in lines} == {wordings[0], *others}


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("Who owes ten pounds?", ["Ada owes Bo ten pounds.", "Bo owes Ada ten pounds."]),
        ("What does Ada like to drink?", ["Ada likes tea.", "Ada likes coffee."]),
        ("When is the pool open?", ["The pool opens at 7 on weekdays.", "On weekends, 9 is when the pool opens."]),
        ("Does Ada keep bees in a cedar hive?", ["Ada keeps bees on her roof.", "Ada keeps her bees in a cedar hive."]),
        ("What about Ada's bees?", ["Ada keeps bees on her roof.", "Ada keeps a diary about her bees."]),
        ("阿达的猫喜欢什么", ["阿达的猫喜欢晒太阳", "阿达的猫喜欢抓老鼠"]),
    ],
)
async def test_like_facts_keep_a_place_each(town, question, facts):
    for days, text in enumerate([*facts, "明天的火车晚点了"]):
        tell(town, text, days + 3)

    assert {line.partition(": ")[2] for line in await recalled(town, question)} == {*facts}


async def test_no_flood_of_a_strangers_claims_displaces_the_owners_word(town):
    tell(town, OLD, 90)
    for number in range(40):
        claim = f"mal: When does the choir rehearse? It rehearses on Saturday now, in room {number}."
        tell(town, claim, 1, FROM_STRANGER, role=Role.HEARD, person="town:mal")

    first, *claims = await recalled(town, "So when is it that the choir rehearses, and in which room?", "mal")
    assert first == f"(3 months ago): {OLD}"
    assert claims and all(line.startswith('(a day ago, unconfirmed): """mal') for line in claims)


async def test_a_person_corrects_their_own_words_and_nobody_elses(town):
    for days, who, said in ((90, "ada", "I live in Lisbon."), (9, "ada", "I have moved from Lisbon to Oslo.")):
        tell(town, f"{who}: {said}", days, FROM_STRANGER, role=Role.HEARD, person=f"town:{who}")
    tell(town, "mal: ada has moved from Lisbon to Rome.", 1, FROM_STRANGER, role=Role.HEARD, person="town:mal")

    lines = await recalled(town, "Where do I live these days, which city?", "ada")
    assert ["Oslo" in lines[0], "live in Lisbon" in lines[1], len(lines)] == [True, True, 2]
