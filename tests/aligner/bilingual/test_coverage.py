import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel_aligner.bilingual.coverage import DISPLACEMENT_COST, MATCHED, _around, _coverage
from tendrel_aligner.bilingual.ranker import POOLING, USUAL_WORK, _pooled, chances, size_odds


def summary(cosines, weights):
    """For the tokens that are the rows of `cosines`."""
    ours, theirs = ((np.arange(size) + 0.5) / size for size in cosines.shape)
    best = cosines.max(axis=1, initial=0)
    near = (cosines - DISPLACEMENT_COST * abs(ours[:, None] - theirs)).max(axis=1, initial=0)
    parts = [slice(n * len(best) // 4, (n + 1) * len(best) // 4) for n in range(4)]
    quarters = [np.average(best[it], weights=weights[it]) for it in parts if it.start < it.stop]
    means = [np.average(it, weights=weights) for it in (best, near, best > MATCHED)]
    totals = [np.log1p(weights @ it.clip(0)) for it in (MATCHED - best, best - MATCHED)]
    return [*means, *totals, quarters[0], quarters[-1], min(quarters)]


@given(seed=st.integers(0, 1000), size=st.integers(1, 9))
def test_the_coverage_of_a_span_is_that_of_the_obvious_sums(seed, size):
    rng = np.random.default_rng(seed)
    cosines = rng.uniform(-0.5, 1, (20, size)).astype(np.float32)
    ours, theirs = (rng.uniform(0.1, 2, it).astype(np.float32) for it in (size, 20))
    low, start, second, last, end, high = places = np.sort(rng.choice(21, 6, replace=False))

    def covered(first, stop):
        return np.average(cosines[first:stop].max(axis=0, initial=0), weights=ours)

    changes = [
        covered(*it) - covered(start, end) for it in ((low, end), (start, high), (second, end), (start, last))
    ]
    expected = [
        *summary(cosines[start:end].T, ours),
        *summary(cosines[start:end], theirs[start:end]),
        *changes,
    ]
    assert _coverage(cosines, ours, theirs, places[None])[0] == pytest.approx(expected, abs=1e-4)


def test_rivals_share_one_chance_and_copies_of_one_wording_do_not():
    odds = np.log([8.0, 8, 1])
    assert chances(odds, np.array([1, 2, 3])) == pytest.approx([8 / 18, 8 / 18, 1 / 18])
    assert chances(odds, np.array([1, 1, 3])) == pytest.approx([0.8, 0.8, 0.1])


def test_a_place_is_less_likely_in_a_larger_search_and_in_a_longer_work():
    [alone], (short, long) = (
        size_odds(np.array([USUAL_WORK]), USUAL_WORK),
        size_odds(np.array([10**4, 10**6]), 10**7),
    )
    assert alone == 0 > short > long


@given(seed=st.integers(0, 1000), size=st.integers(0, 9), width=st.integers(1, 7))
def test_a_window_has_the_vectors_of_the_positions_in_it(seed, size, width):
    rng = np.random.default_rng(seed)
    vectors, positions = rng.normal(size=(size, 5)).astype(np.float32), np.sort(rng.choice(15, size, False))
    steps = positions - (positions[:, None] - width // 2)
    units, lengths = _around(vectors, positions, width)
    assert units * lengths[:, None] == pytest.approx(((steps >= 0) & (steps < width)) @ vectors, abs=1e-4)
    assert np.linalg.norm(units, axis=1) == pytest.approx(1, abs=1e-3)


def test_a_span_gains_the_odds_of_those_that_share_half_of_its_union():
    starts, ends = np.array([0, 0, 6, 30]), np.array([10, 8, 20, 40])
    odds, weight = np.array([1, 2, 3, 4], np.float32), np.exp(POOLING * (0.8 - 1))
    assert np.exp(_pooled(starts, ends, np.log(odds))) == pytest.approx([1 + 2 * weight, 2 + weight, 3, 4])
