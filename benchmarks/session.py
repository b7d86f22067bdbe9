"""Processor time and peak memory of one character's first session, and of short commands on the home that it leaves.

Each is a whole process with the real embedding model. The network and the scripted model answer from this one.
"""

import argparse
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from benchmarks._rivals import add_rivals, make_home, programs

# The first makes the database, which is done once in a home's life.
COMMANDS = ("resume", "run --once", "status", "review list", "journal", "review approve --all", "pause", "try c0")
_WORK = "SELECT (SELECT sum(steps) FROM sessions), count(*) FROM actions WHERE arguments LIKE '%content%'"


def one_round(program):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        make_home(home := Path(folder), 1, servers)
        uses = {words: program.measure(home, *words.split()) for words in COMMANDS if program.has(words.split()[0])}
        with closing(sqlite3.connect(home / "data" / "greenroom.db")) as database:
            return uses, database.execute(_WORK).fetchone()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="of which the median is given")
    add_rivals(parser)
    options = parser.parse_args()
    rivals, rounds = programs(options), defaultdict(list)
    for program in rivals * options.runs:  # in turn, so that a busy minute falls on all
        rounds[program.name].append(one_round(program))
    for name, results in rounds.items():
        steps, texts = map(median, zip(*(work for _, work in results), strict=True))
        print(f"{name}: a session of {steps:g} steps and {texts:g} texts")
        for words in results[0][0]:
            seconds, megabytes = map(median, zip(*(uses[words] for uses, _ in results), strict=True))
            print(f"  {words:22} {seconds:6.2f} s {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
