"""Esukhia's volumes of the Derge Kangyur and Tengyur."""

import re
from collections.abc import Iterator
from pathlib import Path

from tendrel.formats.parts import Part, SourceFile
from tendrel.runtime import notices

FOLIO_LINE = re.compile(r"^[ \t]*\[\d+x?[ab]\.\d+\]", re.MULTILINE)
WORK = re.compile(r"\{[DT](\d{1,5})([a-z]?)(?:-\w+)?\}")
_CATALOGUE = "དཀར་ཆག"
_OPENING = 2000
"""No volume has more code points than this before its second leaf."""

# Of `(a,b)` and `{a,b}` the first is the woodblock's. Brackets and # flag a doubtful place.
_MARKUP = re.compile(
    rf"\[(?P<folio>\d+x?[ab](?:\.\d+)?)\]|(?P<work>{WORK.pattern})|,[^(){{}}\[\n]{{0,200}}[)}}]|[][(){{}}#\n]"
    r"|(?:(?<=[་\n])|(?<=[ab]\]))[ \t]+(?=\n)"  # an editor's spaces, where the edition has none
)


def is_catalogue(text: str) -> bool:
    """Whether a volume is the edition's catalogue, in which a marker mentions a work and begins none."""
    first_leaf = text[:_OPENING].partition("[2a")[0]
    return (
        _CATALOGUE in first_leaf.partition("[1b")[0] and "[1a" in first_leaf and not WORK.search(first_leaf)
    )


def read(source: SourceFile) -> Iterator[Part]:
    """Lines are joined as they stand, since they break in mid-sentence and keep their own spaces."""
    text, volume, reached = source.text(), volume_of(source.path), 0
    parts = [Part(None, (volume, 0), volume=volume, cites_work=True)]
    if only_mentions := is_catalogue(text):
        parts[0].work, parts[0].begins_work = source.path.stem, True
        notices.tell(
            f"{source.path.name} is the edition's catalogue. It is read as one work, {source.path.stem}, and "
            "the numbers in it begin no others."
        )
    for mark in _MARKUP.finditer(text):
        parts[-1].write(text[reached : mark.start()])
        reached = mark.end()
        if mark["folio"]:
            parts[-1].cite(mark["folio"])
        elif mark["work"] and not only_mentions:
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
