"""The nearest wordings in the wanted works, whatever else the shards hold.

An Edge shard's graph knows nothing of works. So where other works' passages fill its answer, or where one
work's near-copies fill that of any graph, it is asked again for more.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tendrel.contracts.matches import Neighbourhood
from tendrel.runtime.arrays import Array, Columns, distinct, ranges
from tendrel.runtime.kernels import Vector, kernel
from tendrel_index.crowding import share_of, uncrowded
from tendrel_index.graphs import PART_SHIFT, Hits

WIDENING = 4
MOST_NEIGHBOURS = 4096
ROUND_SHARE = 0.25
"""What each further round may fetch, as a share of the first. On the bench set 40% of the passages have 16
neighbours and 14% have 64, so asking again for all of them would triple the time in the graphs."""
ROUND_NEIGHBOURS = 1 << 14
"""What a round may fetch in any case, in about a tenth of a second."""
SCANNED = 1 << 17
"""A widened round compares with every point if that takes no more comparisons than this, which a search can
afford. In a graph, a dense crowd of near-copies can leave a point behind it without any link to it."""


@dataclass(frozen=True, eq=False)
class Occurrences(Columns):
    """Where a shard's points occur, by point and then by work. Equal passages are one point."""

    point: Array
    digest: Array
    revision: Array
    start: Array
    end: Array


@dataclass(frozen=True, eq=False)
class Neighbours(Columns):
    """A wording near to a query, once for each work that has it in the rows `first:last` of `Occurrences`."""

    query: Array
    digest: Array
    score: Array
    revision: Array
    first: Array
    last: Array
    shard: Array
    """Which of the shards that share a graph has those rows."""


def nearest_wanted(
    ask: Callable[[Array, Neighbourhood], Hits],
    queries: Array,
    shards: Sequence[Occurrences],
    wanted: Sequence[int],
    rule: Neighbourhood,
    limit: int,
) -> list[Neighbours]:
    """Ask the shards' graph for `limit` points a query, and for more until the rule's limit is filled."""
    size = sum(int(rows.point[-1]) for rows in shards)
    budget = max(ROUND_NEIGHBOURS, int(ROUND_SHARE * len(queries) * limit))
    asked, found = np.arange(len(queries)), []
    while len(asked):
        is_widened = limit >= WIDENING * rule.limit
        scans = rule.exhaustive or (is_widened and len(asked) * size <= SCANNED)
        query, point, score = ask(queries[asked], replace(rule, limit=limit, exhaustive=scans))
        near = _in_shards((query, point, score), shards, wanted)
        kept, counted = _within_limit(near, rule, len(asked))
        answered = np.bincount(query, minlength=len(asked))
        lacking = (counted < rule.limit) & (
            np.bincount(near.query[kept], minlength=len(asked)) < rule.limit * len(wanted)
        )
        again = np.flatnonzero(lacking & (answered == limit) & (limit < MOST_NEIGHBOURS))
        limit = min(WIDENING * limit, MOST_NEIGHBOURS)
        # The nearer the last neighbour, the better those that may lie behind it.
        last_scores = score[np.cumsum(answered)[again] - 1]
        again = np.sort(again[np.argsort(-last_scores, kind="stable")[: budget // limit]])
        near = near[kept & ~np.isin(near.query, again)]
        found.append(replace(near, query=asked[near.query]))
        asked = asked[again]
    near = Neighbours.concatenate(found)
    return [near[near.shard == place] for place in range(len(shards))] if len(shards) > 1 else [near]


def chosen(by_shard: Sequence[Neighbours], rule: Neighbourhood, queries: int) -> list[Neighbours]:
    """What each shard keeps when the rule is applied to all of them as one."""
    near = Neighbours.concatenate(by_shard)
    if not len(near):
        return list(by_shard)
    examples, wordings = _wordings(near)
    kept = uncrowded(wordings, near.last - near.first, rule.max_occurrences)
    if len(by_shard) > 1:
        order = _best_first(near, examples, wordings)
        kept[order] &= _within_limit(near[order], rule, queries)[0]
    masks = np.split(kept, np.cumsum([len(own) for own in by_shard])[:-1])
    return [own[mask] for own, mask in zip(by_shard, masks, strict=True)]


def expanded(first: Array, last: Array) -> tuple[Array, Array]:
    """Every member of the ranges, after the row of its range."""
    return np.repeat(np.arange(len(first)), last - first), ranges(first, last)


def _wordings(near: Neighbours) -> tuple[Array, Array]:
    """A row of each distinct pair of a query and a wording, and the number of each row's pair."""
    return distinct(near.query.astype(np.int64) << 32 | distinct(near.digest)[1])


def _best_first(near: Neighbours, examples: Array, wordings: Array) -> Array:
    """Each shard rounds its vectors in its own way, and a wording must have one place in the order."""
    return np.lexsort((near.digest, -near.score[examples[wordings]], near.query))


def _in_shards(hits: Hits, shards: Sequence[Occurrences], wanted: Sequence[int]) -> Neighbours:
    if len(shards) == 1:
        return _in_works(hits, shards[0], 0, wanted)
    query, (places, point), score = hits[0], np.divmod(hits[1], 1 << PART_SHIFT), hits[2]
    masks = (places == place for place in range(len(shards)))
    near = Neighbours.concatenate(
        [
            _in_works((query[own], point[own], score[own]), shards[place], place, wanted)
            for place, own in enumerate(masks)
        ]
    )
    return near[_best_first(near, *_wordings(near))] if len(near) else near


def _in_works(hits: Hits, rows: Occurrences, shard: int, wanted: Sequence[int]) -> Neighbours:
    """A point's occurrences are read once, however many queries have found it."""
    query, point, score = hits
    points, labels = np.unique(point.astype(rows.point.dtype), return_inverse=True)
    label, row = expanded(np.searchsorted(rows.point, points), np.searchsorted(rows.point, points, "right"))
    revision = rows.revision[row]
    edges = np.flatnonzero(np.diff(label << 32 | revision, prepend=-1, append=-1))
    is_wanted = np.isin(revision[edges[:-1]], wanted)
    runs, sizes = edges[:-1][is_wanted], np.diff(edges)[is_wanted].astype(np.int32)
    bounds = np.searchsorted(label[runs], np.arange(len(points) + 1))
    hit, run = expanded(bounds[labels], bounds[labels + 1])
    first = row[runs].astype(np.int32)[run]
    place = first, first + sizes[run], np.full(len(first), shard, np.int16)
    return Neighbours(query[hit], rows.digest[first], score[hit], rows.revision[first], *place)


def _within_limit(near: Neighbours, rule: Neighbourhood, queries: int) -> tuple[Array, Array]:
    share = share_of(rule.limit) if rule.shares_limit else rule.limit
    return _count_wordings(
        near.query.astype(np.int32), near.digest, near.revision, rule.limit, share, queries
    )


@kernel
def _count_wordings(
    query: Vector[np.int32],
    digest: Vector[np.uint64],
    revision: Vector[np.int32],
    limit: int,
    share: int,
    queries: int,
) -> tuple[Array, Array]:
    """Return which of n `Neighbours`, by query and best first, are kept, and each query's counted wordings.

    A wording counts if it is among the first `share` of a work that has it. A work keeps `limit` at most.
    """
    kept, counted = np.zeros(len(query), np.bool_), np.zeros(queries, np.int64)
    ranks = np.full((revision.max() + 1 if len(query) else 0, 2), -1)  # by work: for which query, how many
    is_open = has_counted = False
    for row in range(len(query)):
        asker, work = query[row], revision[row]
        if row == 0 or asker != query[row - 1] or digest[row] != digest[row - 1]:
            is_open, has_counted = counted[asker] < limit, False
        if is_open:
            ranks[work, 1] = ranks[work, 1] + 1 if ranks[work, 0] == asker else 1
            ranks[work, 0] = asker
            kept[row] = ranks[work, 1] <= limit
            if ranks[work, 1] <= share and not has_counted:
                counted[asker] += 1
                has_counted = True
    return kept, counted
