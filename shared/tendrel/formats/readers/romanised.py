"""Tibetan in Wylie or in ACIP's capitals, with folios marked as `@12b`."""

import re
from collections.abc import Iterator

from tendrel.formats.parts import Part, SourceFile
from tendrel.lang.bo.romanisation import to_tibetan

FOLIO = re.compile(r"@0{0,5}(\d{1,5}[ABab]?)\b\s*(?:[*#]+\s*(?=[,/]))?")
_COMMENT = re.compile(r"\[[^][]*\]|\{[^{}]*\}")


def read_wylie(source: SourceFile) -> Iterator[Part]:
    part = Part(source.path.stem, cites_work=True)
    for line in source.text().split("\n"):
        write_wylie(part, line)
        part.end_line()
    yield part


def write_wylie(part: Part, text: str) -> None:
    for folio, words in _by_folio(text):
        if folio:
            part.cite(folio)
            words = words.lstrip("/ ") if part.last == "་" else words  # the flourish at the head of a page
        part.write(to_tibetan(f"{words} ").lstrip())


def read_acip(source: SourceFile) -> Iterator[Part]:
    """An empty line ends a printed one. Other line breaks are the typist's."""
    derge = re.search(r"[KT]D0*(\d+)[A-Z]*(\d*)", source.path.stem.upper())
    part = Part(f"D{derge[1]}", (int(derge[2] or 0),)) if derge else Part(source.path.stem)
    part.cites_work = True
    for folio, words in _by_folio(source.text()):
        for number, line in enumerate(re.split(r"\n[ \t]*\n\s*", words.strip()), 1):
            if folio:
                part.cite(f"{folio}.{number}")
                line = line.lstrip(", ") if number == 1 and part.last == "་" else line
            part.write(to_tibetan(f"{line} ", acip=True).lstrip())
    yield part


def _by_folio(text: str) -> Iterator[tuple[str, str]]:
    before, *rest = FOLIO.split(_COMMENT.sub("", text))
    return zip(["", *map(str.lower, rest[::2])], [before, *rest[1::2]], strict=True)
