"""BuddhaNexus's and DharmaNexus's JSON, in which each segment's id has its work and its place."""

import html
import re
from collections.abc import Iterator

from tendrel.formats.markup import parse_json
from tendrel.formats.parts import OtherFormatError, Part, Source
from tendrel.formats.readers.romanised import FOLIO, write_wylie
from tendrel.formats.readers.taisho import cleaned
from tendrel.language import has_letters
from tendrel.names import canonical, cbeta_ref

_CHINESE = re.compile(r"(?:ZH_)?([A-Z]{1,2}\d{2,3})[n_](\w{4}[A-Za-z]?)(?:_\d+)?:(\w\d{3}[a-z]\d{2}).*")
_TIBETAN = re.compile(r"(?P<file>[^:]+):(?P<folio>\d+[ab])?.*")
_PARAGRAPH = re.compile(r"\[\w\d{3}[a-z]\d{2}\] ?")


def read(source: Source) -> Iterator[Part]:
    segments, parts = _segments(source), dict[str, Part]()
    marks_folios = any(FOLIO.search(words) for _, words in segments)
    for name, words in segments:
        if chinese := _CHINESE.fullmatch(name):
            ref = cbeta_ref(file := f"{chinese[1]}n{chinese[2]}", chinese[3])
            part = parts.setdefault(file, Part(canonical(file), order=(ref,)))
            part.line(ref, cleaned(_PARAGRAPH.sub("", html.unescape(words))))
        elif tibetan := _TIBETAN.fullmatch(name):
            derge = re.search(r"D0*(\d+[a-z]?)(?![a-z\d])", tibetan["file"])
            part = parts.setdefault(
                tibetan["file"], Part(f"D{derge[1]}" if derge else tibetan["file"], cites_work=True)
            )
            if tibetan["folio"] and not (marks_folios and part.marks):
                part.cite(tibetan["folio"])
            if has_letters(words):
                part.write(words + " " * (not words.endswith("་")))
            else:
                write_wylie(part, words)
    for part in parts.values():
        part.end_line()
        yield part


def _segments(source: Source) -> list[tuple[str, str]]:
    match parse_json(source.text(), source.path):
        case dict(texts):
            segments = list(texts.items())
        case list(rows) if all(isinstance(row, dict) for row in rows):
            segments = [(row.get("segmentnr"), row.get("original", row.get("segtext"))) for row in rows]
        case _:
            segments = []
    if not segments or not all(
        isinstance(name, str) and ":" in name[1:] and isinstance(it, str) for name, it in segments
    ):
        raise OtherFormatError
    return segments
