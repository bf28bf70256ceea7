"""Learning where editors end clauses and sentences, to cut an unpunctuated text between words."""

import numpy as np

from tendrel.encoder import PAIR, PAUSE_ODDS, WORD, Bitext, Vocabulary
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel
from tendrel.text.tokens import ENDS_CLAUSE

SAMPLE_SENTENCES = 120_000
"""From each side of each bitext."""
LEARNING_RATE = 0.3


def train_punctuation(vocabulary: Vocabulary, bitexts: list[Bitext]) -> tuple[Array, Array]:
    """Return `Encoder.pauses` and `Encoder.endings`."""
    size, rng = len(vocabulary.keys) + 1, np.random.default_rng(0)
    pauses, squares = np.zeros((size, 3), np.float32), np.ones((size, 3), np.float32)
    clauses, sentences = np.zeros((2, size), np.float32)
    for bitext in bitexts:
        for language, side in zip(bitext.languages, bitext.sides, strict=True):
            chosen = rng.permutation(np.flatnonzero(np.diff(side.bounds[: bitext.sentences + 1])))
            starts, ends = (side.bounds[chosen[:SAMPLE_SENTENCES] + edge] for edge in (0, 1))
            ids, flags = (column[ranges(starts, ends)] for column in (side.ids, side.flags))
            rows = vocabulary.rows(ids, flags & ~np.uint8(ENDS_CLAUSE), language)
            _learn(rows, flags & ENDS_CLAUSE > 0, pauses, squares)
            words = rows[:, WORD] % size
            clauses += np.bincount(words[flags & ENDS_CLAUSE > 0], minlength=size)
            sentences += np.bincount(words[np.cumsum(ends - starts) - 1], minlength=size)
    return pauses, np.log((sentences + 2) / (np.maximum(clauses - sentences, 0) + 2))


@kernel
def _learn(
    rows: Matrix[np.int32],
    is_end: Vector[np.bool_],
    pauses: Writable[Matrix[np.float32]],
    squares: Writable[Matrix[np.float32]],
) -> None:
    """One pass of Adagrad on the logistic loss of `Encoder.pause_odds`. Unknown features keep no weight."""
    for token in range(len(rows) - pauses.shape[1]):
        odds = PAUSE_ODDS
        for ahead in range(pauses.shape[1]):
            for feature in range(PAIR + 1):
                odds += pauses[rows[token + ahead, feature], ahead]
        error = 1 / (1 + np.exp(-odds)) - is_end[token]
        for ahead in range(pauses.shape[1]):
            for feature in range(PAIR + 1):
                row = rows[token + ahead, feature]
                if row >= 0:
                    squares[row, ahead] += error * error
                    pauses[row, ahead] -= LEARNING_RATE * error / np.sqrt(squares[row, ahead])
