"""Finding the files of books in a folder, and telling their formats."""

import os
from collections.abc import Iterator
from pathlib import Path

from tendrel import wylie
from tendrel.formats.parts import Reader, Source
from tendrel.formats.plain import read_file
from tendrel.formats.readers import derge, documents, lines, pechas, romanised, segments, taisho, tei
from tendrel.language import letters_only
from tendrel.options import BookFormat

READERS: dict[BookFormat, Reader] = {
    BookFormat.TEXT: lines.read_plain,
    BookFormat.LINE_HEADS: taisho.read_line_heads,
    BookFormat.KANRIPO: taisho.read_kanripo,
    BookFormat.DERGE: derge.read,
    BookFormat.WYLIE: romanised.read_wylie,
    BookFormat.ACIP: romanised.read_acip,
    BookFormat.TEI: tei.read,
    BookFormat.SEGMENTS: segments.read,
    BookFormat.JSONL: lines.read_jsonl,
    BookFormat.XHTML: documents.read_xhtml,
    BookFormat.EPUB: documents.read_epub,
    BookFormat.DOCX: documents.read_docx,
    BookFormat.PECHA: pechas.read,
}
TABLES = (".csv", ".tsv")
HEAD = 20_000
"""Code points, by which a text file's format is told."""
STRAY_LETTERS = 0.1
"""The share of a transliterated file that may be in script, as its title or a gloss often is."""

_BY_SUFFIX = {
    ".xml": BookFormat.TEI,
    ".json": BookFormat.SEGMENTS,
    ".xhtml": BookFormat.XHTML,
    ".epub": BookFormat.EPUB,
    ".docx": BookFormat.DOCX,
    **dict.fromkeys((".jsonl", ".ndjson", ".jsonl.xz"), BookFormat.JSONL),
    **dict.fromkeys((".act", ".ace", ".acm", ".inc", ".ine", ".acip"), BookFormat.ACIP),
    **dict.fromkeys((".wylie", ".ewts"), BookFormat.WYLIE),
}
_NOT_BOOKS = ("scripts", "schema", "__macosx", "readme.txt", "license.txt", "licence.txt")


def find(path: Path) -> Iterator[Path]:
    """A folder's books and catalogues at any depth, in order. Not hidden files, nor a checkout's tools."""
    if not path.is_dir() or _is_book(path):
        yield path
        return
    for parent, folders, files in os.walk(path):
        for name in sorted(folders + files):
            lower, entry = name.lower(), Path(parent, name)
            is_wanted = not lower.startswith((".", "~$")) and lower not in _NOT_BOOKS
            if entry.is_dir() and (not is_wanted or _is_book(entry)):
                folders.remove(name)
                yield from [entry] * is_wanted
            elif is_wanted and entry.is_file():
                is_catalogue = lower.startswith("catalog") and lower.endswith(TABLES)
                yield from [entry] * (is_catalogue or lower.endswith((".txt", *_BY_SUFFIX)))
        folders.sort()


def format_of(source: Source) -> BookFormat:
    if source.path.is_dir():
        return BookFormat.PECHA if pechas.is_pecha(source.path) else BookFormat.EPUB
    name = source.path.name.lower()
    if known := next((form for suffix, form in _BY_SUFFIX.items() if name.endswith(suffix)), None):
        return known
    head = read_file(source.path, HEAD, source.encoding)
    marked = {
        BookFormat.LINE_HEADS: taisho.LINE_HEAD,
        BookFormat.KANRIPO: taisho.MANDOKU,
        BookFormat.DERGE: derge.FOLIO_LINE,
    }
    letters = len(letters_only(head))
    if letters and (known := next((form for form, sign in marked.items() if sign.search(head)), None)):
        return known
    if letters > STRAY_LETTERS * len(head):
        return BookFormat.TEXT
    if wylie.is_acip(head):
        return BookFormat.ACIP
    return BookFormat.WYLIE if wylie.is_wylie(head) else BookFormat.TEXT


def _is_book(folder: Path) -> bool:
    return pechas.is_pecha(folder) or (folder / documents.CONTAINER).is_file()
