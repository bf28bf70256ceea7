"""Sentence alignments as tables, and as TMX 1.4b for translation memories."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from importlib.metadata import version
from itertools import chain, islice
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from tendrel.formats import tables
from tendrel.language import FIRST_PAIR, Language
from tendrel.options import TableFormat

if TYPE_CHECKING:
    from tendrel.records import SentencePair, Span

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
        rest = iter(pairs)
        first = list(islice(rest, 1))
        pairs, languages = chain(first, rest), first[0].languages if first else FIRST_PAIR
        if self in (Export.TSV, Export.TMX):
            return tables.joined((_tsv if self is Export.TSV else _tmx)(pairs, languages))
        columns = tables.sentence_columns(*(language.field_name for language in languages))
        return tables.table(pairs, columns, TableFormat(self))


def tsv_columns(languages: Sequence[Language]) -> tuple[str, ...]:
    return (
        *map(str, languages),
        *(f"{language}_ref" for language in languages),
        *(f"{language}_{edge}" for language in languages for edge in ("start", "end")),
        "score",
        "section",
    )


def _tsv(pairs: Iterable["SentencePair"], languages: Sequence[Language]) -> Iterator[str]:
    """The lines of a TSV file, omissions included. `tendrel train encoder` reads it."""
    columns = tsv_columns(languages)
    yield "\t".join(columns) + "\n"
    for pair in pairs:
        row: dict[str, object] = {"score": pair.score, "section": pair.section}
        for language, span in _sides(pair):
            row[language] = _text(span, language)
            row |= {f"{language}_{name}": getattr(span, name) for name in ("ref", "start", "end")}
        cells = (_one_line("" if row.get(name) is None else row[name]) for name in columns)
        yield "\t".join("'" * cell.startswith(_NOT_TEXT_TO_A_SPREADSHEET) + cell for cell in cells) + "\n"


def _tmx(pairs: Iterable["SentencePair"], languages: Sequence[Language]) -> Iterator[str]:
    """The lines of a TMX file. Omissions are left out, since a unit needs both languages."""
    tool = {"creationtool": "Tendrel", "creationtoolversion": version("tendrel"), "o-tmf": "Tendrel"}
    header = Element(
        "header", tool, segtype="sentence", adminlang="en", srclang=languages[0], datatype="plaintext"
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
                SubElement(variant, "seg").text = _text(span, language)
            yield tostring(unit, "unicode") + "\n"
    yield "</body>\n</tmx>\n"


def _sides(pair: "SentencePair") -> list[tuple[Language, "Span"]]:
    return [(language, span) for language, span in zip(pair.languages, pair.sides, strict=True) if span]


def _text(span: "Span", language: Language) -> str:
    return _one_line(" ".join(span.text.split()) if language.has_spaces else span.text)


def _one_line(value: object) -> str:
    """The value without line breaks. A break that is all that parts two syllables becomes a space."""
    return _UNWRITABLE.sub("", _BETWEEN_SYLLABLES.sub(" ", str(value))).strip()
