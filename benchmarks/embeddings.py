"""The standard embedding model in NumPy and in ONNX Runtime: the CPU time of each, and how alike their vectors are."""

import time

import numpy as np

from benchmarks.guards import texts
from greenroom.models.embeddings import MODEL, ORIGINAL, folder_of, is_accelerated, unit
from greenroom.models.sentence_bert import FILES, ONNX_FILES, OnnxBert, SentenceBert


def timed(name, model, samples):
    model.embed("warm")
    began = time.process_time()
    vectors = unit(np.array([*map(model.embed, samples)]))
    print(f"{name}: {(time.process_time() - began) / len(samples) * 1000:.1f} ms of CPU a text")
    return vectors


def main():
    samples = [*texts("ordinary"), *texts("hostile")]
    plain = timed("NumPy", SentenceBert(folder_of(ORIGINAL, FILES)), samples)
    if is_accelerated():
        cosines = (plain * timed("ONNX Runtime", OnnxBert(folder_of(MODEL, ONNX_FILES)), samples)).sum(axis=1)
        print(f"Cosine between the two, on {len(samples)} texts: mean {cosines.mean():.3f}, least {cosines.min():.3f}")


if __name__ == "__main__":
    main()
