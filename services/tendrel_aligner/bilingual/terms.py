"""Finding a term's equivalents: the wordings nearest to the term, in the passages nearest to the term."""

from collections.abc import Callable

import numpy as np

from tendrel.encoder import FORM, NONE, WORD, Encoder, term_keys
from tendrel.language import Language
from tendrel.runtime.arrays import Array, among_first, distinct, ranges
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_CLAUSE, token_id
from tendrel_aligner.bilingual.evidence import Passage
from tendrel_aligner.bilingual.joined_text import JoinedText, non_overlapping
from tendrel_aligner.bilingual.words import LONGEST_WORD, runs_in_clauses, word_vectors

LONGEST_TERM = 16
PLACES_READ = 300
LEAST_EQUIVALENT = 0.4
BEHIND_BEST = 0.25
KNOWN_BONUS = 0.04
FREQUENCY_BONUS = 0.02
BOUND = 0.8
"""A wording is a fragment of a longer term if the same token adjoins it in this share of its places."""
FEWEST_PLACES = 3
PLACES_COMPARED = 60
ATTESTATIONS = 3


def is_term(passage: Passage, flags: Array) -> bool:
    """A term has no punctuation, and is very short or is in a glossary that the encoder was trained on."""
    size = len(passage.rows)
    if size > LONGEST_TERM or (flags[:-1] & ENDS_CLAUSE).any():
        return False
    key = term_keys(passage.rows, np.array([0]), np.array([size]))
    return size <= passage.language.rules.traits.TERM_TOKENS or bool(passage.encoder.are_terms(key)[0])


def equivalents(term: Passage, searched: JoinedText) -> tuple[Array, Array, Array, Array]:
    """The start, end, key and cosine of the likeliest rendering in each of the nearest clauses."""
    encoder, (rows, flags) = term.encoder, as_terms(searched.language, searched.rows, searched.flags)
    spans = searched.nearest(term.vector, max(6.0, term.expected), PLACES_READ, 2)
    longest = min(LONGEST_TERM + LONGEST_WORD, int(2.5 * term.expected) + 3)
    starts, ends = runs_in_clauses(np.unique(ranges(*spans)), flags, longest)
    inside = ends <= searched.limits(starts)[1]
    starts, ends = starts[inside], ends[inside]
    examples, labels = distinct(keys := term_keys(rows, starts, ends))
    cosines = (word_vectors(encoder, rows, starts[examples], ends[examples]) @ term.vector)[labels]
    good = cosines >= LEAST_EQUIVALENT
    starts, ends, keys, cosines, counts = (
        it[good] for it in (starts, ends, keys, cosines, np.bincount(labels)[labels])
    )

    is_known, is_fragment = encoder.are_terms(keys), np.zeros(len(keys), bool)
    for shorter in (term_keys(rows, starts + 1, ends), term_keys(rows, starts, ends - 1)):
        is_bound = (counts >= FEWEST_PLACES) & (counts >= BOUND * _counts(keys, shorter))
        is_fragment |= np.isin(keys, shorter[is_bound])
    merits = cosines + KNOWN_BONUS * is_known * np.sqrt(ends - starts)
    is_particle = are_particles(encoder, searched.language, searched.rows)
    whole = np.flatnonzero((is_known | ~(is_fragment | is_particle[starts])) & ~is_particle[ends - 1])
    kept = whole[non_overlapping(starts[whole], ends[whole], merits[whole], PLACES_READ)]
    return starts[kept], ends[kept], keys[kept], cosines[kept]


def attested(
    encoder: Encoder,
    keys: Array,
    cosines: Array,
    revisions: Array,
    text_at: Callable[[int], tuple[Array, bool]],
) -> tuple[Array, Array]:
    """Return a few places for each equivalent, and the equivalent's rank for each place.

    The best equivalent is first, and its places are in different works if possible. `text_at` gives the
    encoder's rows for the tokens of a place, and whether nothing is attached to them there.
    """
    _, examples, labels, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    is_known = encoder.are_terms(keys[examples])
    merits = cosines[examples] + KNOWN_BONUS * is_known + FREQUENCY_BONUS * np.log(counts)
    places, ranks, wordings = [], [], list[bytes]()
    for label in np.argsort(-merits, kind="stable")[: np.sum(merits >= merits.max(initial=0) - BEHIND_BEST)]:
        own = np.flatnonzero(labels == label)
        wording = text_at(int(own[0]))[0][:, WORD].tobytes()
        if is_known[label] or not any(wording in better or better in wording for better in wordings):
            wordings.append(wording)
            own = own[:PLACES_COMPARED]
            is_inflected = np.array([not text_at(place)[1] for place in own.tolist()])
            chosen = own[np.lexsort((~among_first(revisions[own], 1), is_inflected))][:ATTESTATIONS]
            places += chosen.tolist()
            ranks += [len(wordings)] * len(chosen)
    return np.array(places, np.int64), np.array(ranks, np.int32)


def as_terms(language: Language, rows: Array, flags: Array) -> tuple[Array, Array]:
    """The rows without attached particles, and the flags with `ENDS_CLAUSE` where a term must end."""
    if language.has_spaces:
        return rows, flags | np.append(flags[1:] & CONTINUES_COMPOUND == 0, True) * np.uint8(ENDS_CLAUSE)
    rows = rows.copy()
    rows[:, FORM] = NONE
    return rows, flags


def are_particles(encoder: Encoder, language: Language, rows: Array) -> Array:
    """Which tokens are particles.

    No equivalent ends with a particle, and only a glossary's term may begin with a particle.
    """

    def as_written(rows: Array) -> Array:
        return np.where(rows[:, FORM] == NONE, rows[:, WORD], rows[:, FORM])

    ids = np.array(list(map(token_id, language.rules.particles.NEVER_END_A_TERM)), np.uint32)
    particles = as_written(encoder.vocabulary.rows(ids, np.zeros(len(ids), np.uint8), language))
    return np.isin(as_written(rows), particles[particles != NONE])


def _counts(keys: Array, wanted: Array) -> Array:
    keys = np.sort(keys)
    return np.asarray(np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted))
