"""The names by which a book cites other works."""

import threading
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from tendrel.context import Context
from tendrel.lang.framing import Title
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.store.files import ServedRevision
from tendrel.text.titles import WHOLE, TitleIndex, read_title, usual_titles

KEPT_BOOKS = 4096
PART, NEARLY = 0.55, 0.8
"""A work counts as named if a name is a part of its title, and fits it nearly as well as any other."""


class Name(NamedTuple):
    """A name, in all the spellings and places in which one book has it."""

    title: Title
    frames: Array
    """Its rows in the book's `Framing`."""
    is_title: bool
    """Whether the book's words show it to be a title, whatever the library has."""
    fits: dict[str, float]
    """How well it fits each work's titles, from 0 to 1, by the work's id. The book itself may be one."""

    @property
    def is_whole(self) -> bool:
        """Whether it is all or most of some work's title."""
        return max(self.fits.values(), default=0) >= WHOLE


def names_in(context: Context, work: ServedRevision) -> list[Name]:
    return _names(context.snapshots.titles(context.clearance, Language(work.language)), work, context)


# An index is made anew whenever the library changes, and for each clearance.
@cached(LRUCache(KEPT_BOOKS), lambda index, work, _: (index, work.revision), threading.Lock())
def _names(index: TitleIndex[str], work: ServedRevision, context: Context) -> list[Name]:
    framing, language = context.snapshots.framing(work), Language(work.language)
    rows = np.flatnonzero(framing.name_starts < framing.name_ends)
    written, frames = defaultdict[str, list[int]](list), defaultdict[Title, list[int]](list)
    for row, start, end in zip(
        *(it.tolist() for it in (rows, framing.name_starts[rows], framing.name_ends[rows])), strict=True
    ):
        written[as_written(context, work, start, end)].append(row)
    for name, places in written.items():
        frames[_telling_part(index, read_title(name, language))] += places
    names = []
    for title, places in frames.items():
        is_title = bool(framing.is_title[places].any())
        fits = index.fits(title)
        if not (is_title or title.genre or usual_titles(title, language)):
            fits = {other: it for other, it in fits.items() if it >= WHOLE and len(title.core) > 1}
        if title.core:
            names.append(Name(title, np.sort(places), is_title, fits))
    return names


def works_named_in(context: Context, work: ServedRevision) -> set[str]:
    """The ids of the works that best fit any of a book's names, but for the names of the book itself."""
    named = set()
    for name in names_in(context, work):
        best = max(name.fits.values(), default=0)
        if (name.is_title or name.is_whole) and name.fits.get(work.work, 0) < best:
            named |= {other for other, fit in name.fits.items() if fit >= max(PART, NEARLY * best)}
    return named


def as_written(context: Context, work: ServedRevision, start: int, end: int) -> str:
    """Some words of a book, without its line breaks."""
    joiner = " " * (Language(work.language).rules.letters.JOINER == " ")
    return joiner.join(context.files.text(work.revision).cut(start, end).splitlines())


def _telling_part(index: TitleIndex[str], name: Title) -> Title:
    return name if index.fits(name) else index.whole_ending(name) or name
