"""The pairs of words that support a translation."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import Encoder, term_keys
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.kernels import Matrix, kernel
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_CLAUSE
from tendrel_aligner.bilingual.texts import Text

LONGEST_WORD = 8
LEAST_PAIR = 0.45
"""Two words are shown as a pair if their cosine is at least this."""
COMPOUND_BONUS = 0.12
DISPLACEMENT_COST = 0.02


class Words(NamedTuple):
    """The spans of a text that may be words."""

    starts: Array
    ends: Array
    vectors: Array
    bonus: Array
    length: int
    """Of the text."""

    @classmethod
    def of(cls, text: Text) -> Self:
        encoder, rows, flags = text.encoder, text.rows, text.flags
        if text.language.has_spaces:
            starts, ends = written_words(flags)
            return cls(
                starts, ends, word_vectors(encoder, rows, starts, ends), np.zeros(len(starts)), len(rows)
            )
        starts, ends = runs_in_clauses(np.arange(len(rows)), flags, LONGEST_WORD)
        is_known = encoder.are_terms(term_keys(rows, starts, ends))
        starts, ends, is_known = (it[is_known | (ends - starts <= 2)] for it in (starts, ends, is_known))
        bonus = COMPOUND_BONUS * (is_known & (ends - starts > 1))
        return cls(starts, ends, word_vectors(encoder, rows, starts, ends), bonus, len(rows))


def word_pairs(ours: Words, theirs: Words) -> Array:
    """Return int[n, 4]: a span of one text and a span of the other. No token is in two pairs."""
    cosines = ours.vectors @ theirs.vectors.T
    a, b = np.nonzero(cosines >= LEAST_PAIR)
    # Prefer a term to its parts, and prefer the word that is at the same place in its sentence.
    merits = cosines[a, b] + ours.bonus[a] + theirs.bonus[b]
    merits -= DISPLACEMENT_COST * abs(ours.starts[a] / ours.length - theirs.starts[b] / theirs.length)
    spans = np.column_stack([ours.starts[a], ours.ends[a], theirs.starts[b], theirs.ends[b]])
    pairs = spans[np.argsort(-merits, kind="stable")]
    pairs = pairs[_first_apart(pairs, ours.length, theirs.length)]
    return np.asarray(pairs[np.argsort(pairs[:, 0])])


@kernel
def _first_apart(pairs: Matrix[np.int64], ours: int, theirs: int) -> Array:
    """bool[n]: which rows of int[n, 4] share no token with a chosen row before them."""
    is_chosen, here, there = (
        np.zeros(len(pairs), np.bool_),
        np.zeros(ours, np.bool_),
        np.zeros(theirs, np.bool_),
    )
    for row in range(len(pairs)):
        start, end, other_start, other_end = pairs[row]
        if not (here[start:end].any() or there[other_start:other_end].any()):
            is_chosen[row] = here[start:end] = there[other_start:other_end] = True
    return is_chosen


def runs_in_clauses(positions: Array, flags: Array, longest: int) -> tuple[Array, Array]:
    """Return every span of up to `longest` tokens that begins at a position and stays in its clause."""
    clause_ends = np.append(np.flatnonzero(flags & ENDS_CLAUSE) + 1, len(flags))
    reach = np.minimum(positions + longest, clause_ends[np.searchsorted(clause_ends, positions, "right")])
    return np.repeat(positions, reach - positions), ranges(positions, reach) + 1


def written_words(flags: Array) -> tuple[Array, Array]:
    """The starts and ends of the words of a language that has spaces."""
    starts = np.union1d(np.flatnonzero(flags & CONTINUES_COMPOUND == 0), np.arange(min(len(flags), 1)))
    return starts, np.append(starts, len(flags))[1:]


def word_vectors(encoder: Encoder, rows: Array, starts: Array, ends: Array) -> Array:
    return unit(encoder.sums(rows, starts, ends, alone=True))
