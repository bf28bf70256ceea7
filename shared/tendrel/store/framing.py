"""Where a work names others and quotes them. It is read from the text once, and kept as a view is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tendrel.errors import DamagedError
from tendrel.lang.framing import NO_QUOTATION
from tendrel.language import Language
from tendrel.runtime.arrays import Array, map_arrays, write_arrays
from tendrel.store.files import Files, ServedRevision, file_name
from tendrel.store.text import StoredText

RULES = 2
"""Raise it when a language's `frames`, or `Framing`, changes."""
NEAR = 6
"""A parallel may begin or end so many tokens away from a quotation's own edge."""
AROUND = 20
"""So many times as far, the beginning of a quotation is sought."""


class Unwrapped:
    """A text without its line breaks, and the way between its offsets and those of the stored text."""

    def __init__(self, text: StoredText, language: Language) -> None:
        is_spaced = language.rules.letters.JOINER == " "
        self.text = text.cut().replace("\r", " " * is_spaced).replace("\n", " " * is_spaced)
        is_removed = ((text.points == ord("\n")) | (text.points == ord("\r"))) & (not is_spaced)
        self._removed = np.flatnonzero(is_removed)
        self._gaps = self._removed - np.arange(len(self._removed))

    def matches(self, patterns: Iterable[re.Pattern[str]]) -> tuple[Array, Array]:
        """The starts and ends of some patterns' matches in the stored text."""
        spans = [found.span() for pattern in patterns for found in pattern.finditer(self.text)]
        return self.starts(it[0] for it in spans), self.ends(it[1] for it in spans)

    def starts(self, offsets: Iterable[int]) -> Array:
        """Offsets into the stored text, past any line break that stands there."""
        points = np.fromiter(offsets, np.int32)
        return (points + np.searchsorted(self._gaps, points, "right")).astype(np.int32)

    def ends(self, offsets: Iterable[int]) -> Array:
        """Offsets into the stored text, before any line break that stands there."""
        points = np.fromiter(offsets, np.int32)
        return (points + np.searchsorted(self._gaps, points)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Framing:
    """Offsets are in code points, and each group of arrays is in the order of the text."""

    name_starts: Array
    name_ends: Array
    is_title: Array
    is_sure: Array
    is_marked: Array
    opens: Array
    """The frames, as `lang.framing.Frame` has them."""
    ends: Array
    """Where each frame's quotation ends, or `NO_QUOTATION` if the text does not mark that."""
    closings: Array
    terms: Array
    """int64[2]: how often it has its language's older terms, and its newer ones."""

    @classmethod
    def read(cls, stored: StoredText, language: Language) -> Self:
        rules, unwrapped = language.rules.frames, Unwrapped(stored, language)
        found = sorted(rules.frames(text := unwrapped.text))
        starts, ends, opens, is_title, is_sure, is_marked = np.array(found, np.int32).reshape(-1, 6).T
        closes = [(it.opens > 0 and rules.quotation_end(text, it.opens)) or NO_QUOTATION for it in found]
        name_starts = unwrapped.starts(starts)
        return cls(
            name_starts=name_starts,
            name_ends=np.maximum(unwrapped.ends(ends), name_starts),
            is_title=is_title.astype(np.uint8),
            is_sure=is_sure.astype(np.uint8),
            is_marked=is_marked.astype(np.uint8),
            opens=unwrapped.starts(opens),
            ends=unwrapped.ends(closes),
            closings=np.sort(unwrapped.matches(rules.CLOSINGS)[0]),
            terms=np.array(
                [sum(map(text.count, it)) for it in (rules.OLDER_TERMS, rules.NEWER_TERMS)], np.int64
            ),
        )

    @cached_property
    def openings(self) -> Array:
        """Where quotations surely begin, in order."""
        return np.unique(self.opens[(self.opens != NO_QUOTATION) & (self.is_sure > 0)])

    def is_quoted(self, starts: Array, ends: Array, reach: int) -> Array:
        """Which spans are framed, or begin inside a quotation whose end is marked."""
        order = np.argsort(self.opens, kind="stable")
        reached = np.append(NO_QUOTATION, np.maximum.accumulate((self.ends * self.is_sure)[order]))
        is_inside = reached[np.searchsorted(self.opens[order], starts, "right")] > starts
        return np.asarray(is_inside | self.is_framed(starts, ends, reach))

    def is_opened(self, starts: Array, reach: int) -> Array:
        """Which spans begin at a frame."""
        return _is_near(self.openings, starts, reach)

    def is_framed(self, starts: Array, ends: Array, reach: int) -> Array:
        """Which spans begin at a frame or end at a closing, give or take so many code points."""
        return np.asarray(self.is_opened(starts, reach) | _is_near(self.closings, ends, reach // 2))


def _is_near(marks: Array, offsets: Array, reach: int) -> Array:
    return np.asarray(
        np.searchsorted(marks, offsets + reach, "right") > np.searchsorted(marks, offsets - reach)
    )


def reach_of(work: ServedRevision) -> int:
    """The code points that `NEAR` tokens take in a work."""
    return round(NEAR * work.characters / max(work.tokens, 1))


def is_quotation(files: Files, work: ServedRevision, start: int, end: int) -> bool:
    """`Framing.is_quoted` of one span, read from the text around it alone."""
    first = max(start - AROUND * (reach := reach_of(work)), 0)
    around = StoredText.of(files.text(work.revision).cut(first, end + AROUND * reach), [])
    framing = Framing.read(around, Language(work.language))
    return bool(framing.is_quoted(np.array([start - first]), np.array([end - first]), reach)[0])


def open_framing(files: Files, work: ServedRevision) -> Framing:
    name = file_name(work.revision, f"view-frames-{RULES}.arrow")
    with suppress(DamagedError), files.blobs.caching(name) as path:
        return Framing(**{name: it.copy() for name, it in map_arrays(path).items()})
    framing = Framing.read(files.text(work.revision), Language(work.language))
    # A full or read-only disk costs the next reader time, and no more.
    with suppress(OSError), files.blobs.caching(name) as path:
        write_arrays(path, vars(framing))
    return framing
