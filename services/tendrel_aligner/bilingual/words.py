"""The pairs of words that support a translation."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import Encoder, term_keys
from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_CLAUSE
from tendrel_aligner.bilingual.texts import Text

LONGEST_WORD = 8
LEAST_PAIR = 0.45
"""Two words are shown as a pair if their cosine is at least this."""
COMPOUND_BONUS = 0.12
DISPLACEMENT_COST = 0.02


class _Words(NamedTuple):
    """The spans of a text that may be words."""

    starts: Array
    ends: Array
    vectors: Array
    bonus: Array

    @classmethod
    def of(cls, encoder: Encoder, language: Language, rows: Array, flags: Array) -> Self:
        if language.has_spaces:
            starts, ends = written_words(flags)
            return cls(starts, ends, word_vectors(encoder, rows, starts, ends), np.zeros(len(starts)))
        starts, ends = runs_in_clauses(np.arange(len(rows)), flags, LONGEST_WORD)
        is_known = encoder.are_terms(term_keys(rows, starts, ends))
        starts, ends, is_known = (it[is_known | (ends - starts <= 2)] for it in (starts, ends, is_known))
        bonus = COMPOUND_BONUS * (is_known & (ends - starts > 1))
        return cls(starts, ends, word_vectors(encoder, rows, starts, ends), bonus)


def word_pairs(source: Text, target: Text) -> Array:
    """Return int[n, 4]: a span of the source and a span of the target. No token is in two pairs."""
    ours, theirs = (_Words.of(it.encoder, it.language, it.rows, it.flags) for it in (source, target))
    cosines = ours.vectors @ theirs.vectors.T
    a, b = np.nonzero(cosines >= LEAST_PAIR)
    # Prefer a term to its parts, and prefer the word that is at the same place in its sentence.
    merits = cosines[a, b] + ours.bonus[a] + theirs.bonus[b]
    merits -= DISPLACEMENT_COST * abs(ours.starts[a] / len(source.rows) - theirs.starts[b] / len(target.rows))
    spans = np.column_stack([ours.starts[a], ours.ends[a], theirs.starts[b], theirs.ends[b]])
    pairs, chosen = spans[np.argsort(-merits, kind="stable")], []
    while len(pairs):
        chosen.append(best := pairs[0])
        pairs = pairs[((pairs[:, 1::2] <= best[::2]) | (pairs[:, ::2] >= best[1::2])).all(axis=1)]
    return np.array(sorted(chosen, key=tuple), np.int64).reshape(-1, 4)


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
