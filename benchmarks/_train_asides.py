"""`python -m benchmarks._train_asides` makes the weights of the gate's classifier of asides.

It learns from `texts/asides.txt`, from the drafts that the gate is tuned on, and from the real posts and comments of
three authors in five, all taken as meant for their readers. It then counts false alarms on the other authors' texts.
"""

import random
import re

import numpy as np

from benchmarks._train_screening import Rows, regression
from benchmarks.gate import OWN_TEXTS, cases
from benchmarks.guards import real_texts
from greenroom.core.sentences import sentences
from greenroom.gate import addressee, asides
from greenroom.gate.markup import blanked

WORTH = {"frame": 3, "refusal": 3, "reader": 6, "real": 1}
PENALTY, THRESHOLD = 0.1, 0.0
WORDINGS = 12
"""How many are drawn from a line."""


def written():
    chance, kinds = random.Random(0), {}
    for line in OWN_TEXTS.with_name("asides.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("## "):
            kind = line[3:]
            continue
        for _ in range(WORDINGS * (1 + 2 * (line.count("{") == 1))):
            kinds[re.sub(r"\{(.*?)\}", lambda choice: chance.choice(choice[1].split("|")), line)] = kind
    return kinds


def passages(text):
    """What the gate judges of a text: its sentences, and what comes before its first colon."""
    said = sentences(blanked(text))
    return [*said[:4], *said[4:][-3:], *re.findall(r"\A[^:\n]+:(?=\s)", "".join(said[:1]) + " ")]


def table_of(texts):
    return Rows(np.zeros((len(texts), 0), np.float32), [*map(addressee.features, texts)])


def train():
    real = [text for kind in ("post", "comment") for _, text in real_texts(kind, held_out=False)]
    good = [case.get("repaired") or case["text"] for case in cases() if case["verdict"] == "good" or "repaired" in case]
    examples = {passage: "real" for text in real for passage in passages(text)}
    examples |= {passage: "reader" for text in good for passage in passages(text)} | written()
    table, kinds = table_of(examples), np.array([*examples.values()])
    is_aside, worth = np.isin(kinds, ("frame", "refusal")), np.array([WORTH[kind] for kind in kinds])

    def fit(used, wanted):
        return regression(table[used], wanted[used], worth[used], addressee.FEATURES, PENALTY)

    # Most real sentences are easy, so it learns from a sample, and then again with those that it found hardest.
    used = (kinds != "real") | (np.arange(len(kinds)) % 20 == 0)
    scores = table.scores(fit(used, is_aside))
    used |= scores > np.quantile(scores[kinds == "real"], 0.85)
    heads = np.array([fit(used, is_aside), fit(is_aside, kinds == "refusal")])
    biases = heads[:, -1] - [THRESHOLD, 0]
    np.savez_compressed(addressee.WEIGHTS_FILE, weights=np.float16(heads[:, :-1].round(2)), biases=biases)


def is_touched(text, name="Wren"):
    is_cut = asides.without_sign_off(asides.without_preamble(text, name), name) != text
    return is_cut or asides.is_all_aside(text, name) or bool(asides.aside(text, name))


if __name__ == "__main__":
    train()
    for kind in ("post", "comment"):
        unseen = {text.strip() for _, text in real_texts(kind, held_out=True)}
        print(f"{sum(map(is_touched, unseen))} of {len(unseen)} real {kind}s of other authors are cut or stopped")
