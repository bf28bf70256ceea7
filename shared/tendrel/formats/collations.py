"""A collation as a synoptic spreadsheet, as a TEI critical apparatus, and as CollateX's JSON."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING
from xml.sax.saxutils import escape, quoteattr

from tendrel.options import TableFormat

if TYPE_CHECKING:
    from tendrel.records import CollatedWitness, Collation, CollationRow, Span

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INSIDE_CHINESE = re.compile(r"(?<=[^\x00-\u2e7f])\r?\n|(?<=[་༌])\r?\n")


class CollationExport(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    TEI = "tei"
    COLLATEX = "collatex"
    COLLATEX_PYTHON = "collatex-python"

    @property
    def suffix(self) -> str:
        return {"tei": "xml", "collatex": "json", "collatex-python": "json"}.get(self, self.value)

    @property
    def media_type(self) -> str:
        from tendrel.formats.tables import MEDIA_TYPES

        own = {"xml": "application/tei+xml", "json": "application/json"}
        return own.get(self.suffix) or MEDIA_TYPES[TableFormat(self)]

    def content(self, about: "Collation", rows: Iterable["CollationRow"]) -> Iterator[bytes]:
        from tendrel.formats import tables

        works = [it.name for it in about.witnesses]
        if self is CollationExport.JSONL:
            return tables.table(rows, (), TableFormat.JSONL)
        if self is CollationExport.TEI:
            return tables.joined(_tei(about, rows))
        if self.suffix == "json":
            write = _collatex if self is CollationExport.COLLATEX else _collatex_python
            return tables.joined(write(works, rows))
        header = ["row", "kind", *works, "groups", "moved", *(f"{work} citation" for work in works)]
        return tables.spreadsheet(header, map(_cells, rows), TableFormat(self))


def _cells(row: "CollationRow") -> list[object]:
    """A cell has no line breaks, since they are the printed page's."""
    spans = row.readings.values()
    return [
        row.number,
        row.kind,
        *(span and " ".join(_INSIDE_CHINESE.sub("", span.text).split()) for span in spans),
        " | ".join(map(" ".join, row.groups)) if row.kind not in ("agreement", "sentence") else None,
        "; ".join(f"{work} at {span.citation}" for work, span in row.moved.items()) or None,
        *(span and span.citation for span in spans),
    ]


def _tei(about: "Collation", rows: Iterable["CollationRow"]) -> Iterator[str]:
    """In parallel segmentation. The first witness is the base text, and gives the lemmata and punctuation."""
    sigla = {it.name: f"w{number}" for number, it in enumerate(about.witnesses, 1)}
    base = about.witnesses[0]
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n<teiHeader>\n<fileDesc>\n'
        f"<titleStmt><title>{_text('A collation of ' + ', '.join(sigla))}</title></titleStmt>\n"
        f"<publicationStmt><p>Collated by {about.by} with Tendrel, by machine.</p></publicationStmt>\n"
        "<sourceDesc><listWit>\n"
    )
    yield from (_witness(it, sigla[it.name]) for it in about.witnesses)
    yield (
        "</listWit></sourceDesc>\n</fileDesc>\n"
        '<encodingDesc><variantEncoding method="parallel-segmentation" location="internal"/></encodingDesc>\n'
        f'</teiHeader>\n<text xml:lang="{base.language}"><body><ab xml:space="preserve">'
    )
    languages = {it.name: it.language for it in about.witnesses if it.language != base.language}
    for row in rows:
        span = row.readings[base.name]
        yield (
            _text(span.text) if span and row.kind == "agreement" else _apparatus_entry(row, sigla, languages)
        )
    yield "</ab></body></text>\n</TEI>\n"


def _witness(witness: "CollatedWitness", siglum: str) -> str:
    details = {"idno": witness.work, "title": witness.title, "date": witness.date}
    parts = "".join(f"<{tag}>{_text(value)}</{tag}>" for tag, value in details.items() if value)
    place = f"<note>Revision {witness.revision}, code points {witness.start} to {witness.end}.</note>"
    return f'<witness xml:id="{siglum}" n={_attribute(witness.name)}><bibl>{parts}{place}</bibl></witness>\n'


def _apparatus_entry(row: "CollationRow", sigla: dict[str, str], languages: Mapping[str, str]) -> str:
    """Every witness is in one reading. An omission is an empty reading."""
    base, lacking = next(iter(sigla)), [work for work, span in row.readings.items() if not span]
    parts = []
    for works in sorted(filter(None, [*row.groups, lacking]), key=lambda it: base not in it):
        span, tag = row.readings[works[0]], "lem" if base in works else "rdg"
        attributes = f' wit="{" ".join("#" + sigla[work] for work in works)}"'
        if span:
            attributes += f" n={_attribute(span.citation)}"
            attributes += f' xml:lang="{languages[works[0]]}"' if works[0] in languages else ""
        parts.append(f"<{tag}{attributes}>{_text(span.text) if span else ''}</{tag}>")
    parts += (
        f'<witDetail wit="#{sigla[work]}" type="moved">{_text(span.citation)}</witDetail>'
        for work, span in row.moved.items()
    )
    return f'<app n="{row.number}" type="{row.kind}">{"".join(parts)}</app>'


def _text(text: str) -> str:
    """XML cannot hold most control codes, so each is shown as U+FFFD."""
    return escape(_NOT_XML.sub("\ufffd", text), {"\r": "&#13;"})


def _attribute(text: str) -> str:
    return quoteattr(_NOT_XML.sub("\ufffd", text))


def _segment(row: "CollationRow") -> list[list[dict[str, object]]]:
    """Each reading is one token. Its normal form `n` is the same for the witnesses that read alike."""
    firsts = {work: row.readings[group[0]] for group in row.groups for work in group}

    def token(witness: str, span: "Span") -> dict[str, object]:
        normal = (firsts[witness] or span).text.strip()
        return {"t": span.text, "n": normal, "start": span.start, "end": span.end, "citation": span.citation}

    return [[token(witness, span)] if span else [] for witness, span in row.readings.items()]


def _collatex(works: list[str], rows: Iterable["CollationRow"]) -> Iterator[str]:
    """As CollateX documents its output: a list of segments, each with a list of tokens for each witness."""
    yield f'{{"witnesses": {_json(works)}, "table": ['
    yield from (f"{',' * bool(place)}\n{_json(_segment(row))}" for place, row in enumerate(rows))
    yield "\n]}\n"


def _collatex_python(works: list[str], rows: Iterable["CollationRow"]) -> Iterator[str]:
    """As its Python port writes it: a list of witnesses, each with its tokens or null for each segment."""
    segments = [[_json(tokens or None) for tokens in _segment(row)] for row in rows]
    yield f'{{"witnesses": {_json(works)}, "table": ['
    for place in range(len(works)):
        yield f"{',' * bool(place)}\n[{', '.join(segment[place] for segment in segments)}]"
    yield "\n]}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
