"""Which works a book duplicates, contains or is a part of, told from the order of their parallels.

Scattered parallels prove nothing, since a large sūtra has every stock phrase of a small one. Only those count
that follow each other in both works.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tendrel.contracts.matches import SpanPairs
from tendrel.language import Language
from tendrel.queries.parallels import disjoint
from tendrel.records import Relation
from tendrel.runtime.arrays import Array, groups, sort_order
from tendrel.store.files import ServedRevision

LEAST_SIMILARITY = 0.6
"""Parallels that are less alike are of another translation or a paraphrase."""
MOST_OF = 0.7
"""A work is in another if this share of it is. Prefaces and colophons are seldom copied with a text."""
# These lengths are in Chinese characters, or their equivalent. They were set by reading the Taishō's results.
NEAR, FAR = 60, 3000
"""A parallel carries on from another if it is near in one work and not far in the other, as verses are that
a commentary takes one by one."""
SHORTEST_SECTION, SECTION_SHARE = 150, 0.2
"""A run of parallels counts if it has this length, or this share of the shorter work."""
LONG_SECTION = 1000
"""Works that are mostly different overlap if they have a run of this length, or of both of the above."""
LOOK_BACK = 8
"""So many stray parallels may lie between two of a run."""
DENSE = 0.5
"""In a continuous copy, the parallels fill at least this share of the place in both works."""


class Copy(NamedTuple):
    """What a work has of another."""

    other: ServedRevision
    relation: Relation
    share: float
    other_share: float
    similarity: float
    is_scattered: bool
    places: Array
    """int[n, 4]: the start and end in the work, and then in the other. In the order of the work."""


def find_copies(
    work: ServedRevision, others: Mapping[int, ServedRevision], pairs: SpanPairs, similarity: Array
) -> Iterator[Copy]:
    """`pairs` are the work's parallels in code points. Their `target` is a key of `others`."""
    rows = _outermost(pairs, np.flatnonzero(similarity >= LEAST_SIMILARITY))
    totals = np.bincount(pairs.target[rows], (pairs.source_end - pairs.source_start)[rows])
    for target, own in groups(pairs.target[rows]):
        other = others[target]
        least = min(SHORTEST_SECTION * _scale(work), SECTION_SHARE * _shorter(work, other))
        is_candidate = other != work and totals[target] >= least
        if is_candidate and (copy := _copy(work, other, pairs[rows[own]], similarity[rows[own]], least)):
            yield copy


def _scale(work: ServedRevision) -> float:
    """The code points that say as much as one Chinese character."""
    return Language(work.language).rules.traits.RELATIVE_LENGTH * work.characters / max(work.tokens, 1)


def _shorter(work: ServedRevision, other: ServedRevision) -> float:
    """The length of the shorter, in such code points as the first has."""
    return min(work.tokens, other.tokens) * work.characters / max(work.tokens, 1)


def _outermost(pairs: SpanPairs, rows: Array) -> Array:
    """The rows that no other with the same target contains, by target and start. Their ends rise too."""
    rows = rows[sort_order(pairs.target[rows], pairs.source_start[rows], -pairs.source_end[rows])]
    ends = pairs.target[rows].astype(np.int64) << 32 | pairs.source_end[rows]
    return np.asarray(rows[np.diff(np.maximum.accumulate(ends), prepend=-1) > 0])


def _copy(
    work: ServedRevision, other: ServedRevision, pairs: SpanPairs, similarity: Array, least: float
) -> Copy | None:
    scale = _scale(work)
    run, lengths = _runs(pairs, NEAR * scale, FAR * scale), _new_lengths(pairs.source_start, pairs.source_end)
    if not (counts := np.bincount(run, lengths)[run] >= least).any():
        return None
    pairs, run, lengths, similarity = pairs[counts], run[counts], lengths[counts], similarity[counts]
    order = sort_order(pairs.target_start)
    covered = np.array(
        [lengths.sum(), _new_lengths(pairs.target_start[order], pairs.target_end[order]).sum()]
    )
    shares = covered / (work.characters, other.characters)
    # A passage that one of the two repeats is no larger for that.
    tokens = float((shares * (work.tokens, other.tokens)).min())
    has_it, is_in_it = tokens >= MOST_OF * other.tokens, tokens >= MOST_OF * work.tokens
    spans = np.array([_extent(pairs[rows]) for _, rows in groups(run)])
    weights = np.bincount(run, lengths)[np.unique(run)]
    is_dense = weights >= DENSE * np.maximum(
        *(np.diff(spans)[:, ::2].T * [[1], [_scale(work) / _scale(other)]])
    )
    long = min(LONG_SECTION * scale, max(SHORTEST_SECTION * scale, SECTION_SHARE * _shorter(work, other)))
    if not (has_it or is_in_it):
        if not (is_long := is_dense & (weights >= long)).any():
            return None
        spans, weights, is_dense = spans[is_long], weights[is_long], is_dense[is_long]
    relations: list[Relation] = ["overlaps", "contains", "part_of", "duplicates"]
    return Copy(
        other=other,
        relation=relations[has_it + 2 * is_in_it],
        share=float(shares[0]),
        other_share=float(shares[1]),
        similarity=float(np.average(similarity, weights=lengths)),
        is_scattered=bool(weights[is_dense].sum() < weights.sum() / 2),
        places=_joined(spans, NEAR * scale, FAR * scale),
    )


def _runs(pairs: SpanPairs, near: float, far: float) -> Array:
    """For each parallel, the first row of its run."""
    first = np.arange(len(pairs))
    for back in range(min(LOOK_BACK, len(pairs) - 1), 0, -1):
        ours = pairs.source_start[back:] - pairs.source_end[:-back]
        theirs = pairs.target_start[back:] - pairs.target_end[:-back]
        follows = (np.minimum(ours, theirs) <= near) & (np.maximum(ours, theirs) <= far)
        follows &= (theirs >= ours.clip(max=0) - near) & (pairs.target_end[back:] > pairs.target_end[:-back])
        first[back:][follows] = np.flatnonzero(follows)
    while (first != (further := first[first])).any():
        first = further
    return first


def _new_lengths(starts: Array, ends: Array) -> Array:
    starts, ends = disjoint(starts, ends)
    return np.asarray(ends - starts)


def _extent(pairs: SpanPairs) -> tuple[int, int, int, int]:
    return pairs.source_start[0], pairs.source_end[-1], pairs.target_start.min(), pairs.target_end.max()


def _joined(spans: Array, near: float, far: float) -> Array:
    """Runs that follow each other in both works are one place."""
    places = spans[:1].tolist()
    for start, end, other_start, other_end in spans[1:].tolist():
        last = places[-1]
        if end <= last[1]:
            continue
        if start - last[1] <= far and min(start - last[1], 0) - near <= other_start - last[3] <= far:
            last[1], last[3] = end, max(other_end, last[3])
        else:
            places.append([start, end, other_start, other_end])
    return np.array(places)
