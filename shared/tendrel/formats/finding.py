"""Finding the files of books in a folder, and telling their formats."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tendrel.errors import BadInputError
from tendrel.formats.parts import Reader, SourceFile
from tendrel.formats.plain import read_file
from tendrel.formats.readers import (
    derge,
    documents,
    gretil,
    kanripo,
    lines,
    pechas,
    romanised,
    segments,
    taisho,
    tei,
)
from tendrel.lang.bo import romanisation
from tendrel.language import Language, letters_only
from tendrel.options import BookFormat, Scheme

READERS: dict[BookFormat, Reader] = {
    BookFormat.TEXT: lines.read_plain,
    BookFormat.LINE_HEADS: taisho.read_line_heads,
    BookFormat.KANRIPO: kanripo.read,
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
    BookFormat.GRETIL: gretil.read,
    **{BookFormat(scheme): partial(gretil.read_scheme, scheme) for scheme in Scheme},
}
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".fods", ".numbers", ".et")
TABLES = (".csv", ".tsv", ".tab", *WORKBOOKS, *OTHER_WORKBOOKS)
"""Files with these suffixes are never books."""
HEAD = 20_000
"""So many code points at the beginning of a text file tell its format."""
STRAY_LETTERS = 0.1
"""The share of a transliterated file that may be in script, as its title or a gloss often is."""
FOREIGN_WORDS = 0.1
"""A file is tried as Wylie if more than this share of its words cannot be in its declared language."""
SAMPLE_WORDS = 500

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
_NOT_BOOKS = ("scripts", "schema", "__macosx", "readme.txt", "readme.md", "license.txt", "licence.txt")
_FIRST_TAG = re.compile(
    r"\s*(?:(?:<\?[^>]*>|<!--.*?-->)\s*)*+<(?P<declared>!DOCTYPE\s+)?(?:\w+:)?(?P<name>[A-Za-z][\w.-]*)[\s>]",
    re.DOTALL | re.IGNORECASE,
)
_HTML_TAGS = ("html", "head", "body", "meta", "div", "p", "span", "h1", "h2", "h3", "table", "pre", "article")


def find(path: Path, pass_over: Callable[[Path, str], None]) -> Iterator[Path]:
    """A folder's files, and its folders that are books, at any depth and in order.

    What is hidden or is a checkout's tool goes to `pass_over`, with the reason.
    """
    if not path.is_dir() or _is_book(path):
        yield from _with_tables(path)
        return

    def unreadable(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(path, onerror=unreadable):
        inner = []
        for name in sorted(folders + files):
            entry = Path(parent, name)
            if name.startswith((".", "~$")):
                pass_over(entry, "hidden")
            elif name.lower() in _NOT_BOOKS:
                pass_over(entry, "a README, a licence or a folder of tools")
            elif name == "sources" and any(Path(parent).glob("archive/*/UT*.xml")):
                pass_over(entry, "the sources of BDRC's e-texts, which are read from the folder `archive`")
            elif not entry.is_dir() or _is_book(entry):
                yield from _with_tables(entry)
            elif entry.is_symlink():
                pass_over(entry, "a link to a folder")
            else:
                inner.append(name)
        folders[:] = inner


def _with_tables(path: Path) -> Iterator[Path]:
    """A catalogue may also lie in the folder of a pecha or an EPUB."""
    yield path
    if path.is_dir():
        files = (it for it in sorted(path.iterdir()) if it.is_file() and not it.name.startswith((".", "~$")))
        yield from (it for it in files if it.suffix.lower() in TABLES)


def may_be_book(path: Path) -> bool:
    """Whether something in a folder is read as a book. A file that is named always is."""
    return path.is_dir() or (path.is_file() and bool(format_by_suffix(path) or path.suffix.lower() == ".txt"))


def format_by_suffix(path: Path) -> BookFormat | None:
    name = path.name.lower()
    return next((form for suffix, form in _BY_SUFFIX.items() if name.endswith(suffix)), None)


def format_of(source: SourceFile) -> BookFormat:
    if source.path.is_dir():
        return BookFormat.PECHA if pechas.is_pecha(source.path) else BookFormat.EPUB
    if known := format_by_suffix(source.path):
        return known
    head = read_file(source.path, HEAD, source.encoding)
    known = _format_of_markup(source.path, head)
    if (not known or source.path.suffix.lower() in documents.WEB_PAGES) and gretil.HEADER.search(head):
        return BookFormat.GRETIL
    if known:
        return known
    marked: dict[BookFormat, Callable[[str], object]] = {
        BookFormat.LINE_HEADS: taisho.has_line_heads,
        BookFormat.KANRIPO: kanripo.MANDOKU.search,
        BookFormat.DERGE: derge.FOLIO_LINE.search,
    }
    letters = len(letters_only(head))
    if letters and (known := next((form for form, sign in marked.items() if sign(head)), None)):
        return known
    if letters > STRAY_LETTERS * len(head) or _could_be_as_declared(head, source.language):
        return BookFormat.TEXT
    if romanisation.is_acip(head):
        return BookFormat.ACIP
    is_wylie = source.language is Language.TIBETAN or romanisation.is_wylie(head)
    return BookFormat.WYLIE if is_wylie else BookFormat.TEXT


def _could_be_as_declared(head: str, language: Language | None) -> bool:
    """A catalogue may give the language of a translation's original, and so call Wylie Sanskrit."""
    if not (language and language.is_declared):
        return False
    words = [it for it in re.findall(r"[\w\u0300-\u036f']+", head) if it.isalpha()][:SAMPLE_WORDS]
    foreign = sum(language.rules.romanisation.long_words(it) is None for it in words)
    return foreign <= FOREIGN_WORDS * len(words)


def _format_of_markup(path: Path, head: str) -> BookFormat | None:
    """Tags are never taken for text, whatever the file is called."""
    if path.suffix.lower() in documents.WEB_PAGES:
        return BookFormat.XHTML
    if not (tag := _FIRST_TAG.match(head)):
        return None
    name = tag["name"]
    is_markup = tag["declared"] or "<?xml" in tag[0] or "xmlns" in head or f"</{name}>" in head
    if name == "TEI":
        return BookFormat.TEI
    if name.lower() == "html" or (is_markup and name.lower() in _HTML_TAGS):
        return BookFormat.XHTML
    if name.lower() == "tmx":
        raise BadInputError(
            f"{path} is a translation memory (TMX), and no book. Export each language's side as text."
        )
    if is_markup:
        raise BadInputError(
            f"{path} is XML that begins with <{name}>, and Tendrel reads only TEI and HTML. Convert it to "
            "one of those, or to text without tags."
        )
    return None


def _is_book(folder: Path) -> bool:
    return pechas.is_pecha(folder) or (folder / documents.CONTAINER).is_file()
