"""Quotations that no tagger has marked: what follows a book's frames, as far as marks or parallels show."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tendrel.context import Context
from tendrel.lang.framing import NO_QUOTATION
from tendrel.options import Layer
from tendrel.queries.names import names_in
from tendrel.store.files import ServedRevision
from tendrel.store.framing import reach_of
from tendrel.store.spans import SpanRow
from tendrel.text.tokens import ENDS_SENTENCE

MODEL = "frames"
MARKED, MATCHED, NAMED_AFTER, GUESSED = 0.95, 0.85, 0.7, 0.4
"""The confidence of a quotation whose end is marked, of one that a parallel shows, of one whose work is named
only after it, and of one that is taken to end with its first sentence."""
LONGEST_GUESS = 60
SHORTEST = 4
"""Both are in tokens."""
OVERLOOKED, LONGEST_OVERLOOKED = 0.8, 400
"""A confidence, and code points. Of 46 longer ones in the validation books, the gold had two."""


def find_quotations(context: Context, work: ServedRevision) -> list[SpanRow]:
    """In the order of the text. No two overlap, so a quotation inside another is not listed."""
    return _without_overlaps(sorted(_QuotingBook(context, work).quotations()))


def overlooked_quotations(context: Context, work: ServedRevision, marked: Sequence[SpanRow]) -> list[SpanRow]:
    """The plainest frames that a tagger has passed over, as it may if their words could be root text too."""
    framing, cut = context.snapshots.framing(work), context.files.text(work.revision).cut
    is_plain = (framing.is_title > 0) | (framing.name_starts == framing.name_ends)
    is_plain &= (framing.is_sure > 0) & (framing.opens != NO_QUOTATION) & (framing.opens < framing.ends)
    is_plain &= framing.ends - framing.opens < LONGEST_OVERLOOKED
    opens, ends = framing.opens[is_plain], framing.ends[is_plain]
    starts, stops = (np.sort([it[side] for it in marked]) for side in (1, 2))
    is_free = np.searchsorted(starts, ends) == np.searchsorted(stops, opens, "right")
    free = zip(opens[is_free].tolist(), ends[is_free].tolist(), strict=True)
    return _without_overlaps(
        (start, start + len(cut(start, end).rstrip()), OVERLOOKED) for start, end in free
    )


def _without_overlaps(quotations: Iterable[tuple[int, int, float]]) -> list[SpanRow]:
    """Keep each start, end and confidence unless it begins before the end of the last one kept."""
    found: list[SpanRow] = []
    for start, end, confidence in quotations:
        if not found or start >= found[-1].end:
            found.append(SpanRow(Layer.QUOTATION.value, start, end, confidence, MODEL))
    return found


class _QuotingBook:
    def __init__(self, context: Context, work: ServedRevision) -> None:
        self._context, self._work, self._reach = context, work, reach_of(work)
        self._framing, self._tokens = context.snapshots.framing(work), context.files.tokens(work.revision)
        view = context.snapshots.view(context.clearance, work.work)[1]
        self._partners = view.partners
        is_other = np.array([it != work and view.source == work for it in view.partners], bool)
        self._rows = view.rows[is_other[view.rows.partner] & (view.rows.stock == 0)]
        self._by_end = np.argsort(self._rows.source_end, kind="stable")
        self._ends = self._rows.source_end[self._by_end]

    def quotations(self) -> Iterator[tuple[int, int, float]]:
        framing, named = self._framing, dict[int, dict[str, float]]()
        for name in names_in(self._context, self._work):
            named |= dict.fromkeys(name.frames.tolist(), name.fits)
        columns = framing.name_starts, framing.is_sure, framing.opens, framing.ends
        for row, (name_start, is_sure, opens, end) in enumerate(
            zip(*(it.tolist() for it in columns), strict=True)
        ):
            fits = named.get(row, {})
            if opens == NO_QUOTATION:
                yield from self._before_name(name_start, fits)
            elif end != NO_QUOTATION and (is_sure or fits):
                yield from self._whole_tokens(opens, end, MARKED, 1)
            elif end := self._matched_end(opens, fits, is_sure):
                yield from self._whole_tokens(opens, end, MATCHED)
            elif is_sure:
                yield from self._whole_tokens(opens, self._sentence_end(opens), GUESSED)

    def _matched_end(self, opens: int, fits: dict[str, float], is_sure: bool) -> int | None:
        """How far the named work's parallels lead on from a frame, or else those of any one work."""
        rows = self._rows
        low, high = np.searchsorted(rows.source_start, np.array([opens - 1, opens + self._reach], np.int32))
        partners = set(rows.partner[low:high].tolist())
        own = {it for it in partners if self._partners[it].work in fits}
        if not (chosen := own or (partners if is_sure else ())):
            return None
        following = self._framing.name_starts[
            np.searchsorted(self._framing.name_starts, opens + self._reach) :
        ]
        limit = int(following[0]) if len(following) else self._work.characters
        stop = int(np.searchsorted(rows.source_start, np.int32(limit)))
        reached = dict.fromkeys(chosen, opens)
        for partner, start, end in zip(
            *(it[low:stop].tolist() for it in (rows.partner, rows.source_start, rows.source_end)), strict=True
        ):
            if start > max(reached.values()) + 2 * self._reach:
                break
            if partner in reached and start <= reached[partner] + 2 * self._reach:
                reached[partner] = max(reached[partner], end)
        return min(max(reached.values()), limit)

    def _before_name(self, name_start: int, fits: dict[str, float]) -> Iterator[tuple[int, int, float]]:
        """The words before "as the ... has it", if they have a parallel in that work."""
        low, high = np.searchsorted(
            self._ends, np.array([name_start - 2 * self._reach, name_start], np.int32)
        )
        rows = self._rows[self._by_end[low:high]] if fits else self._rows[:0]
        places = zip(rows.source_start.tolist(), rows.source_end.tolist(), rows.partner.tolist(), strict=True)
        if own := [(start, end) for start, end, partner in places if self._partners[partner].work in fits]:
            yield from self._whole_tokens(*min(own), NAMED_AFTER)

    def _sentence_end(self, opens: int) -> int:
        first = int(np.searchsorted(self._tokens.starts, np.int32(opens)))
        flags = self._tokens.flags[first : first + LONGEST_GUESS]
        closing = np.flatnonzero(flags[SHORTEST - 1 :] & ENDS_SENTENCE)
        return int(self._tokens.ends[first + SHORTEST - 1 + closing[0]]) if len(closing) else opens

    def _whole_tokens(
        self, start: int, end: int, confidence: float, shortest: int = SHORTEST
    ) -> Iterator[tuple[int, int, float]]:
        first, stop = (int(it[0]) for it in self._tokens.within(*np.array([[start], [end]], np.int32)))
        if stop - first >= shortest:
            yield int(self._tokens.starts[first]), int(self._tokens.ends[stop - 1]), confidence
