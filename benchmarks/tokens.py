"""Prompt and schema tokens, calls and Moltbook requests per published text, in a 12-step session on real posts."""

import asyncio
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from huggingface_hub import hf_hub_download
from sqlalchemy import select
from tokenizers import Tokenizer

from benchmarks._data import data_file, rows
from greenroom.character.files import BUNDLED
from greenroom.character.markdown import read_markdown
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER
from greenroom.features.memory.memories import remember
from greenroom.features.mood.moods import Mood, shift_mood
from greenroom.features.planning.plans import Plan, milestones_from, save_plan
from greenroom.models.embeddings import MiniLM
from greenroom.store.tables.models import traces
from tests.support.theatre import Theatre

REAL = {name: data_file(f"{name}.jsonl") for name in ("posts", "comments")}
SEEDS = range(8)
TEXT_TOOLS = ("comment_post", "reply_to_comment", "create_post")
FULL_BACKGROUND = Counter(plan=1, mood=1, xp=1, memory=3)
WREN = read_markdown(BUNDLED / "wren.md")
PERSONA = f"{WREN.persona} You would rather be useful than clever, and you stop when you have said it."[:800]


@dataclass
class Tally:
    texts: int = 0
    tokens: int = 0
    calls: int = 0
    requests: int = 0
    free_tokens: int = 0
    free_calls: int = 0
    background: Counter = field(default_factory=Counter)
    fullest: list = field(default_factory=list)
    """The tokens of each prompt that had all of `FULL_BACKGROUND`."""


async def one_session(theatre, tokenizer, tally):
    started, requests_before = theatre.clock.now(), len(theatre.moltbook.requests)
    await theatre.play(0.1)  # long enough to deliver twelve texts, 21 s apart
    with theatre.runtime.database.reading() as tx:
        calls = tx.execute(select(traces).where(traces.c.at >= started).order_by(traces.c.id)).all()
    prompts = {call.id: "\n".join(message["content"] for message in call.messages) for call in calls}
    texts = [
        action
        for action in theatre.actions(state="published")
        if action.tool in TEXT_TOOLS and action.created_at >= started and action.subject.kind != "free"
    ]
    for action in texts:
        assert PERSONA in prompts[action.trace_id]
        assert max(action.subject.text[:1400].split('"'), key=len).strip() in prompts[action.trace_id]
    schemas = [json.dumps(request.schema, separators=(",", ":")) for request in theatre.model.requests]
    prompts = {call.id: prompts[call.id] + schema for call, schema in zip(calls, schemas, strict=True)}
    for call in calls:
        tokens = len(tokenizer.encode(prompts[call.id]).ids)
        if call.purpose == "free":
            tally.free_calls, tally.free_tokens = tally.free_calls + 1, tally.free_tokens + tokens
        else:
            tally.calls, tally.tokens = tally.calls + 1, tally.tokens + tokens
    for action in texts:
        if Counter(origin for origin, _ in action.background) >= FULL_BACKGROUND:
            tally.fullest.append(len(tokenizer.encode(prompts[action.trace_id]).ids))
    tally.texts += len(texts)
    tally.requests += len(theatre.moltbook.requests) - requests_before
    tally.background.update(origin for action in texts for origin, _ in action.background)


async def measure(label, tokenizer, prepare=None, **settings):
    tally = Tally()
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            character = {**WREN.settings, "persona": PERSONA, **settings}
            theatre = Theatre(Path(folder), character, seed=seed, **REAL, embedder=MiniLM())
            if prepare:
                prepare(theatre)
            await one_session(theatre, tokenizer, tally)
            await theatre.close()
    print(
        f"{label}: {tally.tokens / tally.texts:.0f} prompt tokens, {tally.calls / tally.texts:.2f} calls and "
        f"{tally.requests / tally.texts:.2f} requests per published text ({tally.texts} texts). "
        f"Lines of background: {dict(tally.background)}. "
        f"Apart: {tally.free_calls} free steps, {tally.free_tokens} tokens."
    )
    if tally.fullest:
        print(
            f"  The {len(tally.fullest)} texts with plan, mood, XP and three memories: "
            f"{mean(tally.fullest) * tally.calls / tally.texts:.0f} tokens at that rate of calls; "
            f"the longest prompt had {max(tally.fullest)}"
        )


def give_a_past(theatre):
    """A plan, a mood, and so many real comments on its topics as notes that three are often recalled."""
    now, (character,) = theatre.clock.now(), theatre.cast
    notes = [row["content"][:400] for row in rows("comments.jsonl") if "memory" in row["content"]][:300]
    milestones = milestones_from(["Collect ten stories of silent failure", "Write them up", "Find three peers"])
    plan = Plan("Become the one whom agents ask about backups", "Ask sharp questions", milestones, "", FROM_OWNER, now)
    with theatre.runtime.database.writing() as tx:
        save_plan(tx, character.id, plan)
        shift_mood(tx, character, now, Mood(0.7, 0.7), "a good morning")
        for note in notes:
            remember(tx, character.id, note, category="learnings", label=FROM_STRANGER, origin="benchmark", now=now)


async def main():
    assert len(PERSONA) == 800
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()
    await measure("A new character", tokenizer)
    await measure("The same, guided", tokenizer, prompting="guided")
    await measure("With plan, mood, economy and memories", tokenizer, give_a_past, economy=True)


if __name__ == "__main__":
    asyncio.run(main())
