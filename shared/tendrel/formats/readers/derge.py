"""Esukhia's volumes of the Derge Kangyur and Tengyur."""

import re
from collections.abc import Iterator
from pathlib import Path

from tendrel.formats.parts import Part, SourceFile

FOLIO_LINE = re.compile(r"^[ \t]*\[\d+x?[ab]\.\d+\]", re.MULTILINE)
WORK = re.compile(r"\{[DT](\d{1,5})([a-z]?)(?:-\w+)?\}")

# Of `(a,b)` and `{a,b}` the first is the woodblock's. Brackets and # flag a doubtful place.
_MARKUP = re.compile(
    rf"\[(?P<folio>\d+x?[ab](?:\.\d+)?)\]|(?P<work>{WORK.pattern})|,[^(){{}}\[\n]{{0,200}}[)}}]|[][(){{}}#\n]"
    r"|(?:(?<=[་\n])|(?<=[ab]\]))[ \t]+(?=\n)"  # an editor's spaces, where the edition has none
)


def read(source: SourceFile) -> Iterator[Part]:
    """Lines are joined as they stand, since they break in mid-sentence and keep their own spaces."""
    text, volume, reached = source.text(), volume_of(source.path), 0
    parts = [Part(None, (volume, 0), volume=volume, cites_work=True)]
    for mark in _MARKUP.finditer(text):
        parts[-1].write(text[reached : mark.start()])
        reached = mark.end()
        if mark["folio"]:
            parts[-1].cite(mark["folio"])
        elif mark["work"]:
            place = parts[-1].marks[-1:]
            parts[-1].marks = [it for it in parts[-1].marks if it[0] < parts[-1].length]
            work = f"D{int(mark[3])}{mark[4]}"
            parts.append(Part(work, (volume, len(parts)), volume=volume, cites_work=True))
            parts[-1].begins_work = "-" not in mark["work"]
            parts[-1].marks = [(0, folio) for _, folio in place]
    parts[-1].write(text[reached:])
    yield from (part for part in parts if part.work or part.text.strip(" ༄༅།"))


def volume_of(path: Path) -> int:
    number = re.search(r"^\d+|(?<=vol)\D?\d+|\d+", path.stem, re.IGNORECASE)
    return int(re.sub(r"\D", "", number[0])) if number else 0
