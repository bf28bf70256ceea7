"""The Chinese canon as text: CBETA's files with line heads, and Kanripo's."""

import re
from collections.abc import Iterator

from tendrel.formats.parts import UNENCODED, Part, SourceFile
from tendrel.text.ids import canonical, cbeta_ref

LINE_HEAD = re.compile(
    r"^([A-Z]{1,2}\d{2,3}n\w{4}[A-Za-z]?)_?p(\w\d{3}[a-z]\d{2}) ?(?:\((\d{1,3})\))?║(.*)", re.MULTILINE
)
MANDOKU = re.compile(r"mode: mandoku|^#\+PROPERTY: |<pb:KR", re.MULTILINE)
COLUMN_LINES = 29
"""The lines in one column of the Taishō."""

_COMPOSED = re.compile(r"\[[^][\n]{0,60}?[-+*/@?][^][\n]{0,60}\]|&(?:KR|CB)\w+;")
_NOTE_NUMBER = re.compile(r"\[(?:[A-Z]?\d+[A-Za-z]?|＊)\]")
_CORRECTED = re.compile(r"\[[^][>\n]{0,60}>([^][\n]{0,60})\]")
_NUMBER_LINE = re.compile(r"\s*No\.\s?\d")
_PAGE = re.compile(r"<pb:[^<>]*-(\w+)>")
_MANDOKU_MARKUP = re.compile(r"^#.*|^ *\*+ |(?<![ \t])[ \t]*\n|\n|<[^p][^<>]*>|@[a-z]+", re.MULTILINE)
_PROPERTY = re.compile(r"^#\+(?:PROPERTY: +)?(\w+):? +(.*)", re.MULTILINE)


def cleaned(line: str) -> str:
    """The line without CBETA's markup. A line that only gives the work's number becomes empty."""
    line = _NOTE_NUMBER.sub("", _CORRECTED.sub(r"\1", _COMPOSED.sub(UNENCODED, line)))
    return "" if _NUMBER_LINE.match(line) else line


def read_line_heads(source: SourceFile) -> Iterator[Part]:
    """`(03)` says that three characters were moved here from the line before, to break at punctuation."""
    text, parts = source.text(), dict[str, Part]()
    for file, place, moved, written in LINE_HEAD.findall(text):
        ref, line, moved = cbeta_ref(file, place), cleaned(written).rstrip(" \t"), int(moved or 0)
        if (part := parts.get(work := canonical(file))) is None:
            part = parts[work] = Part(work)
        part.write(line[:moved])
        part.line(ref, line[moved:] if moved else line.lstrip("\u3000 "))
    title = re.search("【經文資訊】[^《\n]*《(.+)》", text[:5000])
    for part in parts.values():
        part.end_line()
        part.order_by_citations()
        part.describe(title=title[1] if title and len(parts) == 1 else None)
        yield part


def read_kanripo(source: SourceFile) -> Iterator[Part]:
    """¶ ends a printed line. A page mark has a ¶ of its own, and a file's first page is in its header."""
    text = source.text()
    known = {name.upper(): value.strip() for name, value in reversed(_PROPERTY.findall(text))}
    file, own = known.get("CBETA_ID", ""), known.get("ID") or source.path.stem.partition("_")[0]
    fascicle = re.search(r"\d{1,6}", known.get("JUAN", "")) or re.search(r"\d+$", source.path.stem)
    part = Part(canonical(file) or own, order=(int(fascicle[0]) if fascicle else 0,), cites_work=not file)
    part.describe(title=known.get("TITLE"))
    first, *rest = _PAGE.split(_MANDOKU_MARKUP.sub("", text))
    pages = [(it[1], first) for it in [_PAGE.search(known.get("LASTPB", ""))] if it] or [("", first)]
    for page, content in [*pages, *zip(rest[::2], (it.removeprefix("¶") for it in rest[1::2]), strict=True)]:
        lines = content.split("¶")
        # A fascicle may begin in mid-column, and only the column's end says where.
        begins = max(1, COLUMN_LINES + 1 - len(lines)) if content is first and rest and file[:1] == "T" else 1
        for number, line in enumerate(lines, begins):
            if page:
                part.line(cbeta_ref(file, f"{page}{number:02}") if file else f"{page}.{number}")
            part.end_line()
            part.write(re.sub(r"\(([^()/]*)/", r"(\1", cleaned(line)).strip(" \t"))
    part.end_line()
    yield part
