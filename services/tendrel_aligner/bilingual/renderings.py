"""Finding the words that render a term at each of its places in an alignment.

The encoder knows the usual renderings. A translator's own show by occurring wherever the term does. And a
word that renders some other word of the sentence does not render the term.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tendrel.contracts.bilingual import Beads, Regions, TranslationSpans
from tendrel.contracts.vectors import unit
from tendrel.encoder import WORD, term_keys
from tendrel.language import LanguagePair
from tendrel.runtime.arrays import Array, Columns, among_first, groups, ranges
from tendrel_aligner.bilingual.joined_text import non_overlapping
from tendrel_aligner.bilingual.terms import LONGEST_TERM, are_particles, as_terms
from tendrel_aligner.bilingual.texts import Text
from tendrel_aligner.bilingual.words import runs_in_clauses, word_vectors

# Chosen by reading the glossaries of some twenty terms in works outside the gold.
ASSOCIATION_WEIGHT = 0.5
FEW_ROWS = 3
"""Added to the rows that an association is counted in, so that one or two prove little."""
LEAST_COSINE = 0.08
LEAST_MERIT = 0.3
TAKEN_COST = 0.6
"""For how much better another word of the sentence explains a token than the term does."""
USUAL_COSINE = 0.25
"""Some word of a sentence comes so near to almost any token."""
KNOWN_BONUS = 0.04
PART_SHARE = 0.9
"""A known word wins over a part of it if it has this share of that part's cosine."""
OTHER_WORDS = 3
"""The other words of a sentence are its runs of up to so many characters."""
PLACES_IN_TERM = 200
USUAL_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class _Wordings(Columns):
    """Spans that may render the term, each in one row of the alignment."""

    row: Array
    start: Array
    end: Array
    key: Array
    merit: Array


def renderings(source: Text, places: Regions, target: Text, pairs: Beads) -> TranslationSpans:
    """Return a span of the target for each of the sorted places, which is empty if nothing renders it.

    `pairs` has the source as its first side. A span's `equivalent` is a key that is the same for one wording.
    """
    rows, found = pairs.rows_at(places.start), np.zeros((3, len(places)), np.int32)
    merits = np.zeros(len(places), np.float32)
    vectors = word_vectors(
        source.encoder, source.rows, places.start[:PLACES_IN_TERM], places.end[:PLACES_IN_TERM]
    )
    term = unit(vectors.sum(axis=0, keepdims=True))[0]
    size = (
        float(np.median(places.end - places.start)) * LanguagePair(source.language, target.language).stretch
    )
    wordings = _wordings(
        term, min(LONGEST_TERM, round(2 * size) + 2), target, pairs, np.unique(rows[rows >= 0])
    )
    places_in, by_row = dict(groups(rows)), dict[int, tuple[_Wordings, Array]]()
    for row, own in groups(wordings.row):
        taken = _taken(term, source, places[places_in[row]], target, pairs[row : row + 1], wordings[own])
        by_row[row] = wordings[own], wordings.merit[own] - taken
    first = _Wordings.concatenate([_best(*it, len(places_in[row])) for row, it in by_row.items()])
    counts, fragments = Counter(first.key.tolist()), _fragments(target, first)
    for row, (rivals, own) in by_row.items():
        here, bead = places_in[row], pairs[row : row + 1]
        own = np.where(np.isin(rivals.key, fragments), 0, _with_habits(rivals, own, counts))
        chosen = _best(rivals, own, len(here))
        ours = (places.start[here] - bead.first_start) / (bead.first_end - bead.first_start)
        theirs = (chosen.start - bead.second_start) / (bead.second_end - bead.second_start)
        for number, place in _matched(theirs, ours):
            found[:, here[place]] = chosen.start[number], chosen.end[number], chosen.key[number]
            merits[here[place]] = chosen.merit[number]
    return TranslationSpans(places.revision, found[0], found[1], merits, found[2])


def _best(rivals: _Wordings, merits: Array, most: int) -> _Wordings:
    rivals = replace(rivals, merit=merits)[merits >= LEAST_MERIT]
    return rivals[non_overlapping(rivals.start, rivals.end, rivals.merit, most)]


def _fragments(target: Text, chosen: _Wordings) -> Array:
    """The keys of the single tokens that are parts of a commoner rendering, as 菩 is of 菩薩."""
    _, examples, counts = np.unique(chosen.key, return_index=True, return_counts=True)
    words = [set(target.rows[chosen.start[it] : chosen.end[it], WORD].tolist()) for it in examples]
    is_fragment = [
        len(word) == 1
        and any(word < other and count < more for other, more in zip(words, counts, strict=True))
        for word, count in zip(words, counts, strict=True)
    ]
    return np.asarray(chosen.key[examples[np.array(is_fragment, bool)]])


def _with_habits(rivals: _Wordings, merits: Array, counts: Counter[int]) -> Array:
    """The merits in a second round, which knows how often the first has chosen each wording.

    A translator's usual word of several tokens needs no other evidence. It wins over a part of itself, and
    over a rarer wording that it is a part of.
    """
    own = np.array([counts[key] for key in rivals.key.tolist()])
    is_usual = (own >= max(FEW_ROWS, USUAL_SHARE * counts.total())) & (rivals.end - rivals.start > 1)
    merits = np.where(is_usual, np.maximum(merits, rivals.merit), merits)
    for row in np.flatnonzero(is_usual):
        overlaps = (rivals.start < rivals.end[row]) & (rivals.end > rivals.start[row])
        is_part = (rivals.start >= rivals.start[row]) & (rivals.end <= rivals.end[row])
        merits[row] = merits[is_part | overlaps & ~is_usual].max() + KNOWN_BONUS
    return np.asarray(merits)


def _wordings(term: Array, longest: int, target: Text, pairs: Beads, with_term: Array) -> _Wordings:
    """The wordings in the rows that have the term, with the merit that each has wherever it stands."""
    encoder, (rows, flags) = target.encoder, as_terms(target.language, target.rows, target.flags)
    row_of = np.full(len(rows), -1, np.int64)
    row_of[ranges(pairs.second_start, pairs.second_end)] = np.repeat(
        np.arange(len(pairs)), pairs.second_end - pairs.second_start
    )
    is_particle = are_particles(encoder, target.language, target.rows)

    def spans(positions: Array) -> tuple[Array, Array, Array]:
        starts, ends = runs_in_clauses(positions, flags, longest)
        is_fit = (row_of[starts] == row_of[ends - 1]) & ~is_particle[ends - 1]
        is_fit &= ends - starts > target.language.has_spaces
        return starts[is_fit], ends[is_fit], term_keys(rows, starts[is_fit], ends[is_fit])

    starts, ends, keys = spans(ranges(pairs.second_start[with_term], pairs.second_end[with_term]))
    names, examples, labels = np.unique(keys, return_index=True, return_inverse=True)
    cosines = word_vectors(encoder, rows, starts[examples], ends[examples]) @ term
    is_near = cosines >= LEAST_COSINE
    # Only a span that begins like a likely wording can be one.
    beginnings = np.flatnonzero(np.isin(rows[:, WORD], rows[starts[examples[is_near]], WORD]) & (row_of >= 0))
    anywhere, _, their_keys = spans(beginnings)
    together, in_all = (
        _rows_with(names, own, row_of[at]) for own, at in ((keys, starts), (their_keys, anywhere))
    )
    by_chance = in_all * len(with_term) / len(pairs)
    association = (together - by_chance) / np.sqrt(
        (np.maximum(in_all, together) + FEW_ROWS) * (len(with_term) + FEW_ROWS)
    )
    sizes, is_known = (ends - starts)[examples], encoder.are_terms(names)
    merits = cosines + ASSOCIATION_WEIGHT * association + KNOWN_BONUS * is_known * np.sqrt(sizes - 1)
    own = merits[labels]
    for shorter in (term_keys(rows, starts + 1, ends), term_keys(rows, starts, ends - 1)):
        part = np.searchsorted(names, shorter).clip(max=len(names) - 1)
        is_whole = (
            (names[part] == shorter) & is_known[labels] & (cosines[labels] >= PART_SHARE * cosines[part])
        )
        own = np.where(is_whole, np.maximum(own, merits[part] + KNOWN_BONUS), own)
    kept = is_near[labels] & (own >= LEAST_MERIT) & (is_known[labels] | ~is_particle[starts])
    return _Wordings(row_of[starts], starts, ends, keys.view(np.int32), own)[kept]


def _rows_with(names: Array, keys: Array, rows: Array) -> Array:
    """For each of the sorted names, in how many different rows it is among the keys."""
    keys = np.sort(keys[among_first(keys.astype(np.int64) << 31 | rows, 1)])
    return np.asarray(np.searchsorted(keys, names, "right") - np.searchsorted(keys, names))


def _taken(
    term: Array, source: Text, places: Regions, target: Text, bead: Beads, wordings: _Wordings
) -> Array:
    """For each wording, the cost of its first or last token's being a rendering of another word."""
    others = np.setdiff1d(ranges(bead.first_start, bead.first_end), ranges(places.start, places.end))
    starts, ends = runs_in_clauses(others, source.flags, round(OTHER_WORDS * source.scale))
    is_other = (ends <= bead.first_end) & (
        (starts[:, None] >= places.end) | (ends[:, None] <= places.start)
    ).all(axis=1)
    words = word_vectors(source.encoder, source.rows, starts[is_other], ends[is_other])
    width = np.minimum(round(target.scale), wordings.end - wordings.start)
    costs = []
    for first in (wordings.start, wordings.end - width):
        edges = word_vectors(target.encoder, target.rows, first, first + width)
        costs.append((edges @ words.T).max(axis=1, initial=0) - np.maximum(edges @ term, USUAL_COSINE))
    return np.asarray(TAKEN_COST * np.maximum(*costs).clip(0))


def _matched(theirs: Array, ours: Array) -> list[tuple[int, int]]:
    """Pair renderings with places of the term: in order if they are as many, or else by nearness."""
    if len(theirs) == len(ours):
        return list(zip(np.argsort(theirs).tolist(), range(len(ours)), strict=True))
    distances, pairs = abs(theirs[:, None] - ours), []
    for number, row in enumerate(distances):
        pairs.append((number, place := int(row.argmin())))
        distances[:, place] = np.inf
    return pairs
