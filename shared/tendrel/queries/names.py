"""The names by which a book cites other works."""

import threading
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from tendrel.context import Context
from tendrel.lang.framing import NO_QUOTATION, Title
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.store.files import ServedRevision
from tendrel.text.titles import DOUBTFUL, WHOLE, TitleIndex, read_title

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
    written, frames = defaultdict[tuple[str, bool], list[int]](list), defaultdict[Title, list[int]](list)
    columns = rows, framing.name_starts[rows], framing.name_ends[rows], framing.is_marked[rows] > 0
    for row, start, end, is_marked in zip(*(it.tolist() for it in columns), strict=True):
        written[as_written(context, work, start, end), is_marked].append(row)
    for (name, is_marked), places in written.items():
        title = read_title(name, language)
        frames[title if is_marked else _telling_part(index, title)] += places
    titles = {title for title, places in frames.items() if framing.is_title[places].any()}
    for short, title in _without_genres(titles).items():
        if short in frames and (short not in titles or title.genre == "sutra"):
            frames[title] += frames.pop(short)
    opening = (title for title, places in frames.items() if (framing.opens[places] != NO_QUOTATION).any())
    titles.update(filter(index.is_customary, opening))
    return [
        Name(title, np.sort(places), title in titles, _fits(index, title, title in titles))
        for title, places in frames.items()
        if title.core
    ]


def _without_genres(titles: set[Title]) -> dict[Title, Title]:
    """The short form of each title, as 楞伽 is of 楞伽經, unless two titles have the same one."""
    cores = Counter(it.core for it in titles if it.genre)
    return {Title(it.core): it for it in titles if it.genre and cores[it.core] == 1 and len(it.core) > 1}


def _fits(index: TitleIndex[str], title: Title, is_title: bool) -> dict[str, float]:
    if fits := index.fits(title):
        is_name = is_title or title.genre or index.is_customary(title)
        return {work: it for work, it in fits.items() if is_name or (it >= WHOLE and len(title.core) > 1)}
    # 新華嚴 is a 華嚴, but 大阿彌陀經 is no 阿彌陀經.
    ending = index.whole_ending(title)
    return {work: DOUBTFUL * it for work, it in index.fits(ending).items()} if ending else {}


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
