"""Where two works correspond, as bare offsets: enough to plot the pair, or to scroll them together."""

import numpy as np

from tendrel.arrays import Array
from tendrel.context import Context
from tendrel.errors import BadInputError, NotFoundError
from tendrel.queries.alignments import Sentences
from tendrel.queries.parallels import Selection
from tendrel.records import Links
from tendrel.requests import ParallelFilter


def find_links(context: Context, work: str, other: str, where: ParallelFilter, limit: int) -> Links:
    """Those of the works' alignment if they have one, and of the filter only the range then counts.

    Works of two languages have parallels too, where one has passages in the other's language.
    """
    if limit < 1:
        raise BadInputError(f"The limit cannot be {limit}. Ask for 1 or more.")
    shelf = context.shelf()
    if shelf[work].language == shelf[other].language:
        rows = _parallels(Selection(context, work, where), shelf[other].work)
    else:
        try:
            rows = Sentences(context, work, other, where.start or 0, where.end).links()
        except NotFoundError:
            if shelf[other] not in (chosen := Selection(context, work, where)).view.partners:
                raise
            rows = _parallels(chosen, shelf[other].work)
    longest = rows[np.argsort(rows[:, 0] - rows[:, 1], kind="stable")[:limit]]
    return Links(total=len(rows), rows=longest[np.lexsort(longest.T[::-1])].tolist())


def _parallels(chosen: Selection, other: str) -> Array:
    rows, is_other = chosen.view.rows, np.array([it.work == other for it in chosen.view.partners], bool)
    kept = np.flatnonzero(chosen.mask & is_other[rows.partner])
    columns = rows.source_start, rows.source_end, rows.target_start, rows.target_end
    return np.column_stack([column[kept] for column in columns])
