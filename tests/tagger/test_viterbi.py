from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel_tagger.viterbi import ILLEGAL, Decoding, best_path, decode, transitions


@given(st.sampled_from([3, 4]), st.integers(1, 5), st.floats(0, 6), st.integers(0, 10**6))
def test_the_path_is_the_best_of_all_legal_ones(labels, length, cost, seed):
    logits = np.random.default_rng(seed).normal(0, 3, (length, labels)).astype(np.float32)
    gains = transitions(labels, cost)

    def worth(path):
        may_end = gains[path[-1], 0] > ILLEGAL
        return (
            sum(gains[step] for step in pairwise((0, *path)))
            + logits[range(length), path].sum()
            + ILLEGAL * ~may_end
        )

    best = max(map(worth, product(range(labels), repeat=length)))
    assert worth(tuple(best_path(logits, gains))) == pytest.approx(best, abs=1e-4)


def spans(likeliest, labels, cost):
    logits = np.array([[2.0 * (label == it) for label in labels] for it in likeliest], np.float32)
    return list(zip(*decode(logits, Decoding(cost))[:2], strict=True))


def test_the_cost_of_ending_a_span_keeps_a_passage_whole():
    assert spans("OBIIIOBIIIOOOO", "OBI", 0) == [(1, 5), (6, 10)]
    assert spans("OBIIIOBIIIOOOO", "OBI", 5) == [(1, 10)]


def test_under_bioe_two_passages_may_touch():
    assert spans("OBIEBIEO", "OBIE", 1) == [(1, 4), (4, 7)]
