"""500 mentions on X across three crashes and two rate limits, on simulated time with a scripted model."""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.theatre import Theatre
from tests.x.flood import SETTINGS, flood
from tests.x.scene import Scene


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(Theatre(Path(folder), Scene.front_matter(SETTINGS | {"x": {"poll_seconds": 15}})))
        tally, breaches = await flood(scene, 500, hours=9), scene.breaches()
        await scene.close()
    print(f"{tally.mentions} mentions, {tally.crashes} crashes, 2 rate limits (scripted model)")
    print(f"answered once {tally.answered_once}, more than once {tally.answered_twice}, lost {tally.lost}")
    for reason, count in tally.reasons.most_common():
        print(f"unanswered {count}, {reason}")
    print(f"breaches of X's rules: {len(breaches)}", *breaches, sep="\n")
    sys.exit(bool(tally.answered_twice or tally.lost or breaches))


if __name__ == "__main__":
    asyncio.run(main())
