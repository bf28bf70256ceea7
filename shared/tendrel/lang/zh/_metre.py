"""The lines of Chinese verse, which editions set in rows."""

import re
from collections.abc import Iterator

import numpy as np

from tendrel.lang import VerseLines
from tendrel.lang.zh._han import HAN

_STOP = "[，。；：？！、．」』 　]"
_VERSE_LINES = {size: re.compile(f"(?:[{HAN}]、?){{{size - 1}}}[{HAN}]") for size in (5, 7)}
_VERSE_LINES[4] = re.compile(f"[{HAN}]{{4}}")
_VERSE_ROWS = {
    size: re.compile(
        rf"^[ 　「『0-9０-９]*(?:{line.pattern}{_STOP}+[「『]*){{1,3}}{line.pattern}{_STOP}*\r?$\n?",
        re.MULTILINE,
    )
    for size, line in _VERSE_LINES.items()
}
_STOPS = re.compile(f"{_STOP}*")
_BEFORE_VERSE = re.compile(r"(?:[曰言云頌颂偈讚赞][：:。．]?|(?:^|\n)[^\n]{0,10})\s*\n$")
SURE_ROWS = 6
"""Prose often runs in fours too. So fewer rows of such lines are verse only where they are announced."""


def verse_lines(text: str) -> VerseLines | None:
    """Editions set verse in rows of two to four lines."""
    lines: dict[int, tuple[int, ...]] = {}
    for size in _VERSE_ROWS:
        for start, end in _blocks(text, size):
            for line in _VERSE_LINES[size].finditer(text, start, end):
                stops = next(_STOPS.finditer(text, line.end(), end))
                finality = ("。" in stops[0] or "？" in stops[0]) - ("，" in stops[0])
                lines.setdefault(line.start(), (line.start(), stops.end(), size, finality, 0))
    return VerseLines(*np.array(sorted(lines.values()), np.int64).reshape(-1, 5).T)


def _blocks(text: str, size: int) -> Iterator[tuple[int, int]]:
    """The runs of rows whose lines have so many characters."""
    blocks: list[list[int]] = []
    for row in _VERSE_ROWS[size].finditer(text):
        if blocks and blocks[-1][-1] == row.start():
            blocks[-1].append(row.end())
        else:
            blocks.append(list(row.span()))
    for start, *ends in blocks:
        is_announced = not start or _BEFORE_VERSE.search(text, max(start - 30, 0), start)
        if size > 4 or is_announced or len(ends) >= SURE_ROWS:
            yield start, ends[-1]
