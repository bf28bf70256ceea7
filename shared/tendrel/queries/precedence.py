"""Which of two works has a shared passage first. Dates decide, and without them the evidence is weighed.

The weights are those of a logistic regression on half of the Taishō's pairs of works, rounded.
"""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from tendrel.context import Context
from tendrel.contracts.matches import SpanPairs
from tendrel.lang.framing import COMMENTARY, Title
from tendrel.language import Language
from tendrel.queries.names import works_named_in
from tendrel.records import Direction, DirectionReason
from tendrel.runtime.arrays import Array, groups, sort_order
from tendrel.store.files import ServedRevision
from tendrel.store.framing import reach_of
from tendrel.store.views import View
from tendrel.store.visible_works import VisibleWorks
from tendrel.text.dates import period_of
from tendrel.text.titles import explains, read_title

NAME, FRAME, GENRE, COVER, TERMS = 0.9, 1.5, 0.7, 1.3, 0.75
"""The weight of naming the other work, of the share of the parallels that a work frames as quotations, of a
commentary's title, of the share of the other work that they cover, and of the newer terms' log share."""
DECISIVE = 1.6
"""Evidence that weighs less gives no direction. A commentary's title made from the other's weighs as much."""
FEW_PARALLELS, FEW_TERMS = 5, 12
"""Added to the counts of which shares are taken, so that a handful proves little."""
REMEMBERED_WORKS = 512
SIGNS = {"from": 1, "to": -1, "unknown": 0}


class Verdict(NamedTuple):
    direction: Direction
    reason: DirectionReason


_weighed: WeakKeyDictionary[VisibleWorks, LRUCache[tuple[int, bool], dict[int, Verdict | None]]] = (
    WeakKeyDictionary()
)
"""Weighing costs more than all the rest of a page. The key is made anew when the library changes."""
_lock = threading.Lock()


def by_date(work: ServedRevision, other: ServedRevision) -> Verdict | None:
    if (period := period_of(other.date, work.date)) in ("earlier", "later"):
        return Verdict("from" if period == "earlier" else "to", "date")
    return None


def between(
    context: Context, work: ServedRevision, other: ServedRevision, pairs: SpanPairs, *, by_dates: bool = True
) -> Verdict | None:
    """The direction of two works. `pairs` are their parallels in code points, with `work` as source."""
    if by_dates and (dated := by_date(work, other)):
        return dated
    ours = _lateness(context, work, other, pairs.source_start, pairs.source_end)
    theirs = _lateness(context, other, work, pairs.target_start, pairs.target_end)
    weights = {reason: ours[reason] - theirs[reason] for reason in ours}
    if abs(total := sum(weights.values())) < DECISIVE:
        return None
    return Verdict("from" if total > 0 else "to", max(weights, key=lambda it: weights[it] * total))


def _lateness(
    context: Context, work: ServedRevision, other: ServedRevision, starts: Array, ends: Array
) -> dict[DirectionReason, float]:
    """The signs that a work has some spans from the other."""
    framing, reach = context.snapshots.framing(work), reach_of(work)
    framed = int(framing.is_opened(starts, reach).sum() + framing.is_quoted(starts, ends, reach).sum())
    title = _title_of(work)
    order = sort_order(starts)
    reached = np.maximum.accumulate(ends[order])
    covered = int((reached - np.maximum(starts[order], np.append(0, reached[:-1]))).sum())
    older, newer = framing.terms.tolist()
    return {
        "name": NAME * (other.work in works_named_in(context, work)),
        "frame": FRAME * framed / (len(starts) + FEW_PARALLELS),
        "shape": GENRE * (title.genre in (COMMENTARY, None))
        + DECISIVE * explains(title, _title_of(other))
        - COVER * covered / work.characters,
        "terms": TERMS * float(np.log((newer + 0.02 * (older + newer) + 1) / (older + newer + FEW_TERMS))),
    }


def _title_of(work: ServedRevision) -> Title:
    return read_title(work.title, Language(work.language)) if work.title else Title(())


def quoting_rate(context: Context, work: ServedRevision) -> float:
    """How often a work frames words as another's, in 1,000 tokens. A root text or a sūtra hardly does."""
    framing = context.snapshots.framing(work)
    return 1000 * (len(framing.openings) + len(framing.closings)) / max(work.tokens, 1)


class Directions:
    """The directions of one work's parallels. Only the partners that are asked about are read."""

    def __init__(self, context: Context, visible: VisibleWorks, view: View, *, by_dates: bool = True) -> None:
        self._context, self._visible, self._view, self._by_dates = context, visible, view, by_dates
        with _lock:
            if visible not in _weighed:
                _weighed[visible] = LRUCache(REMEMBERED_WORKS)
            self._known = _weighed[visible].setdefault((view.source.revision, by_dates), {})

    def of_partner(self, partner: int) -> Verdict | None:
        if (other := self._view.partners[partner].revision) not in self._known:
            self._known[other] = self._weigh(partner)
        return self._known[other]

    def of_rows(self, chosen: Array) -> Array:
        """The `SIGNS` of some rows. What both works quote has no direction."""
        rows, source, signs = self._view.rows, self._view.source, np.zeros(len(chosen), np.int8)
        is_quoted = self._is_quoted(source, rows.source_start[chosen])
        for partner, places in groups(rows.partner[chosen]):
            if verdict := self.of_partner(partner):
                signs[places] = SIGNS[verdict.direction]
                if len(quoted := places[is_quoted[places]]):
                    starts = rows.target_start[chosen[quoted]]
                    signs[quoted[self._is_quoted(self._view.partners[partner], starts)]] = 0
        return signs

    def verdicts(self, chosen: Sequence[int]) -> list[Verdict | None]:
        rows = np.array(chosen, np.int64)
        found = zip(self.of_rows(rows).tolist(), self._view.rows.partner[rows].tolist(), strict=True)
        return [self.of_partner(partner) if sign else None for sign, partner in found]

    def _is_quoted(self, work: ServedRevision, starts: Array) -> Array:
        """Fellow quoters often share the frame too, and then the parallel begins before the quotation."""
        reach = reach_of(work)
        return self._context.snapshots.framing(work).is_opened(starts + reach, 2 * reach)

    def _weigh(self, partner: int) -> Verdict | None:
        rows, work, other = self._view.rows, self._view.source, self._view.partners[partner]
        if other == work or not self._visible.damaged.isdisjoint([work.revision, other.revision]):
            return None
        ours = rows.by_target[self._bounds[partner] : self._bounds[partner + 1]]
        columns = rows.partner, rows.source_start, rows.source_end, rows.target_start, rows.target_end
        pairs = SpanPairs(*(it[ours] for it in columns))
        return between(self._context, work, other, pairs, by_dates=self._by_dates)

    @cached_property
    def _bounds(self) -> Array:
        """Where each partner's rows begin in `by_target`."""
        return np.append(
            0, np.cumsum(np.bincount(self._view.rows.partner, minlength=len(self._view.partners)))
        )
