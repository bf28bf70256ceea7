"""Verses numbered within their chapters, and citations such as `D3824 24.18`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, NotFoundError
from tendrel.layers.chapters import Chapter, find_chapters, standing_headings
from tendrel.layers.structure import verses_of
from tendrel.queries import citations
from tendrel.queries.cursors import LazyList
from tendrel.records import Span, Verse
from tendrel.runtime import notices
from tendrel.runtime.arrays import Array, Columns
from tendrel.store.files import Files, ServedRevision
from tendrel.text.citations import read_verses, tidied

LONGEST_HOMAGE = 2
"""In verses."""
OPENING = 1000
"""A homage begins within so many code points of the work's beginning."""


@dataclass(frozen=True, eq=False)
class NumberedVerses(Columns):
    starts: Array
    ends: Array
    lines: Array
    places: Array
    """The place of each verse's chapter among the chapters, or -1."""
    chapters: Array
    """The number of that chapter, or 0."""
    numbers: Array

    def label(self, row: int) -> str:
        return f"{self.chapters[row]}." * bool(self.chapters[row]) + str(self.numbers[row])


def number_verses(files: Files, work: ServedRevision, chapters: Sequence[Chapter]) -> NumberedVerses:
    """In a work with chapters, a verse outside them has no number, and is left out."""
    verses = verses_of(files, work)
    is_numbered = any(it.number for it in chapters)
    rows = [(it.start, it.end, it.number or (0 if is_numbered else at)) for at, it in enumerate(chapters, 1)]
    starts, ends, numbers = np.array([*(rows or [(0, work.characters, 0)])], np.int64).T
    places = np.searchsorted(starts, verses.starts, "right") - 1
    is_inside = (places >= 0) & (verses.starts < ends[places])
    places = _owners(chapters)[places]
    is_inside &= (numbers[places] > 0) | (not chapters)
    verses, places = verses[is_inside], places[is_inside]
    counts = np.arange(len(places)) - np.searchsorted(places, places) + 1
    homage = np.flatnonzero(verses.ends_homage[:LONGEST_HOMAGE])
    if len(homage) and verses.starts[0] < OPENING and len(verses) > LONGEST_HOMAGE:
        counts = np.where(places == places[0], np.maximum(counts - homage[-1] - 1, 0), counts)
    return NumberedVerses(
        verses.starts, verses.ends, verses.lines, places - (not chapters), numbers[places], counts
    )


def _owners(chapters: Sequence[Chapter]) -> Array:
    """The chapter in which each one's verses are counted. A subheading without a number goes on counting."""
    owners = [0]
    for at, it in enumerate(chapters[1:], 1):
        above = chapters[owners[-1]]
        owners.append(owners[-1] if above.number and not it.number and it.level > above.level else at)
    return np.array(owners)


def list_verses(
    context: Context, work: str, start: int, end: int | None, chapter: int | None = None
) -> Sequence[Verse]:
    served = context.visible_works()[work]
    verses, _ = _numbered(context, served)
    if chapter:
        verses = verses[_in_chapter(served, verses, chapter)]
    elif not start and end is None and (outside := len(verses_of(context.files, served)) - len(verses)):
        notices.tell(
            f"Verses of {served.work} that lie in no numbered chapter, and are not listed: {outside:,}. "
            "Adding their chapter's title numbers them."
        )
    verses = verses[(verses.starts >= start) & (verses.starts < (served.characters if end is None else end))]

    def verse(row: int) -> Verse:
        fields = context.files.span_fields(served, int(verses.starts[row]), int(verses.ends[row]))
        return Verse(**fields, number=verses.label(row), lines=int(verses.lines[row]))

    return LazyList(len(verses), verse)


def look_up(context: Context, ref: str, work: str | None, lines: int) -> Span:
    """A place that the edition's own marks have is never taken for a verse."""
    try:
        return citations.look_up(context, ref, work, lines)
    except NotFoundError:
        visible = context.visible_works()
        named, place = citations.work_and_place(visible.__contains__, ref, work)
        served = visible[work or named]
        if not (wanted := read_verses(tidied(place))) or not len(verses_of(context.files, served)):
            raise
    verses, chapters = _numbered(context, served)
    first, last = (
        _rows(served, verses, chapters, *wanted[0])[0],
        _rows(served, verses, chapters, *wanted[1])[-1],
    )
    if last < first:
        raise BadInputError(f"The range {place} ends before it begins. Give its first verse first.")
    fields = context.files.span_fields(served, int(verses.starts[first]), int(verses.ends[last]))
    name = f"{served.work} {'v. ' * (not chapters)}{verses.label(first)}"
    end = re.sub(rf"^{verses.chapters[first]}\.", "", verses.label(last))
    return Span(**fields | {"ref": name, "ref_range": f"{name}-{end}" if wanted[0] != wanted[1] else None})


def _numbered(context: Context, work: ServedRevision) -> tuple[NumberedVerses, list[Chapter]]:
    chapters = find_chapters(context.files, work, standing_headings(context, work))
    return number_verses(context.files, work, chapters), chapters


def _in_chapter(work: ServedRevision, verses: NumberedVerses, chapter: int | None) -> Array:
    if not len(own := np.flatnonzero(verses.chapters == (chapter or 0))):
        known = ", ".join(map(str, filter(None, dict.fromkeys(verses.chapters.tolist())))) or "none"
        raise NotFoundError(
            f"{work.work} has no verse in a chapter {chapter}. Its chapters with verses: {known}."
        )
    return own


def _rows(
    work: ServedRevision, verses: NumberedVerses, chapters: list[Chapter], chapter: int | None, number: int
) -> list[int]:
    """The rows of a verse, of which only a homage has several."""
    if chapters and chapter is None:
        raise BadInputError(f"{work.work} numbers its verses in each chapter. Write, say, 1.{number}.")
    if chapter is not None and not chapters:
        raise NotFoundError(f"No chapters of {work.work} are known. Cite a verse as v. {number}.")
    own = _in_chapter(work, verses, chapter)
    if len(places := np.unique(verses.places[own])) > 1:
        notices.tell(f"{work.work} has {len(places)} chapters with the number {chapter}. This is the first.")
    own = own[verses.places[own] == places[0]]
    if not len(rows := own[verses.numbers[own] == number]):
        where = f"Chapter {chapter} of {work.work}" if chapter else work.work
        raise NotFoundError(f"{where} has no verse {number}. Its last is {verses.label(own[-1])}.")
    if (odd := own[(verses.lines[own] != 4) & (own < rows[0])]).size:
        notices.tell(
            f"Verse {verses.label(odd[0])} is taken to have {verses.lines[odd[0]]} lines, so an edition may "
            "number the later ones otherwise."
        )
    return list(rows.tolist())
