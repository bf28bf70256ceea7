"""A work's chapters as they stand, each with the text that it covers."""

from collections.abc import Sequence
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


class Chapter(NamedTuple):
    start: int
    end: int
    """Of its text, without any chapters under it."""
    title: ReviewedSpan
    number: int | None
    level: int
    is_closed: bool
    """Whether its title stands in a colophon, at its end."""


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
    rules = Language(work.language).rules.headings
    known = {it[:2]: it for it in divisions_of(files, work)}
    found: list[Chapter] = []
    units: list[str] = []
    for span in (it for it in headings if it.layer == Layer.CHAPTER):
        if not (division := known.get((span.start, span.end))):
            title, _ = cut_plainly(files, work, span.start, min(span.end, span.start + LONGEST_TITLE))
            after, offsets = cut_plainly(files, work, span.end, span.end + AFTER_TITLE)
            division = rules.division(title, after)
            if division.closes_at:
                closes_at = [span.end, *(it + 1 for it in offsets)][max(division.closes_at - len(title), 0)]
                division = division._replace(closes_at=closes_at)
        level = _nest(units, division.unit, division.number)
        level = min(span.level or level, found[-1].level + 1 if found else 1)
        if not division.closes_at:
            found.append(Chapter(span.start, work.characters, span, division.number, level, False))
        else:
            start = 0 if not found else found[-1].end if found[-1].is_closed else found[-1].title.end
            found.append(
                Chapter(min(start, span.start), division.closes_at, span, division.number, level, True)
            )
    starts = [*(it.start for it in found[1:]), work.characters]
    return [it._replace(end=min(it.end, start)) for it, start in zip(found, starts, strict=False)]


def _nest(units: list[str], unit: str, number: int | None) -> int:
    """The level of a chapter, given the kinds that are open. The first of a new kind opens a level."""
    if unit in units:
        del units[units.index(unit) :]
    elif not (unit and number == 1 and units and units[-1]):
        del units[-1 if unit else 0 :]
    units.append(unit)
    return len(units)
