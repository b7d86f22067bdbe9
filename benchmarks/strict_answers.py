"""What the bundled support character answers in strict mode, with the embedded model and Fastify's manual.

It prints each question, a pattern for the expected answer, and the outcome, to be labelled. `--keep FOLDER` keeps the
index and the outcomes there, so that a run which is stopped carries on. `MANUAL "QUESTION => PATTERN"...` asks others.
"""

import argparse
import asyncio
import json
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.manuals import HOME, questions
from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import NewCharacter, initialise
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.app.workshop.takes import take
from greenroom.character.home import Home

COUNT = 30


def verdict(outcome, expected):
    if outcome["state"] != "ready":
        return outcome["state"]
    if not expected:
        return "answered"
    # The network has no markup, so the backticks are gone.
    return "matches" if re.search(expected.replace("`", ""), outcome["content"]) else "differs"


async def ask(home, asked):
    file = home.path / "outcomes.json"
    outcomes = json.loads(file.read_text("utf-8")) if file.exists() else {}
    open_home, counts = OpenHome.open(home), Counter()
    engine, character = OfflineRuntime(open_home), open_home.runtime.cast["support"].character
    for question, *answer in asked:
        if question not in outcomes:
            written = await take(engine, character, Cue(text=question, reply=True))
            outcomes[question] = {
                key: getattr(written, key) for key in ("state", "refused", "content", "reason", "prompt")
            }
            (partial := file.with_suffix(".partial")).write_text(json.dumps(outcomes, indent=1), "utf-8")
            partial.replace(file)
        outcome, expected = outcomes[question], "".join(answer)
        counts[label := f"{'covered' if expected else 'uncovered'}, {verdict(outcome, expected)}"] += 1
        lines = (f"expected: {expected or 'no answer'}", *outcome["refused"], outcome["content"], outcome["reason"])
        print(f"\n[{label}] {question}", *filter(None, lines), sep="\n  ", flush=True)
    await open_home.close()
    print("", *(f"{label}: {count}" for label, count in sorted(counts.items())), sep="\n")


def main(folder, manual, own):
    if not (HOME / manual).is_dir():
        print(f"Skipped: {manual} is not in {HOME}.")
        return
    covered = questions("fastify")[:COUNT]
    usual = [question for pair in zip(covered, questions("fastify-uncovered"), strict=True) for question in pair]
    if not ((home := Home(folder)).path / "docs").is_dir():
        initialise(home, NewCharacter("support", "support", "local"))
        shutil.copytree(HOME / manual, home.path / "docs")
    asyncio.run(ask(home, [each.split(" => ") for each in own] or usual))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("manual", nargs="?", default="fastify")
    parser.add_argument("own", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main((options.keep or Path(temporary)).resolve(), options.manual, options.own)
