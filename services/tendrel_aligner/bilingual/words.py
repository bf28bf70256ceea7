"""Single words: those that support a translation, and the equivalents of a term."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.arrays import Array, among_first, distinct, ranges
from tendrel.encoder import PAIR, Encoder, term_keys
from tendrel.language import Language
from tendrel.tokens import ENDS_CLAUSE
from tendrel.vectors import unit
from tendrel_aligner.bilingual.evidence import Passage
from tendrel_aligner.bilingual.haystack import Haystack, apart

LONGEST_WORD = 8
LEAST_PAIR = 0.45
"""The cosine from which two words are shown as a pair."""
COMPOUND_BONUS = 0.12
DISPLACEMENT_COST = 0.02
ALWAYS_A_TERM = {Language.CHINESE: 3, Language.TIBETAN: 2}
LONGEST_TERM = 16
PLACES_READ = 300
LEAST_EQUIVALENT = 0.4
BEHIND_BEST = 0.25
KNOWN_BONUS = 0.04
FREQUENCY_BONUS = 0.02
ATTESTATIONS = 3


class _Words(NamedTuple):
    """The spans of a text that may be words."""

    starts: Array
    ends: Array
    vectors: Array
    bonus: Array

    @classmethod
    def of(cls, encoder: Encoder, rows: Array, flags: Array) -> Self:
        starts, ends = _runs_in_clauses(np.arange(len(rows)), flags, LONGEST_WORD)
        is_known = encoder.are_terms(term_keys(rows, starts, ends))
        starts, ends, is_known = (it[is_known | (ends - starts <= 2)] for it in (starts, ends, is_known))
        bonus = COMPOUND_BONUS * (is_known & (ends - starts > 1))
        return cls(starts, ends, _vectors(encoder, rows, starts, ends), bonus)


def is_term(passage: Passage, flags: Array) -> bool:
    """Without punctuation, and either very short or in a glossary that the encoder was trained on."""
    size = len(passage.rows)
    if size > LONGEST_TERM or (flags[:-1] & ENDS_CLAUSE).any():
        return False
    key = term_keys(passage.rows, np.array([0]), np.array([size]))
    return size <= ALWAYS_A_TERM[passage.language] or bool(passage.encoder.are_terms(key)[0])


def word_pairs(
    encoder: Encoder, source: Array, source_flags: Array, target: Array, target_flags: Array
) -> Array:
    """int[n, 4]: spans of the source and of the target, given by their rows. Each token is in one at most."""
    ours, theirs = _Words.of(encoder, source, source_flags), _Words.of(encoder, target, target_flags)
    cosines = ours.vectors @ theirs.vectors.T
    a, b = np.nonzero(cosines >= LEAST_PAIR)
    # A term before its parts; and of two like words, the one at the same place in its sentence.
    merits = cosines[a, b] + ours.bonus[a] + theirs.bonus[b]
    merits -= DISPLACEMENT_COST * abs(ours.starts[a] / len(source) - theirs.starts[b] / len(target))
    spans = np.column_stack([ours.starts[a], ours.ends[a], theirs.starts[b], theirs.ends[b]])
    pairs, chosen = spans[np.argsort(-merits, kind="stable")], []
    while len(pairs):
        chosen.append(best := pairs[0])
        pairs = pairs[((pairs[:, 1::2] <= best[::2]) | (pairs[:, ::2] >= best[1::2])).all(axis=1)]
    return np.array(sorted(chosen, key=tuple), np.int64).reshape(-1, 4)


def equivalents(term: Passage, haystack: Haystack) -> tuple[Array, Array, Array, Array]:
    """The start, end, key and cosine of the likeliest rendering in each of the nearest clauses."""
    encoder, rows = term.encoder, haystack.rows
    spans = haystack.nearest(term.vector, max(6.0, term.expected), PLACES_READ, 2)
    longest = min(LONGEST_TERM + LONGEST_WORD, int(2.5 * term.expected) + 2)
    starts, ends = _runs_in_clauses(np.unique(ranges(*spans)), haystack.flags, longest)
    inside = ends <= haystack.limits(starts)[1]
    starts, ends = starts[inside], ends[inside]
    examples, labels = distinct(keys := term_keys(rows, starts, ends))
    cosines = (_vectors(encoder, rows, starts[examples], ends[examples]) @ term.vector)[labels]
    good = np.flatnonzero(cosines >= LEAST_EQUIVALENT)
    merits = cosines[good] + KNOWN_BONUS * encoder.are_terms(keys[good])
    kept = good[apart(starts[good], ends[good], merits, PLACES_READ)]
    return starts[kept], ends[kept], keys[kept], cosines[kept]


def attested(encoder: Encoder, keys: Array, cosines: Array, revisions: Array) -> tuple[Array, Array]:
    """A few of the places of each equivalent, best first and in different works if possible; and its rank."""
    _, examples, labels, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    merits = (
        cosines[examples] + KNOWN_BONUS * encoder.are_terms(keys[examples]) + FREQUENCY_BONUS * np.log(counts)
    )
    ranks = np.argsort(np.argsort(-merits, kind="stable"))[labels] + 1
    order = np.lexsort((~among_first(labels.astype(np.int64) << 32 | revisions, 1), ranks))
    order = order[among_first(ranks[order], ATTESTATIONS)]
    order = order[merits[labels[order]] >= merits.max(initial=0) - BEHIND_BEST]
    return order, ranks[order]


def _runs_in_clauses(positions: Array, flags: Array, longest: int) -> tuple[Array, Array]:
    """Every span of up to so many tokens that begins at one of the positions, and crosses no clause mark."""
    clause_ends = np.append(np.flatnonzero(flags & ENDS_CLAUSE) + 1, len(flags))
    reach = np.minimum(positions + longest, clause_ends[np.searchsorted(clause_ends, positions, "right")])
    return np.repeat(positions, reach - positions), ranges(positions, reach) + 1


def _vectors(encoder: Encoder, rows: Array, starts: Array, ends: Array) -> Array:
    """Of words by themselves, without the pair that leads into each."""
    return unit(encoder.sums(rows, starts, ends) - encoder.vectors[rows[starts, PAIR]])
