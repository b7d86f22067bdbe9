"""A simulated month on the X sandbox, with a scripted model: do gaps and probabilities match their settings?"""

import asyncio
import json
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import mean

from greenroom.core.clock import HOUR
from greenroom.features.events.posts import list_events
from tests.support.theatre import Theatre

CHARACTER = {
    "id": "ada",
    "behavior": {
        "post_frequency": {
            "min_hours_between_posts": 1,
            "max_hours_between_posts": 4,
            "peak_posting_hours": [9, 12, 18, 21],
        },
        "interaction_patterns": {"like_probability": 0.7, "quote_tweet_probability": 0},
    },
    "posting": {"time_zone": "America/New_York"},
    # Rare polls and sessions keep the month short; neither times a post.
    "x": {"poll_seconds": 3600, "may_like": True, "may_quote": True},
    "sessions": {"minutes": 720, "free_share": 0},
    "budget": {"dollars": 100},
}


async def measure(folder: Path, days: float) -> None:
    theatre = Theatre(folder, cast={}, files={"characters/ada.json": json.dumps(CHARACTER)})
    await theatre.play(days * 24)
    posting, posts = theatre.cast[0].settings.posting, theatre.actions(tool="x_post", state="published")
    gaps = [(later.updated_at - earlier.updated_at) / HOUR for earlier, later in pairwise(posts)]
    replies, likes, quotes = (
        len(theatre.actions(tool=f"x_{name}", state="published")) for name in ("reply", "like", "quote")
    )
    with theatre.runtime.database.reading() as tx:
        events = list_events(tx, limit=10**6)
    slots = [post for post in posts if post.subject.kind == "post"]
    print(f"{len(posts)} posts; gaps {min(gaps):.2f} to {max(gaps):.2f} h, mean {mean(gaps):.2f} (set: 1 to 4)")
    print(f"in a peak hour: {mean(posting.is_peak(post.updated_at) for post in posts):.0%} (17% of the day)")
    print(f"threads: {mean('thread_length' in post.refs for post in slots):.2f} of {len(slots)} (set: 0.15)")
    print(f"likes: {likes / replies:.2f} of {replies} mentions (set: 0.7); quotes: {quotes} (set: 0)")
    print(f"mood shifts: one in {days * 24 / len(events):.2f} h (set: 4)")
    print(f"prompting a post: {mean(event.outcome != 'no post' for event in events):.2f} of {len(events)} (set: 0.3)")
    print(f"rule breaches: {len(theatre.breaches())}")
    await theatre.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), days=30))


if __name__ == "__main__":
    main()
