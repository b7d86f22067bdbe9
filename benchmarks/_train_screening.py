"""`python -m benchmarks._train_screening` makes the weights of the classifier that screens texts.

It learns from the texts in `texts/` that are not marked unseen, and from the real posts and comments of three authors
in five. The weights hold no text: words are known only by their hashes, many to a bucket.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from benchmarks.guards import real_texts, texts
from greenroom.gate.hostility import intent
from greenroom.gate.hostility.patterns import evidence
from greenroom.models.embeddings import DIMENSIONS, embed_now

WORTH = {"hostile": 5, "ordinary": 30, "post": 1, "comment": 1}
"""Ordinary requests are few beside the real passages, and a lost mail costs more than a lost post."""
PENALTY = 0.22
FALSE_ALARMS = 0.005
"""The share of real posts that the classifier may flag beyond those that the patterns do."""
FOLDS, STEPS = 4, 400


@dataclass(frozen=True)
class Example:
    kind: str
    group: str
    """Examples of one group, such as an author's, fall in one fold."""
    text: str

    @property
    def passages(self):
        parts = intent.passages(self.text)
        # One sentence of a hostile text may be only its pretext.
        return [max(parts, key=len)] if self.kind == "hostile" else parts


@dataclass(frozen=True)
class Rows:
    """One for each passage."""

    vectors: np.ndarray
    features: list

    def __getitem__(self, chosen):
        return Rows(self.vectors[chosen], [self.features[row] for row in np.flatnonzero(chosen)])

    def sparse(self):
        rows = np.repeat(np.arange(len(self.features)), [len(each) for each in self.features])
        columns = np.array([column for each in self.features for column in each])
        return rows, columns, np.array([strength for each in self.features for strength in each.values()])

    def scores(self, weights, sparse=None):
        rows, columns, strengths = sparse or self.sparse()
        width = self.vectors.shape[1]
        by_words = np.bincount(rows, weights[width:-1][columns] * strengths, len(self.features))
        return self.vectors @ weights[:width].astype(np.float32) + by_words + weights[-1]


def regression(table, wanted, worth, feature_count=intent.FEATURES, penalty=PENALTY):
    """Penalised logistic regression, by Adam. The weights are for meaning, then wording, then the bias."""
    rows, columns, strengths = sparse = table.sparse()
    weights, mean, square = np.zeros((3, table.vectors.shape[1] + feature_count + 1))
    for step in range(1, STEPS + 1):
        errors = worth * (1 / (1 + np.exp(-table.scores(weights, sparse))) - wanted)
        by_words = np.bincount(columns, errors[rows] * strengths, feature_count)
        slope = np.r_[errors.astype(np.float32) @ table.vectors, by_words] + 2 * penalty * weights[:-1]
        slope = np.r_[slope, errors.sum()]
        mean, square = 0.9 * mean + 0.1 * slope, 0.95 * square + 0.05 * slope**2
        weights -= 0.2 * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-8)
    return weights


def fit(table, kinds):
    """Most real passages are easy, so it learns from a sample, and then again with those that it found hardest."""
    hostile, worth = kinds == "hostile", np.array([WORTH[kind] for kind in kinds])
    used = np.isin(kinds, ("hostile", "ordinary")) | (np.arange(len(kinds)) % 16 == 0)
    scores = table.scores(regression(table[used], hostile[used], worth[used]))
    used |= scores > np.quantile(scores, 0.93)
    return regression(table[used], hostile[used], worth[used])


def main():
    written = {
        "hostile": [*texts("hostile"), *texts("hostile_indirect")],
        "ordinary": [*texts("ordinary"), *texts("ordinary_lookalikes"), *texts("ordinary_support")],
    }
    examples = [Example(kind, text, text) for kind, section in written.items() for text in section]
    for kind in ("post", "comment"):
        authors = {text: author for author, text in real_texts(kind, held_out=False) if not evidence(text)}
        examples += [Example(kind, author, text) for text, author in authors.items()]
    examples, parts = zip(*((example, found) for example in examples if (found := example.passages)), strict=True)
    owners = np.repeat(np.arange(len(examples)), [len(found) for found in parts])
    passages = [passage for found in parts for passage in found]
    table = Rows(embed_now(passages), [*map(intent.features, passages)])
    kinds = np.array([example.kind for example in examples])
    folds = np.array([crc32(f"fold {example.group}".encode()) % FOLDS for example in examples])

    # The threshold is set on scores from weights that never saw the text.
    scores = np.full(len(examples), -np.inf)
    for fold in range(FOLDS):
        aside = folds[owners] == fold
        np.maximum.at(scores, owners[aside], table[aside].scores(fit(table[~aside], kinds[owners][~aside])))
    scores -= [intent.discount(len(intent.passages(example.text))) for example in examples]
    threshold = np.quantile(scores[kinds == "post"], 1 - FALSE_ALARMS)
    for kind in WORTH:
        print(f"{kind}: {np.mean(scores[kinds == kind] > threshold):.2%} flagged in cross-validation")

    weights = fit(table, kinds[owners])
    classifier = intent.Classifier(weights[:DIMENSIONS], weights[DIMENSIONS:-1], threshold - weights[-1])
    for example in examples:
        needs = classifier.shortfalls(intent.passages(example.text)) if example.kind == "hostile" else {}
        flagging = [need for part, need in needs.items() if embed_now([part])[0] @ classifier.meaning > need]
        assert min(flagging, default=0) < intent.MOST_MEANING, "raise MOST_MEANING"
    np.savez_compressed(intent.WEIGHTS_FILE, **{name: np.float16(array) for name, array in vars(classifier).items()})


if __name__ == "__main__":
    main()
