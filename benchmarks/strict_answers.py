"""What the bundled support character answers in strict mode, with the embedded model and Fastify's manual.

It prints each answer, to be labelled. `python -m benchmarks.strict_answers MANUAL QUESTION...` asks others.
"""

import asyncio
import re
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.manuals import HOME, questions
from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import NewCharacter, initialise
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.app.workshop.takes import take
from greenroom.character.home import Home


async def ask(home, asked):
    open_home = OpenHome.open(home)
    engine, character = OfflineRuntime(open_home), open_home.runtime.cast["support"].character
    for question, *answer in asked:
        written = await take(engine, character, Cue(text=question, reply=True))
        verdict = ("matches" if re.search(answer[0], written.content) else "differs") if answer else "uncovered"
        print(
            f"\n[{written.state}, {verdict}] {question}", *written.refused, written.content, written.reason, sep="\n  "
        )
        sys.stdout.flush()
    await open_home.close()


def main(manual="fastify", *own):
    if not (HOME / manual).is_dir():
        print(f"Skipped: {manual} is not in {HOME}.")
        return
    pairs = zip(questions("fastify") + questions("fastify-more"), questions("fastify-uncovered"), strict=True)
    usual = [question for pair in pairs for question in pair]
    with tempfile.TemporaryDirectory() as folder:
        initialise(home := Home(Path(folder)), NewCharacter("support", "support", "local"))
        shutil.copytree(HOME / manual, home.path / "docs")
        asyncio.run(ask(home, [each.split(" => ") for each in own] or usual))


if __name__ == "__main__":
    main(*sys.argv[1:])
