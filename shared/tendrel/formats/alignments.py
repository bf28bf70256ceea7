"""Sentence alignments as tables, and as TMX 1.4b for translation memories."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from importlib.metadata import version
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from tendrel.formats import tables
from tendrel.language import FIRST_PAIR
from tendrel.options import TableFormat

if TYPE_CHECKING:
    from tendrel.records import SentencePair, Span

COLUMNS = (
    *map(str, FIRST_PAIR),
    *(f"{language}_ref" for language in FIRST_PAIR),
    *(f"{language}_{edge}" for language in FIRST_PAIR for edge in ("start", "end")),
    "score",
    "section",
)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_BETWEEN_SYLLABLES = re.compile("(?<=[\u0f40-\u0fbc])[\t-\r]+(?=[\u0f40-\u0f6c])")
_NOT_TEXT_TO_A_SPREADSHEET = ("=", "+", "-", "@", '"')


class Export(StrEnum):
    TSV = "tsv"
    TMX = "tmx"
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"

    @property
    def media_type(self) -> str:
        own = {Export.TSV: "text/tab-separated-values", Export.TMX: "application/x-tmx+xml"}
        return own.get(self) or tables.MEDIA_TYPES[TableFormat(self)]

    def content(self, pairs: Iterable["SentencePair"]) -> Iterator[bytes]:
        if self in (Export.TSV, Export.TMX):
            return tables.joined(_tsv(pairs) if self is Export.TSV else _tmx(pairs))
        return tables.table(pairs, tables.SENTENCES, TableFormat(self))


def _tsv(pairs: Iterable["SentencePair"]) -> Iterator[str]:
    """The lines of a TSV file, omissions included. `tendrel train encoder` reads it."""
    yield "\t".join(COLUMNS) + "\n"
    for pair in pairs:
        row: dict[str, object] = {"score": pair.score, "section": pair.section}
        for language, span in _sides(pair):
            row[language] = span.text
            row |= {f"{language}_{name}": getattr(span, name) for name in ("ref", "start", "end")}
        cells = (_one_line("" if row.get(name) is None else row[name]) for name in COLUMNS)
        yield "\t".join("'" * cell.startswith(_NOT_TEXT_TO_A_SPREADSHEET) + cell for cell in cells) + "\n"


def _tmx(pairs: Iterable["SentencePair"]) -> Iterator[str]:
    """The lines of a TMX file. Omissions are left out, since a unit needs both languages."""
    tool = {"creationtool": "Tendrel", "creationtoolversion": version("tendrel"), "o-tmf": "Tendrel"}
    header = Element(
        "header", tool, segtype="sentence", adminlang="en", srclang=FIRST_PAIR.first, datatype="plaintext"
    )
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield tostring(header, "unicode") + "\n<body>\n"
    for pair in pairs:
        if all(pair.sides):
            unit = Element("tu")
            SubElement(unit, "prop", type="x-score").text = str(pair.score)
            for language, span in _sides(pair):
                variant = SubElement(unit, "tuv", {"xml:lang": language})
                SubElement(variant, "prop", type="x-ref").text = _one_line(span.ref)
                SubElement(variant, "seg").text = _one_line(span.text)
            yield tostring(unit, "unicode") + "\n"
    yield "</body>\n</tmx>\n"


def _sides(pair: "SentencePair") -> list[tuple[str, "Span"]]:
    return [(language, span) for language, span in zip(FIRST_PAIR, pair.sides, strict=True) if span]


def _one_line(value: object) -> str:
    """The value without line breaks. A break that is all that parts two syllables becomes a space."""
    return _UNWRITABLE.sub("", _BETWEEN_SYLLABLES.sub(" ", str(value))).strip()
