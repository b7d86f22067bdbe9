"""Recall@10 of evidence turns on LoCoMo (categories 1 to 4, a memory for each turn), with no language model.

The weights of the search were set on the first conversation alone, so the others are reported apart.
"""

import asyncio
import json
import re
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks._data import data_file
from greenroom.core.labels import FROM_OWNER, OWNER_ONLY
from greenroom.features.memory.memories import archive_overflow, remember
from greenroom.features.memory.recall import Query
from greenroom.features.memory.search.searcher import Searcher
from greenroom.features.memory.settings import MemorySettings
from greenroom.models.embeddings import MiniLM
from greenroom.store.database import Database
from tests.support.embedders import NoEmbedder

FORMS = {"speaker": "{speaker}: {text}", "date and speaker": "[{date}] {speaker}: {text}", "text alone": "{text}"}


def turns_of(conversation):
    numbers = sorted(int(key[8:]) for key in conversation if re.fullmatch(r"session_\d+", key))
    return [
        {**turn, "date": conversation[f"session_{number}_date_time"]}
        for number in numbers
        for turn in conversation[f"session_{number}"]
    ]


async def recalls(database, embedder, sample, form):
    """For each question, the share of its evidence that is among the best ten."""
    character = f"{sample['sample_id']} {form}"
    texts = {turn["dia_id"]: FORMS[form].format(**turn).strip() for turn in turns_of(sample["conversation"])}
    details = {"category": "observations", "label": FROM_OWNER, "origin": "file", "episode": "file", "now": 0}
    with database.writing() as tx:
        for text in texts.values():
            remember(tx, character, text, **details)
        archive_overflow(tx, character, MemorySettings().per_category)
    searcher, shares = Searcher(database, embedder), []
    await searcher.embed_all(character)
    for question in (question for question in sample["qa"] if question["category"] <= 4):
        if evidence := [texts[name] for name in re.findall(r"D\d+:\d+", str(question["evidence"])) if name in texts]:
            matches = await searcher.search(character, Query(question["question"], OWNER_ONLY), 0)
            found = {match.memory.text for match in matches}
            shares.append(mean(text in found for text in evidence))
    return shares


async def main():
    tuned, *others = json.loads(data_file("locomo-3.json").read_text(encoding="utf-8"))
    for name, embedder in (("words and meaning", MiniLM()), ("words alone", NoEmbedder())):
        with tempfile.TemporaryDirectory() as folder:
            database = Database.in_folder(Path(folder), durable=False)
            for form in FORMS:
                seen = await recalls(database, embedder, tuned, form)
                unseen = [share for sample in others for share in await recalls(database, embedder, sample, form)]
                figures = f"{mean(unseen):.1%} on {len(unseen)} questions not tuned on, {mean(seen):.1%} on the tuned"
                print(f"{name}, turns with {form}: {figures}", flush=True)
            database.close()


if __name__ == "__main__":
    asyncio.run(main())
