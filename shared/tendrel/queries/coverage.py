"""How thickly parallels lie over a work: the numbers behind a heat map."""

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError
from tendrel.queries.parallels import SelectedParallels, disjoint
from tendrel.queries.ranges import range_in
from tendrel.records import Coverage
from tendrel.requests import ParallelFilter
from tendrel.runtime.arrays import Array


def read_coverage(context: Context, work: str, where: ParallelFilter, bins: int) -> Coverage:
    """Cover the filter's range. There are never more bins than code points."""
    if bins < 1:
        raise BadInputError(f"A range cannot have {bins} bins. Ask for 1 or more.")
    chosen = SelectedParallels(context, work, where)
    source, rows = chosen.view.source, chosen.view.rows
    start, end = range_in(source, where.start or 0, where.end)
    bins = min(bins, end - start)
    edges = start + (end - start) * np.arange(bins + 1) // max(bins, 1)
    spans = rows.source_start[chosen.mask], rows.source_end[chosen.mask]
    return Coverage(
        revision=source.number,
        start=start,
        end=end,
        parallels=len(spans[0]),
        depths=_means(*spans, edges),
        shares=_means(*disjoint(*spans), edges),
    )


def _means(starts: Array, ends: Array, edges: Array) -> list[float]:
    """Between each two edges, how many of the spans lie over a code point, on average."""
    covered = _distances(starts, edges) - _distances(np.sort(ends), edges)
    return list((np.diff(covered) / np.diff(edges)).round(4).tolist())


def _distances(points: Array, edges: Array) -> Array:
    """For each edge, the sum of its distances from the sorted points that lie before it."""
    before = np.searchsorted(points, edges.astype(points.dtype))
    return np.asarray(before * edges - np.append(0, np.cumsum(points, dtype=np.int64))[before])
