import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel.runtime.arrays import frozen
from tendrel.text.tokens import CONTEXTS
from tendrel_aligner.smith_waterman import NO_SYNONYMS, UNIT, Scoring, Side, best_path, costs_of, new_scratch

PAPER = Scoring(match=1.0, match_per_bit=0.0, mismatch=1.0, gap_open=0.8, gap_extend=0.3, window=18, drop=1e3)
IDS = st.lists(st.integers(1, 5), min_size=1, max_size=14)


def side(ids):
    columns = np.zeros((len(ids), CONTEXTS), np.uint8), *np.zeros((3, len(ids)), np.uint8)
    return Side(frozen(np.array(ids, np.uint32)), *map(frozen, columns))


def gotoh(a, b, anchored):
    """The best score of the whole matrix, with affine gaps, cell by cell."""
    mismatch, gap_open, gap_extend = costs_of(PAPER)
    best, down, across = np.full((3, len(a) + 1, len(b) + 1), -np.inf)
    for i, j in itertools.product(range(len(a) + 1), range(len(b) + 1)):
        options = [0] if not anchored or i == j == 0 else []
        if i:
            down[i, j] = max(best[i - 1, j] - gap_open, down[i - 1, j] - gap_extend)
        if j:
            across[i, j] = max(best[i, j - 1] - gap_open, across[i, j - 1] - gap_extend)
        if i and j:
            options.append(best[i - 1, j - 1] + (UNIT if a[i - 1] == b[j - 1] else -mismatch))
        best[i, j] = max(*options, down[i, j], across[i, j])
    return best.max()


@given(IDS, IDS, st.booleans(), st.sampled_from([1, -1]))
def test_sparse_alignment_scores_as_the_whole_matrix_does(a, b, anchored, step):
    cells, corner = new_scratch(), (0, 0) if step == 1 else (len(a) - 1, len(b) - 1)
    last = best_path(side(a), side(b), NO_SYNONYMS, PAPER, (*corner, len(a), len(b), step), anchored, cells)
    assert (cells.score[last] if last >= 0 else 0) == gotoh(a[::step], b[::step], anchored)
    assert (cells.latest == -1).all()
