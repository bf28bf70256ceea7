"""The nearest wordings in the wanted works, whatever else the shards hold.

A graph knows nothing of works. So where other works' passages, or one work's near-copies, fill its answer,
it is asked again for more.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tendrel.contracts.matches import Neighbourhood
from tendrel.runtime.arrays import Array, Columns, distinct, ranges
from tendrel.runtime.kernels import Vector, kernel
from tendrel_index.crowding import share_of, uncrowded
from tendrel_index.graphs import Hits

WIDENING = 4
MOST_NEIGHBOURS = 4096
ROUND_SHARE = 0.25
"""What each further round may fetch, as a share of the first. On the bench set 40% of the passages have 16
neighbours and 14% have 64, so asking again for all of them would triple the time in the graphs."""
ROUND_NEIGHBOURS = 1 << 14
"""What a round may fetch in any case, in about a tenth of a second."""
SCANNED = 1 << 20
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


def nearest_wanted(
    ask: Callable[[Array, Neighbourhood], Hits],
    queries: Array,
    rows: Occurrences,
    wanted: Sequence[int],
    rule: Neighbourhood,
    limit: int,
) -> Neighbours:
    """Ask a shard's graph for `limit` points a query, and for more until the rule's limit is filled."""
    budget = max(ROUND_NEIGHBOURS, int(ROUND_SHARE * len(queries) * limit))
    asked, found = np.arange(len(queries)), []
    while len(asked):
        is_widened = limit >= WIDENING * rule.limit
        scans = rule.exhaustive or (is_widened and len(asked) * int(rows.point[-1]) <= SCANNED)
        query, point, score = ask(queries[asked], replace(rule, limit=limit, exhaustive=scans))
        near = _in_works((query, point, score), rows, wanted)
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
    return Neighbours.concatenate(found)


def chosen(by_shard: Sequence[Neighbours], rule: Neighbourhood, queries: int) -> list[Neighbours]:
    """What each shard keeps when the rule is applied to all of them as one."""
    near = Neighbours.concatenate(by_shard)
    if not len(near):
        return list(by_shard)
    examples, wordings = distinct(near.query.astype(np.int64) << 32 | distinct(near.digest)[1])
    kept = uncrowded(wordings, near.last - near.first, rule.max_occurrences)
    if len(by_shard) > 1:
        # Each shard rounds its vectors in its own way, and a wording must have one place in the order.
        order = np.lexsort((near.digest, -near.score[examples[wordings]], near.query))
        kept[order] &= _within_limit(near[order], rule, queries)[0]
    masks = np.split(kept, np.cumsum([len(own) for own in by_shard])[:-1])
    return [own[mask] for own, mask in zip(by_shard, masks, strict=True)]


def expanded(first: Array, last: Array) -> tuple[Array, Array]:
    """Every member of the ranges, after the row of its range."""
    return np.repeat(np.arange(len(first)), last - first), ranges(first, last)


def _in_works(hits: Hits, rows: Occurrences, wanted: Sequence[int]) -> Neighbours:
    """A point's occurrences are read once, however many queries have found it."""
    query, point, score = hits
    points, labels = np.unique(point, return_inverse=True)
    label, row = expanded(np.searchsorted(rows.point, points), np.searchsorted(rows.point, points, "right"))
    revision = rows.revision[row]
    edges = np.flatnonzero(np.diff(label << 32 | revision, prepend=-1, append=-1))
    is_wanted = np.isin(revision[edges[:-1]], wanted)
    runs, sizes = edges[:-1][is_wanted], np.diff(edges)[is_wanted].astype(np.int32)
    bounds = np.searchsorted(label[runs], np.arange(len(points) + 1))
    hit, run = expanded(bounds[labels], bounds[labels + 1])
    first = row[runs].astype(np.int32)[run]
    return Neighbours(
        query[hit], rows.digest[first], score[hit], rows.revision[first], first, first + sizes[run]
    )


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
