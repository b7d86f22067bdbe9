"""How often code alone answers a verification challenge, and how often it is wrong."""

import hashlib
import time
from decimal import Decimal
from random import Random

from benchmarks._data import rows
from benchmarks._puzzles import make
from greenroom.networks.moltbook.challenge.solver import read


def score(name, cases):
    started = time.perf_counter()
    readings = [(read(text), answer) for text, answer in cases]
    milliseconds = (time.perf_counter() - started) * 1000 / len(cases)
    right = sum(reading.sure and reading.value == answer for reading, answer in readings)
    wrong = sum(reading.sure and reading.value != answer for reading, answer in readings)
    guessed = sum(not reading.sure and reading.value == answer for reading, answer in readings)
    print(
        f"{name}: {len(cases)} challenges, {right / len(cases):.1%} right, {wrong / len(cases):.1%} wrong, "
        f"{len(cases) - right - wrong} left to the model (the guess is right on {guessed}), {milliseconds:.1f} ms each"
    )


def main():
    random = Random(0)
    score("generated", [make(random) for _ in range(2000)])
    real = [(row["text"], Decimal(row["answer"])) for row in rows("challenges.jsonl")]
    for half, name in enumerate(("real, first half", "real, second half")):
        score(name, [case for case in real if hashlib.sha256(case[0].encode()).digest()[0] % 2 == half])


if __name__ == "__main__":
    main()
