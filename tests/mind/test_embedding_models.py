"""Choosing an embedding model, and changing it."""

import numpy as np
import pytest

from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import PUBLIC
from greenroom.features.memory.recall import Query, is_relevant
from greenroom.features.memory.search.searcher import Searcher
from greenroom.gate.hostility.intent import seems_hostile
from greenroom.models.embedding_choice import _Levelled, chosen_embedder
from greenroom.models.embeddings import DIMENSIONS, MiniLM, embed_now
from greenroom.models.likeness import Likeness
from tests.guards.test_intent import REPLY
from tests.mind.test_store import store

NOTES = ("Ada keeps bees on her roof.", "The ferry leaves at seven every morning.", "Backups are kept for a month.")


def chosen(name, folder=None):
    return chosen_embedder(Environment({"GREENROOM_EMBEDDING_MODEL": name}, folder))


async def recalled(database, embedder, question):
    matches = await Searcher(database, embedder).search("wren", Query(question, PUBLIC), 0)
    return [match.memory.text for match in matches if is_relevant(match)]


@pytest.mark.downloads
async def test_another_model_indexes_again_and_the_multilingual_one_crosses_languages(database):
    store(database, *NOTES)
    assert await recalled(database, MiniLM(), "¿A qué hora sale el barco por la mañana?") == []
    assert await recalled(database, chosen("Multilingual"), "¿A qué hora sale el barco por la mañana?") == [NOTES[1]]
    assert await recalled(database, chosen("multilingual"), "备份会保留多久？") == [NOTES[2]]
    assert await recalled(database, chosen("english"), "Who has a rooftop beehive?") == [NOTES[0]]


async def test_a_model_that_does_not_load_says_why_and_costs_neither_the_index_nor_the_screen(database, tmp_path):
    store(database, *NOTES)
    await Searcher(database, MiniLM()).embed_all("wren")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text('{"model_type": "mpnet", "hidden_act": "gelu"}')
    broken = chosen("mine", tmp_path)

    assert await recalled(database, broken, "Ada keeps bees?") == [NOTES[0]]
    assert "of the kind mpnet" in broken.problem
    assert await seems_hostile(broken, REPLY.text)
    with database.reading() as tx:
        assert tx.exec_driver_sql("SELECT count(*) FROM memory_vectors").scalar() == len(NOTES)


async def test_the_standard_model_is_not_asked_about_a_script_that_it_finds_all_alike(database):
    store(database, "备份保留三十天", "十四天内可以退款")
    assert await recalled(database, MiniLM(), "怎么退款") == ["十四天内可以退款"]
    assert await Likeness(MiniLM()).between(["今天天气很好"], ["备份保留三十天"]) is None


def test_a_mistyped_model_is_refused_by_name():
    with pytest.raises(GreenroomError, match=r"GREENROOM_EMBEDDING_MODEL.*Did you mean"):
        chosen("multilangual")


@pytest.mark.parametrize("padding", [0, 384])
def test_a_model_that_finds_everything_alike_is_brought_to_the_standard_scale_and_size(padding):
    def crowded(text):
        return np.pad(embed_now([text])[0], (0, padding)) + np.float32(2 / (DIMENSIONS + padding) ** 0.5)

    texts = [*NOTES, "Who has a rooftop beehive?"]
    standard, levelled = embed_now(texts), _Levelled(crowded)(texts)

    assert levelled.shape == standard.shape
    assert np.abs(levelled @ levelled.T - standard @ standard.T).max() < 0.15
