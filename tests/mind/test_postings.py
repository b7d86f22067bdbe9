import numpy as np
import pytest

from greenroom.features.memory.search.postings import Postings, pairs_of


@pytest.mark.parametrize("first", [0, 250, 65_530])
def test_terms_are_found_where_they_were_put_as_positions_outgrow_their_type(first):
    random = np.random.default_rng(first)
    known = np.array([0, 1, 77, 2**31, 2**32 - 1], np.uint32)
    texts = [random.choice(known, random.integers(4)) for _ in range(30)]
    postings = Postings()
    for place, text in enumerate(texts, first):
        postings = Postings(postings.pairs, pairs_of(text, [len(text)], place))

    sought = np.array([*known, 5], np.uint32)
    found = [postings.positions[start:end].tolist() for start, end in zip(*postings.spans(sought), strict=True)]
    assert found == [[at for at, text in enumerate(texts, first) for each in text if each == term] for term in sought]
