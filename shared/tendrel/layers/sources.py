"""The first source of a quotation or a piece of root text, among the parallels that lie under it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from tendrel.context import Context
from tendrel.errors import ConflictError
from tendrel.language import Language
from tendrel.options import Layer
from tendrel.queries.names import PART, as_written, names_in
from tendrel.queries.precedence import Directions, quoting_rate
from tendrel.queries.wording import Wording, differences, shared
from tendrel.records import Source, SourceReason
from tendrel.store.files import ServedRevision
from tendrel.store.framing import is_quotation, reach_of
from tendrel.text.dates import middle_year, period_of
from tendrel.text.titles import WHOLE, read_title
from tendrel.text.tokens import ENDS_CLAUSE

BORROWED = (Layer.QUOTATION, Layer.TSAWA)
LEAST_SHARE = 0.5
LONG_MATCH = 28
"""A whole verse in common is a source, however much else the quotation has."""
READ = 12
"""So many of the parallels under a span are read closely."""
WEIGHTS: dict[SourceReason, float] = {
    "named": 0.6,
    "earliest": 0.3,
    "verse": 0.35,
    "later": -2,
    "quoted": -0.5,
    "edition": -0.4,
}
"""Added to the share of the quotation that a passage has."""
DRAWN_ON, QUOTING = 0.25, 0.15
"""Added too: for a work on which the book draws by the other evidence, and against the log of a work's
`quoting_rate`."""
RUNS_ON = 20
"""A parallel that has so many more code points on both sides of a quotation has the book's own words too."""
AROUND, IN_METRE = 120, 0.8
"""A passage is in a run of verse if this share of so many tokens on each side is in even lines."""


class _Place(NamedTuple):
    partner: int
    start: int
    end: int
    reasons: list[SourceReason]
    promise: float


class Sources:
    def __init__(self, context: Context, work: ServedRevision) -> None:
        self._context, self._book = context, work
        self._visible, self._view = context.snapshots.view(context.clearance, work.work)
        if self._view.source.revision != work.revision:
            raise ConflictError(f"{work.work} was replaced while its layers were being read. Ask again.")
        self._reach = np.maximum.accumulate(self._view.rows.source_end)
        self._directions = Directions(context, self._visible, self._view)
        self._standing = cache(self._weigh_work)
        self._fits = {row: it.fits for it in names_in(context, work) for row in it.frames.tolist()}

    def of(self, start: int, end: int) -> list[Source]:
        """The likeliest first. Any other is a fellow quoter, or another copy."""
        quoted = Wording.of(self._context.files, self._book.revision, start, end)
        read: dict[tuple[str, int], tuple[int, Source]] = {}
        for place in self._places(start, end) if quoted.ids else ():
            if source := self._read(quoted, place):
                read.setdefault((source.target.work, source.target.start), (place.partner, source))
        _compare([source for _, source in read.values()])

        def score(found: tuple[int, Source]) -> float:
            partner, source = found
            return source.share + sum(WEIGHTS.get(it, 0) for it in source.reasons) + self._standing(partner)

        ranked = [source for _, source in sorted(read.values(), key=score, reverse=True)]
        return [it.model_copy(update={"role": _role(it, ranked[0])}) for it in ranked]

    def _weigh_work(self, partner: int) -> float:
        verdict = self._directions.of_partner(partner)
        drawn_on = 0 if not verdict or verdict.reason == "date" else 1 if verdict.direction == "from" else -1
        rate = quoting_rate(self._context, self._view.partners[partner])
        return DRAWN_ON * drawn_on - QUOTING * float(np.log1p(rate))

    def _read(self, quoted: Wording, place: _Place) -> Source | None:
        files, work = self._context.files, self._view.partners[place.partner]
        target, count = _trimmed(quoted, Wording.of(files, work.revision, place.start, place.end))
        if count < min(LEAST_SHARE * len(quoted.ids), LONG_MATCH):
            return None
        found, reasons = target.excerpt(0, len(target.ids)), list(place.reasons)
        if is_quotation(files, work, found.start, found.end):
            reasons.append("quoted")
        else:
            reasons.append("verse" if self._is_in_verse(work, found.start, found.end) else "unquoted")
        return Source(
            target=files.span(work, found.start, found.end),
            title=work.title,
            date=work.date,
            share=round(count / len(quoted.ids), 3),
            named="named" in reasons,
            secondhand="quoted" in reasons,
            differences=differences(quoted, target),
            reasons=reasons,
        )

    def _is_in_verse(self, work: ServedRevision, start: int, end: int) -> bool:
        """A root text has its verses one after another, where a commentary has prose between them."""
        tokens = self._context.files.tokens(work.revision)
        first, last = (int(it[0]) for it in tokens.within(*np.array([[start], [end]], np.int32)))
        flags = tokens.flags[max(first - AROUND, 0) : last + AROUND]
        lines = np.diff(np.flatnonzero(flags & ENDS_CLAUSE))
        is_even = (np.diff(lines, prepend=0) == 0) | (np.diff(lines, append=0) == 0)
        return len(lines) > 3 and bool(lines[is_even].sum() >= IN_METRE * lines.sum())

    def _places(self, start: int, end: int) -> Iterator[_Place]:
        """Where each parallel's target would have the whole span, with room for words that it omits."""
        view, length, places = self._view, end - start, []
        first_row = np.searchsorted(self._reach, np.int32(start), "right")
        rows = view.rows[first_row : np.searchsorted(view.rows.source_start, np.int32(end))]
        overlaps = np.minimum(rows.source_end, end) - np.maximum(rows.source_start, start)
        columns = rows.partner, rows.source_start, rows.source_end, rows.target_start, rows.target_end
        named, words = self._named_before(start) if len(rows) else ({}, set())
        for partner, low, high, first, last, overlap in zip(
            *(it.tolist() for it in (*columns, overlaps)), strict=True
        ):
            work = view.partners[partner]
            if overlap <= 0 or work == view.source or not self._visible.can_show(work):
                continue
            signs: dict[SourceReason, bool] = {
                "named": named.get(work.work, 0) >= PART * max(named.values(), default=1) > 0
                or _is_author(work, words),
                "later": period_of(work.date, self._book.date) == "later",
                "edition": min(start - low, high - end) > RUNS_ON,
            }
            reasons = [reason for reason, holds in signs.items() if holds]
            margin = length // 2 + 20 + abs(last - first - high + low)
            near = first + int((max(start, low) - low) * (last - first) / (high - low)) - max(low - start, 0)
            promise = overlap / length + sum(WEIGHTS[it] for it in reasons) + self._standing(partner)
            places.append(_Place(partner, max(near - margin, 0), near + length + margin, reasons, promise))
        yield from sorted(places, key=lambda place: -place.promise)[:READ]

    def _named_before(self, start: int) -> tuple[dict[str, float], set[str]]:
        """The works that fit the name before a span, and its clause's tokens, which may name an author."""
        context, language, reach = self._context, Language(self._book.language), reach_of(self._book)
        before = as_written(context, self._book, max(start - 4 * reach, 0), start)
        clauses = re.split(f"[{language.rules.clauses.STOPS}]", before)
        last = next((it for clause in clauses[::-1] if (it := read_title(clause, language)).core), None)
        words = set(last.core if last else ())
        framing = context.snapshots.framing(self._book)
        row = int(np.searchsorted(framing.name_starts, start)) - 1
        if row in self._fits and max(framing.opens[row], framing.name_ends[row]) >= start - reach:
            return self._fits[row], words
        fits = context.snapshots.titles(context.clearance, language).fits(last) if last else {}
        return {work: fit for work, fit in fits.items() if fit >= WHOLE}, words


def _is_author(work: ServedRevision, words: set[str]) -> bool:
    tokens = read_title(work.author or "", Language(work.language)).core
    return 3 * sum(it in words for it in tokens) >= 2 * len(tokens) >= 4


def _compare(sources: list[Source]) -> None:
    """Add the reasons that only a comparison of several sources gives."""
    if len({it.target.work for it in sources}) < 2:
        return
    years = [year for it in sources if (year := middle_year(it.date)) is not None]
    best = max(it.share for it in sources)
    for it in sources:
        if len(set(years)) > 1 and middle_year(it.date) == min(years) and "later" not in it.reasons:
            it.reasons.append("earliest")
        if it.share == best > min(other.share for other in sources):
            it.reasons.append("wording")


def _role(source: Source, first: Source) -> str:
    """Another copy of the source's own work, or of its verses, is no quoter."""
    if {"later", "quoted", "edition"}.intersection(source.reasons):
        return "fellow"
    is_copy = source.target.work == first.target.work or {"verse", "named"}.intersection(source.reasons)
    return "source" if is_copy else "fellow"


def _trimmed(quoted: Wording, around: Wording) -> tuple[Wording, int]:
    """The part of a passage that is the quotation, and how many tokens they share."""
    if best := fuzz.partial_ratio_alignment(quoted.ids, around.ids):
        slack = len(quoted.ids) // 4
        around = around[max(best.dest_start - slack, 0) : best.dest_end + slack]
    # From either end, runs are dropped that are shorter than the stretch which parts them from the rest.
    blocks = shared(quoted, around)
    for edge, inner in ((0, 1), (-1, -2)):
        while len(blocks) > 1:
            left, right = sorted((blocks[edge], blocks[inner]), key=lambda block: block.a)
            if 2 * blocks[edge].size > max(right.a - left.a, right.b - left.b) - left.size:
                break
            del blocks[edge]
    if not blocks:
        return around, 0
    return around[blocks[0].b : blocks[-1].b + blocks[-1].size], sum(block.size for block in blocks)
