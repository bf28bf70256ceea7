"""Learning which words render which: IBM Model 1 with a pull to the diagonal, as in fast_align.

The table is updated one source feature at a time, so only its best entries are ever held.
"""

import numpy as np

from tendrel.encoder import NONE, PAIR, WORD
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel

ROUNDS = 4
CANDIDATES = 48
KEPT = 12
UNEXPLAINED = 0.1
TENSION = 4.0
SMOOTHING = 2.0
"""Added to a feature's count, so that a rare feature is not linked to every word that it occurs with."""


def train_lexicon(
    size: int, source: Array, source_bounds: Array, words: Array, target_bounds: Array
) -> tuple[Array, Array]:
    """Return the likeliest target words for each of `size` rows, and their odds.

    Unused places have `NONE` and 0.
    """
    features = source[:, [WORD, PAIR]].ravel()
    order = np.argsort(features, kind="stable")
    occurrences = order // 2, np.searchsorted(features[order], np.arange(size + 1))
    sentence: Array = np.repeat(np.arange(len(source_bounds) - 1), np.diff(source_bounds))
    words = np.ascontiguousarray(words)
    background = (np.bincount(words % size, minlength=size) / len(words) + 1e-7).astype(np.float32)
    table = np.full((size, CANDIDATES), NONE, np.int32), np.zeros((size, CANDIDATES), np.float32)
    for round_ in range(ROUNDS):
        explained = np.float32(UNEXPLAINED) * background[words]
        for counting in (False, True):
            bitext = sentence, source_bounds, words, target_bounds
            _sweep(*occurrences, *bitext, background * (round_ == 0), explained, *table, counting)
    others, shares = table[0][:, :KEPT], table[1][:, :KEPT]
    return others, np.where(others == NONE, 0, shares / background[others])


@kernel
def _sweep(
    tokens: Vector[np.int64],
    firsts: Vector[np.int64],
    sentence: Vector[np.int64],
    bounds: Vector[np.int64],
    words: Vector[np.int32],
    word_bounds: Vector[np.int64],
    prior: Vector[np.float32],
    explained: Writable[Vector[np.float32]],
    others: Writable[Matrix[np.int32]],
    shares: Writable[Matrix[np.float32]],
    counting: bool,
) -> None:
    """Run one step of expectation maximisation over all features.

    Feature f occurs at `tokens[firsts[f]:firsts[f + 1]]`, and is translated by `others[f]` with the
    probabilities `shares[f]`. The first call adds what each feature contributes to each target word to
    `explained`. The second call, with `counting`, rewrites the table. In the first round the table is empty,
    and `prior` takes its place.
    """
    share, counts, seen = prior.copy(), np.zeros_like(prior), np.empty(len(prior), np.int32)
    for feature in range(len(firsts) - 1):
        known = others[feature].copy()
        share[known] += shares[feature]
        met = 0
        for token in tokens[firsts[feature] : firsts[feature + 1]]:
            pair = sentence[token]
            length, first, last = bounds[pair + 1] - bounds[pair], word_bounds[pair], word_bounds[pair + 1]
            place, step = (token - bounds[pair] + 0.5) / length, 1 / max(last - first, 1)
            for position in range(first, last):
                word = words[position]
                if share[word] > 0:
                    distance = TENSION * (place - (position - first + 0.5) * step)
                    weight = share[word] / (length * (1 + distance * distance))
                    if not counting:
                        explained[position] += weight
                        continue
                    if counts[word] == 0:
                        seen[met], met = word, met + 1
                    counts[word] += max(weight / explained[position], 1e-20)
        share[known] = prior[known]
        if counting and met:
            totals = counts[seen[:met]]
            best = np.argsort(-totals)[: others.shape[1]]
            others[feature], shares[feature] = NONE, 0
            others[feature, : len(best)] = seen[best]
            shares[feature, : len(best)] = totals[best] / (totals.sum() + SMOOTHING)
            counts[seen[:met]] = 0
