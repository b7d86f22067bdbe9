"""A week on the real posts and comments with a scripted model, then an idle hour. Fails if a rule is broken."""

import asyncio
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks._data import data_file
from tests.moltbook.audit import double_replies, idle_hour, owed_replies
from tests.support.theatre import Theatre


async def rehearse(folder, hours):
    theatre = Theatre(folder, posts=data_file("posts.jsonl"), comments=data_file("comments.jsonl"))
    await theatre.play(hours)
    published = Counter(action.tool for action in theatre.actions(state="published"))
    texts, requests = sum(bool(a.content) for a in theatre.actions(state="published")), len(theatre.moltbook.requests)
    print(f"{hours:g} h, scripted model: {dict(published)}")
    print(f"{requests / hours:.0f} requests an hour, {len(theatre.model.requests) / texts:.2f} model calls a text")
    theatre.moltbook.residents.fall_silent()
    # A reply waits two days for room before its reason is recorded.
    await theatre.play(49)
    fates = Counter(owed_replies(theatre).values())
    doubles, breaches = double_replies(theatre), theatre.breaches()
    print(f"replies owed: {fates.total()}", *(f"  {count} {fate}" for fate, count in fates.most_common()), sep="\n")
    print(f"double replies: {doubles}; breaches: {len(breaches)}", *breaches[:10], sep="\n")
    calls, requests = await idle_hour(theatre)
    print(f"idle hour: {calls} model calls, {requests} requests")
    await theatre.close()
    return not (doubles or breaches or fates[None] or calls or requests > 80)


def main():
    with tempfile.TemporaryDirectory() as folder:
        passed = asyncio.run(rehearse(Path(folder), float(sys.argv[1]) if sys.argv[1:] else 168))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
