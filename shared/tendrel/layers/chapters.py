"""A work's chapters as they stand, each with the text that it covers."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tendrel.context import Context
from tendrel.language import Language
from tendrel.layers.inferred import infer_chapters
from tendrel.layers.review import ReviewedSpan, reviewed_spans
from tendrel.layers.structure import cut_plainly, divisions_of
from tendrel.options import Layer, Origin
from tendrel.store.files import Files, ServedRevision

AFTER_TITLE = 120
"""So many code points after a marked title show whether it stands in a colophon."""
LONGEST_TITLE = 400
_GUESSED = "Its heading has no number. This one is counted from the nearest chapter that has one."
_UNFITTING = "Its heading has no number, and the chapters beside it do not show which it is."


class Chapter(NamedTuple):
    start: int
    end: int
    """Of its text, without any chapters under it."""
    title: ReviewedSpan
    number: int | None
    level: int
    is_closed: bool
    """Whether its title stands in a colophon, at its end."""
    is_counted: bool = False
    """Whether it has no ordinal, and yet is one of the work's series of chapters."""
    doubt: str | None = None


def standing_headings(context: Context, work: ServedRevision) -> list[ReviewedSpan]:
    inferred = infer_chapters(context, work)
    with context.database.reading() as connection:
        found = reviewed_spans(connection, work, inferred=inferred)
    return [
        it
        for it in found
        if it.layer in (Layer.CHAPTER, Layer.SABCHE)
        and it.origin is not Origin.REJECTED
        and it.start < it.end
    ]


def find_chapters(files: Files, work: ServedRevision, headings: Sequence[ReviewedSpan]) -> list[Chapter]:
    rules = (language := Language(work.language)).rules.headings
    known = {it[:2]: it for it in divisions_of(files, work)}
    found: list[Chapter] = []
    units: list[str] = []
    are_closed = [
        known[it[1:3]].closes_at for it in headings if it[1:3] in known and it.origin is not Origin.ADDED
    ]
    for span in (it for it in headings if it.layer == Layer.CHAPTER):
        if not (division := known.get((span.start, span.end))):
            title, _ = cut_plainly(files, work, span.start, min(span.end, span.start + LONGEST_TITLE))
            after, offsets = cut_plainly(files, work, span.end, span.end + AFTER_TITLE)
            division = rules.division(title, after)
            is_added = span.origin is Origin.ADDED and span.level in (None, 1)
            if is_added and any(are_closed) and not division.closes_at:
                division = division._replace(closes_at=len(title) + _clause_length(after, language))
            if division.closes_at:
                closes_at = [span.end, *(it + 1 for it in offsets)][max(division.closes_at - len(title), 0)]
                division = division._replace(closes_at=closes_at)
        level = _nest(units, division.unit, division.number)
        level = min(span.level or level, found[-1].level + 1 if found else 1)
        start, end = span.start, division.closes_at or work.characters
        if is_closed := bool(division.closes_at):
            start = min(
                start, 0 if not found else found[-1].end if found[-1].is_closed else found[-1].title.end
            )
        is_counted = not division.number and (span[1:3] in known or span.origin is Origin.ADDED)
        found.append(Chapter(start, end, span, division.number, level, is_closed, is_counted))
    starts = [*(it.start for it in found[1:]), work.characters]
    return _counted([it._replace(end=min(it.end, start)) for it, start in zip(found, starts, strict=False)])


def _clause_length(text: str, language: Language) -> int:
    marks = re.escape(language.rules.clauses.MARKS)
    return next(re.finditer(f"[^{marks}]*[{marks}\\s]*", text)).end()


def _counted(chapters: list[Chapter]) -> list[Chapter]:
    """Number each run of chapters that have no ordinals from the chapters beside it, if it fits there."""
    found: list[Chapter] = []
    for (is_counted, level), group in groupby(chapters, lambda it: (it.is_counted, it.level)):
        run = list(group)
        beside = found[-1:], chapters[len(found) + len(run) :][:1]
        low, high = (it[0].number if it and it[0].level == level else None for it in beside)
        if not (is_counted and (low or high)):
            found += run
        elif high and high - (low or 0) - 1 == len(run):
            found += (it._replace(number=n) for n, it in enumerate(run, high - len(run)))
        elif (first := high - len(run) if high else (low or 0) + 1) > 0 and not (low and high):
            found += (it._replace(number=n, doubt=_GUESSED) for n, it in enumerate(run, first))
        else:
            found += (it._replace(doubt=_UNFITTING) for it in run)
    return found


def _nest(units: list[str], unit: str, number: int | None) -> int:
    """The level of a chapter, given the kinds that are open. The first of a new kind opens a level."""
    if unit in units:
        del units[units.index(unit) :]
    elif not (unit and number == 1 and units and units[-1]):
        del units[-1 if unit else 0 :]
    units.append(unit)
    return len(units)
