"""Where two works correspond, as bare offsets: enough to plot the pair, or to scroll them together."""

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.queries.alignments import AlignedSentences
from tendrel.queries.parallels import SelectedParallels
from tendrel.records import Links
from tendrel.requests import ParallelFilter
from tendrel.runtime.arrays import Array


def read_links(context: Context, work: str, other: str, where: ParallelFilter, limit: int) -> Links:
    """Return the works' aligned sentences if they are stored, or else their parallels.

    Sentences use only the filter's range. Works of two languages have parallels too,
    where one has passages in the other's language.
    """
    if limit < 1:
        raise BadInputError(f"The limit cannot be {limit}. Ask for 1 or more.")
    visible = context.visible_works()
    if visible[other].language in Language(visible[work].language).family:
        rows = _parallels(SelectedParallels(context, work, where), visible[other].work)
    else:
        try:
            rows = AlignedSentences(context, work, other, where.start or 0, where.end).links()
        except NotFoundError:
            if visible[other] not in (chosen := SelectedParallels(context, work, where)).view.partners:
                raise
            rows = _parallels(chosen, visible[other].work)
    longest = rows[np.argsort(rows[:, 0] - rows[:, 1], kind="stable")[:limit]]
    return Links(total=len(rows), rows=longest[np.lexsort(longest.T[::-1])].tolist())


def _parallels(chosen: SelectedParallels, other: str) -> Array:
    rows, is_other = chosen.view.rows, np.array([it.work == other for it in chosen.view.partners], bool)
    kept = np.flatnonzero(chosen.mask & is_other[rows.partner])
    columns = rows.source_start, rows.source_end, rows.target_start, rows.target_end
    return np.column_stack([column[kept] for column in columns])
