"""The works that a book names. Where several titles fit a name, the words that it quotes decide."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from tendrel.context import Context
from tendrel.lang.framing import NO_QUOTATION
from tendrel.language import Language
from tendrel.layers.quotations import MODEL as BY_FRAMES
from tendrel.layers.review import reviewed_spans
from tendrel.options import Layer, Origin
from tendrel.queries.names import Name, as_written, names_in
from tendrel.records import Candidate, CitedWork
from tendrel.runtime import notices
from tendrel.runtime.arrays import Array, distinct, ranges
from tendrel.store.framing import reach_of
from tendrel.text.dates import period_of
from tendrel.text.titles import CUSTOMARY, TITLE_PAGE, TitleIndex, own_titles, usual_titles

LEAD = 1.4
"""A name stands for one work if that has so many times the weight of the next."""
LEAST_FIT = 0.4
"""A work whose title fits less well needs a quotation to confirm it."""
FEW_PLACES, LEAST_CONFIRMED = 10, 0.02
"""Of a name that is used more often, at least this share of the places has words of the right work."""
FEW_QUOTATIONS = 3
"""Of so many under a name that is only a part of its title, one has words of the right work."""
MOST_CANDIDATES = 10


def list_cited(context: Context, work: str) -> list[CitedWork]:
    book = _CitingBook(context, work)
    return sorted(book.cited(), key=lambda it: (-it.count, it.places[0].start))


class _CitingBook:
    def __init__(self, context: Context, work: str) -> None:
        self._context = context
        self._visible, self._view = context.snapshots.view(context.clearance, work)
        self._book = self._view.source
        self._framing, self._reach = context.snapshots.framing(self._book), reach_of(self._book)

    def cited(self) -> Iterator[CitedWork]:
        if not any(it.title for it in self._visible.works.values() if it != self._book):
            notices.tell("No other work has a title, so few names can be found. Give the works their titles.")
        tagged = self._tagged_openings()
        for name in names_in(self._context, self._book):
            weighed = self._weighed(name)
            is_itself = name.fits.get(self._book.work, 0) > max(name.fits.values(), default=0) - 1e-9 > 0
            is_confirmed = any(it.quotations for _, it in weighed)
            if is_itself and not is_confirmed:
                continue
            if name.is_title or is_confirmed or (weighed and name.is_whole) or tagged[name.frames].any():
                yield self._record(name, weighed)

    def _tagged_openings(self) -> Array:
        """Which frames stand just before a span of the layer of quotations."""
        with self._context.database.reading() as connection:
            spans = reviewed_spans(connection, self._book)
        starts = [
            it.start
            for it in spans
            if it.layer == Layer.QUOTATION and it.origin is not Origin.REJECTED and it.model != BY_FRAMES
        ]
        low, high = np.searchsorted(starts, [self._framing.opens - 2, self._framing.opens + 4])
        return np.asarray((high > low) & (self._framing.opens != NO_QUOTATION))

    def _weighed(self, name: Name) -> list[tuple[float, Candidate]]:
        """The works that fit a name and are not later than the book, the likeliest first."""
        may_be_title = name.is_title or name.title.genre
        if not (name.fits or may_be_title):
            return []
        quotations, found = self._quotations(name), []
        fits = Counter(name.fits) | Counter(self._own_fits(name, quotations) if may_be_title else {})
        for work, fit in fits.items():
            other = self._visible.works.get(work)
            if not other or other == self._book or period_of(other.date, self._book.date) == "later":
                continue
            if fit >= LEAST_FIT or quotations[work]:
                candidate = Candidate(work=work, title=other.title, quotations=quotations[work])
                found.append((fit**3 * (1 + 2 * quotations[work]), candidate))
        return sorted(found, key=lambda it: (-it[0], it[1].work))

    def _own_fits(self, name: Name, quotations: Counter[str]) -> dict[str, float]:
        """How a name fits the title pages of the works that it quotes, which a catalogue may not follow."""
        language, files = Language(self._book.language), self._context.files
        quoted = (self._visible[work] for work, _ in quotations.most_common(MOST_CANDIDATES))
        titles = (
            (title, work.work)
            for work in quoted
            if work.revision not in self._visible.damaged
            for title in own_titles(files.text(work.revision).cut(0, TITLE_PAGE), language)
        )
        return TitleIndex(titles, language).fits(name.title)

    def _quotations(self, name: Name) -> Counter[str]:
        """For each work, after how many of the name's places a parallel with it begins."""
        rows, opens = self._view.rows, self._framing.opens[name.frames]
        opens = np.where(opens == NO_QUOTATION, self._framing.name_ends[name.frames], opens)
        low, high = np.searchsorted(rows.source_start, [opens - self._reach // 2, opens + 3 * self._reach])
        places = np.repeat(np.arange(len(opens), dtype=np.int64), high - low)
        partners = rows.partner[near := ranges(low, high)].astype(np.int64)
        # A parallel that has the name in it too is with a fellow quoter.
        is_after = rows.source_start[near] >= self._framing.name_ends[name.frames][places]
        pairs = (places << 32 | partners)[is_after]
        counts = np.bincount(pairs[distinct(pairs)[0]] & 0xFFFFFFFF, minlength=len(self._view.partners))
        return Counter(
            {self._view.partners[it].work: int(counts[it]) for it in np.flatnonzero(counts).tolist()}
        )

    def _is_borne_out(self, name: Name, best: Candidate) -> bool:
        """The library may have only the wrong work: one with a longer title, or another called 大論."""
        if len({it.core for it in usual_titles(name.title, Language(self._book.language))}) > 1:
            return best.quotations > LEAST_CONFIRMED * len(name.frames) or len(name.frames) < FEW_PLACES
        quotations = np.count_nonzero(self._framing.opens[name.frames] != NO_QUOTATION)
        return bool(
            best.quotations or quotations < FEW_QUOTATIONS or name.fits.get(best.work, 0) >= CUSTOMARY
        )

    def _record(self, name: Name, weighed: list[tuple[float, Candidate]]) -> CitedWork:
        starts, ends = (
            it[name.frames].tolist() for it in (self._framing.name_starts, self._framing.name_ends)
        )
        places = list(zip(starts, ends, strict=True))
        spellings = Counter(as_written(self._context, self._book, *place) for place in places)
        is_clear = len(weighed) == 1 or (len(weighed) > 1 and weighed[0][0] >= LEAD * weighed[1][0])
        best = weighed[0][1] if is_clear and self._is_borne_out(name, weighed[0][1]) else None
        return CitedWork(
            name=min(spellings, key=lambda it: (-spellings[it], len(it))),
            work=best.work if best else None,
            count=len(places),
            title=best.title if best else None,
            status="found" if best else "ambiguous" if weighed else "lacking",
            candidates=[it for _, it in weighed[:MOST_CANDIDATES]],
            places=[self._context.files.span(self._book, *place) for place in places],
        )
