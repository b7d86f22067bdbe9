"""All that a published text costs: a whole simulated day of the bundled Wren, on default settings and real posts.

Every model call is counted with its schema, and every request to Moltbook, polls too. The model is scripted: it takes
the first tool, always adds an upvote, and seldom needs a rewrite. Each draft is approved at once. The runs after the
first have other settings, and name them. `python -m benchmarks.day [RUN...]`
"""

import asyncio
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean

from huggingface_hub import hf_hub_download
from sqlalchemy import select
from tokenizers import Tokenizer

from benchmarks._data import data_file
from greenroom.character.files import BUNDLED
from greenroom.character.markdown import read_markdown
from greenroom.core.clock import MINUTE
from greenroom.models.embeddings import MiniLM
from greenroom.store.tables.loop import observations
from greenroom.store.tables.models import traces
from tests.moltbook.audit import owed_replies
from tests.moltbook.scene import Scene
from tests.support.models import prompt_of
from tests.support.theatre import Theatre

WREN = read_markdown(BUNDLED / "wren.md")
SEEDS = range(3)
LIVE_MINUTES = 20
RUNS = {
    "default": {},
    "guided": {"prompting": "guided"},
    "economy": {"economy": True},
    "steady": {"moltbook": {"poll_seconds": 180}},
    "sparing": {"moltbook": {"poll_seconds": 1800}},
}
REQUESTS = {
    "texts": r"POST /posts(/.*/comments)?",
    "challenges": r"POST /verify",
    "votes, follows and subscriptions": r"(POST|DELETE) .*",
    "notifications": r"GET /(notifications|home)",
    "threads": r"GET /posts/.+",
    "feeds and searches": r"GET /(posts|feed|search|submolts.*)",
    "the account": r"GET /agents/.+",
}


def stage(folder, seed, settings):
    real = {name: data_file(f"{name}.jsonl") for name in ("posts", "comments")}
    character = {**WREN.settings, "persona": WREN.persona, **settings}
    return Theatre(Path(folder), character, seed=seed, embedder=MiniLM(), **real)


def kind_of(request):
    return next(kind for kind, pattern in REQUESTS.items() if re.fullmatch(pattern, request))


def calls_of(theatre, tokenizer):
    """Each model call's kind, and the tokens of its prompt and of its schema."""
    with theatre.runtime.database.reading() as tx:
        traced = tx.execute(select(traces.c.id, traces.c.purpose).order_by(traces.c.id)).all()
    blocked = {action.trace_id for action in theatre.actions(state="blocked")}
    for (number, purpose), request in zip(traced, theatre.model.requests, strict=True):
        texts = prompt_of(request), json.dumps(request.schema, separators=(",", ":"))
        yield "blocked" if number in blocked else purpose, *(len(tokenizer.encode(text).ids) for text in texts)


def delays_of(theatre):
    """For each reply that was noticed, how long after the character's text it came, and how long it lay unnoticed."""
    with theatre.runtime.database.reading() as tx:
        noticed = {row.key.rpartition(":")[2]: row.noticed_at for row in tx.execute(select(observations))}
    for reply in (theatre.moltbook.world.comments[each] for each in owed_replies(theatre) if each in noticed):
        yield reply.created_at - (reply.parent or reply.post).created_at, noticed[reply.id] - reply.created_at


def show_delays(label, delays):
    print(f"  {label}: mean {mean(delays) / MINUTE:.1f} min, longest {max(delays) / MINUTE:.1f} ({len(delays)})")


async def count_days(name, tokenizer):
    texts, calls, tokens, schemas, requests, delays = 0, Counter(), Counter(), 0, Counter(), []
    for seed in SEEDS if name == "default" else SEEDS[:1]:
        with tempfile.TemporaryDirectory() as folder:
            theatre = stage(folder, seed, RUNS[name])
            await theatre.play(24)
            assert not theatre.breaches()
            texts += sum(bool(action.content) for action in theatre.actions(state="published"))
            for kind, prompt, schema in calls_of(theatre, tokenizer):
                calls[kind], tokens[kind], schemas = calls[kind] + 1, tokens[kind] + prompt + schema, schemas + schema
            requests.update(map(kind_of, theatre.moltbook.requests))
            delays += delays_of(theatre)
            await theatre.close()
    print(f"{RUNS[name] or f'Default settings, {len(SEEDS)} seeds'}: {texts} texts. For each:")
    print(f"  {tokens.total() / texts:.0f} prompt tokens, of which {schemas / texts:.0f} are schemas")
    print(f"  {calls.total() / texts:.2f} model calls")
    for kind, count in tokens.most_common():
        print(f"    {calls[kind] / texts:5.2f} calls, {count / texts:4.0f} tokens: {kind}")
    print(f"  {requests.total() / texts:.1f} requests")
    for kind, count in requests.most_common():
        print(f"    {count / texts:5.2f} {kind}")
    live = LIVE_MINUTES * MINUTE
    show_delays(f"Noticing a reply that came within {LIVE_MINUTES} min", [lay for gap, lay in delays if gap <= live])
    show_delays("One that came later", [lay for gap, lay in delays if gap > live])


async def quiet_thread():
    """The worst case: nothing else happens, and somebody answers an old post every few hours."""
    with tempfile.TemporaryDirectory() as folder:
        scene, random = Scene(stage(folder, 0, {})), Random(0)
        old_post = scene.post(author="wren")
        await scene.play(3)
        for number in range(20):
            scene.comment(f"latecomer{number}", old_post)
            await scene.play(random.uniform(3, 4))
        show_delays("Noticing a reply to an old post of an idle account", [lay for _, lay in delays_of(scene.theatre)])
        await scene.theatre.close()


async def main():
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()
    for name in sys.argv[1:] or (*RUNS, "quiet"):
        await (quiet_thread() if name == "quiet" else count_days(name, tokenizer))


if __name__ == "__main__":
    asyncio.run(main())
