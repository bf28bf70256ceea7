"""Web pages and EPUB, with the layers that Tsadra's styles stand for, and Word's .docx."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from tendrel.errors import BadInputError
from tendrel.formats.markup import Element, name_of, read_html, read_xml, text_of
from tendrel.formats.parts import OtherFormatError, Part, SourceFile
from tendrel.options import Layer

CONTAINER = "META-INF/container.xml"
WEB_PAGES = (".html", ".htm")

_STYLES = {
    "root-text": Layer.TSAWA,
    "citations": Layer.QUOTATION,
    "sabche": Layer.SABCHE,
    "commentary-small": Layer.YIGCHUNG,
    "tibetan-chapter": Layer.CHAPTER,
    "text-author": Layer.AUTHOR,
    "_front-title": Layer.BOOK_TITLE,
    "book-title": Layer.BOOK_TITLE,
}
_BLOCKS = {"p", "div", "li", "tr", "br", "blockquote", "pre", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}
_NOT_TEXT = ("script", "style", "rt", "rp", "noscript", "template", "select", "button")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def read_epub(source: SourceFile) -> Iterator[Part]:
    """An EPUB comes unpacked, and so does a .docx."""
    folder = source.path
    listed = read_xml(SourceFile(_within(folder, folder, CONTAINER))).find(".//{*}rootfile")
    path = _within(folder, folder, "" if listed is None else listed.get("full-path", ""))
    package, part = read_xml(SourceFile(path)), Part(folder.stem)
    part.describe(title=text_of(package.find(".//{*}title")), author=text_of(package.find(".//{*}creator")))
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iterfind(".//{*}item")}
    for name in dict.fromkeys(
        files.get(entry.get("idref"), "") for entry in package.iterfind(".//{*}itemref")
    ):
        _write_page(part, read_xml(SourceFile(_within(folder, path.parent, name))))
    yield part


def read_xhtml(source: SourceFile) -> Iterator[Part]:
    page = read_xml(source) if source.path.suffix.lower() == ".xhtml" else read_html(source)
    if name_of(page) != "html":
        raise OtherFormatError
    _write_page(part := Part(source.path.stem), page)
    yield part


def read_docx(source: SourceFile) -> Iterator[Part]:
    """The body with its tables, as it reads with tracked changes accepted. Footnotes are left out."""
    part = Part(source.path.stem)

    def write(element: Element) -> None:
        for child in element:
            if child.tag in (f"{_WORD}t", f"{_WORD}tab"):
                part.write(child.text or "\t" * (name_of(child) == "tab"))
            elif name_of(child) not in ("del", "moveFrom", "Fallback", "pPr", "rt"):
                write(child)
            part.write("\n" * (child.tag in (f"{_WORD}p", f"{_WORD}br", f"{_WORD}cr")))

    write(read_xml(SourceFile(_within(source.path, source.path, "word/document.xml"))))
    yield part


def _within(folder: Path, parent: Path, name: str) -> Path:
    if not ((path := parent / name).resolve().is_relative_to(folder.resolve()) and path.is_file()):
        raise BadInputError(f"{folder} lacks its part {name!r}. Is it whole?")
    return path


def _write_page(part: Part, page: Element) -> None:
    def words(text: str | None) -> None:
        text = re.sub(r"(?<![ \t])[ \t]*\n[ \t\n]*", " ", text or "")
        part.write(text.lstrip(" \t") if part.last == "\n" else text)

    def write(element: Element, around: Layer | None) -> None:
        start, layer = part.length, _layer(element)
        # A paragraph's style is only its indent where a span inside says which words are meant.
        if layer is around or (layer and layer in map(_layer, element.iterdescendants())):
            layer = None
        words(element.text)
        for child in element:
            if name_of(child) not in _NOT_TEXT:
                write(child, layer or around)
            words(child.tail)
        if layer and part.length > start:
            _extend(part, layer, start, runs_on=re.search("(middle|last)-line", _styles(element)) is not None)
        if name_of(element) in _BLOCKS:
            part.end_line()
        elif name_of(element) in ("td", "th") and element.getnext() is not None:
            words(" ")

    for body in page.iterfind("{*}body"):
        write(body, None)
    part.end_line()


def _extend(part: Part, layer: Layer, start: int, *, runs_on: bool) -> None:
    """Spans that touch are one, and so are the lines of a verse."""
    spans = (part.layers or {}).get(layer)
    if spans and start - spans[-1][1] <= runs_on:
        start = spans.pop()[0]
    part.mark(layer, start, part.length)


def _layer(element: Element) -> Layer | None:
    style = element.get("class", "").lower()
    return next((layer for words, layer in _STYLES.items() if words in style), None)


def _styles(element: Element) -> str:
    return " ".join(it.get("class", "") for it in (element, *element.iterancestors("{*}p")))
