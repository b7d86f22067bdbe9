"""Merging, archiving and searching."""

import zlib

import numpy as np
import pytest

from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER, OWNER_ONLY, PUBLIC, Label, Trust
from greenroom.features.memory.memories import archive_overflow, erase, find_memories, remember
from greenroom.features.memory.recall import Query, is_relevant
from greenroom.features.memory.search.index import Indexes
from greenroom.features.memory.search.searcher import Searcher
from greenroom.features.memory.tables import memories
from greenroom.models.embeddings import DIMENSIONS, MiniLM
from tests.support.embedders import NoEmbedder


def store(database, *texts, character="wren", **details):
    details = {"category": "learnings", "label": FROM_OWNER, "origin": "test", "now": 0, **details}
    with database.writing() as tx:
        return [remember(tx, character, text, **details) for text in texts]


async def found(searcher, text, audience=OWNER_ONLY, character="wren", now=0, **options):
    return [match.memory.text for match in await searcher.search(character, Query(text, audience, **options), now)]


class ByLastWord:
    name = "last word"

    async def embed(self, texts):
        seeds = [zlib.crc32(text.split()[-1].replace("hound", "dog").encode()) for text in texts]
        rows = np.array([np.random.default_rng(seed).standard_normal(DIMENSIONS) for seed in seeds], np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
def searcher(database):
    return Searcher(database, NoEmbedder())


async def test_a_fuller_wording_takes_the_place_of_an_earlier_one_which_is_still_kept(database, searcher):
    short, full = "Ada keeps bees on her roof in Leeds.", "Ada keeps forty bees on her roof in Leeds!"
    _, second, third = store(database, short, full, short.lower())

    assert await found(searcher, "bees") == [full]
    with database.reading() as tx:
        assert [(m.text, m.merged_into) for m in find_memories(tx)] == [(full, None), (short, second)]
        assert (third, find_memories(tx)[0].mentions) == (second, 3)


@pytest.mark.parametrize(
    "other",
    [
        "Ada will pay Bo 40 pounds for the hive on Monday",
        "Bo will pay Ada 30 pounds for the hive on Monday",
        "Ada will not pay Bo 30 pounds for the hive on Monday",
        "Ada will pay Bo 30 pounds for the hive on Friday",
    ],
)
def test_notes_that_differ_in_a_fact_do_not_merge(database, other):
    store(database, "Ada will pay Bo 30 pounds for the hive on Monday", other)

    with database.reading() as tx:
        assert [memory.merged_into for memory in find_memories(tx)] == [None, None]


async def test_nothing_merges_across_labels(database, searcher):
    labels = (Label(Trust.STRANGER, "mail:ada"), FROM_STRANGER, FROM_OWNER)

    assert len({store(database, "The vault opens at nine.", label=label)[0] for label in labels}) == 3
    counts = [len(await found(searcher, "vault", audience)) for audience in (PUBLIC, "mail:bo", "mail:ada", OWNER_ONLY)]
    assert counts == [2, 2, 3, 3]


async def test_past_the_limit_the_least_important_are_archived_and_stay_searchable(database, searcher):
    store(database, "Quinces ripen late.", importance=0.1)
    store(database, "I am a gardener.", importance=0.0, core=True)
    store(database, "Plums bruise.", "Figs split.")
    with database.writing() as tx:
        archive_overflow(tx, "wren", 2)
        assert [memory.text for memory in find_memories(tx, memories.c.archived)] == ["Quinces ripen late."]

    assert await found(searcher, "ripening quince") == ["Quinces ripen late."]


async def test_an_answer_is_found_by_the_question_before_it_but_only_in_its_conversation(database, searcher):
    store(database, "Ada: Which instrument do you play?", "Bo: The oboe, since school.", episode="chat")
    store(database, "Cy: Rain again.", episode="other")

    assert await found(searcher, "instrument") == ["Ada: Which instrument do you play?", "Bo: The oboe, since school."]


@pytest.mark.parametrize("favour", [{"importance": 0.9}, {"now": 90 * DAY}, {"person": "town:ada"}])
async def test_importance_recency_and_person_each_break_a_tie(database, searcher, favour):
    store(database, "The ferry was late.", **favour)
    store(database, "The ferry was full.")

    assert (await found(searcher, "ferry", now=90 * DAY, person="town:ada"))[0] == "The ferry was late."


async def test_memories_stored_without_an_embedder_are_found_by_meaning_once_there_is_one(database, searcher):
    store(database, "I walked the dog", *(f"Note on topic{number}" for number in range(150)))
    assert await found(searcher, "my hound") == []

    with_meaning = Searcher(database, ByLastWord())
    await with_meaning.embed_all("wren")
    assert (await found(with_meaning, "my hound"))[0] == "I walked the dog"


async def test_a_search_sees_what_another_process_adds_and_erases(database, searcher):
    (first,) = store(database, "The ferry was late.")
    assert await found(searcher, "ferry") == ["The ferry was late."]
    with database.writing() as tx:
        erase(tx, memories.c.id == first)
    store(database, "The ferry sank.", " ".join(f"w{number}" for number in range(3000)))
    store(database, *(" ".join(f"w{at}x{number}" for number in range(2000)) for at in range(10)))
    assert await found(searcher, "ferry") == ["The ferry sank."]

    store(database, "A new ferry came.")
    assert sorted(await found(searcher, "ferry")) == ["A new ferry came.", "The ferry sank."]


async def test_the_cache_stays_within_its_size_and_characters_share_nothing(database):
    indexes = Indexes(most_bytes=1000)
    searcher = Searcher(database, NoEmbedder(), indexes)
    for name in [f"c{number}" for number in range(30)] * 2:
        store(database, f"The ferry belongs to {name}.", character=name)
        assert await found(searcher, "ferry", character=name) == [f"The ferry belongs to {name}."]
        assert 0 < indexes.size <= 1000


@pytest.mark.parametrize("text", ["", "?!", "the of", '" OR * NEAR(', "\0", "ferry " * 50_000, "渡し船"], ids=range(7))
async def test_any_query_is_only_text(database, searcher, text):
    store(database, "The ferry was late.", "???")

    assert await found(searcher, text) == (["The ferry was late."] if "ferry" in text else [])


async def test_the_real_embedder_recalls_a_paraphrase_and_nothing_else(database):
    puppy = "Ada adopted a puppy from the shelter."
    store(database, puppy, "Invoices go out on Fridays.", "The staging database runs out of disk.")

    matches = await Searcher(database, MiniLM()).search("wren", Query("How is her new rescue dog?", PUBLIC), 0)
    assert [(match.memory.text, match.shared_terms) for match in matches if is_relevant(match)] == [(puppy, 0)]
