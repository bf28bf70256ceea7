"""TEI P5: BDRC's e-texts, old and new, GRETIL's, and any other. `cbeta` reads the text of CBETA's."""

import re
from collections.abc import Iterator

from tendrel.formats.markup import XML_ID, Element, name_of, read_xml, text_of
from tendrel.formats.parts import OtherFormatError, Part, SourceFile
from tendrel.formats.readers import cbeta
from tendrel.formats.readers.elements import Walk
from tendrel.language import declared_by
from tendrel.options import Layer

_BLOCKS = {"p", "ab", "l", "head", "item", "entry", "row", "quote", "orth", "byline", "trailer", "div"}
_BREAKS = {"line": "lb", "page": "pb", "folio": "pb"}
"""The elements for which milestones of these units stand."""
_VERSE_NUMBER = re.compile(r"\w_\d")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def read(source: SourceFile) -> Iterator[Part]:
    root = read_xml(source)
    if name_of(root) != "TEI" or (text := root.find("{*}text")) is None:
        raise OtherFormatError
    if edition := cbeta.FILE_ID.fullmatch(root.get(XML_ID, "")):
        part = cbeta.read_text(root, text, edition)
    else:
        tags = (it.get(_XML_LANG) for it in (*text.findall("{*}body"), text, root))
        part = Part(source.path.stem, cites_work=True, language=declared_by(next(filter(None, tags), None)))
        is_spaced = part.language or (source.language and source.language.is_declared)
        (_Verses if is_spaced else _Pages)(part, text).through(text)
        part.end_line()
    _describe(part, root)
    yield part


def _describe(part: Part, root: Element) -> None:
    titles = root.findall("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}title")
    own = [it for it in titles if it.get("level") == "m"] or [it for it in titles if it.get("level") != "s"]
    part.describe(
        title=re.sub(r"^.*, No\. \w+ ", "", text_of(own[0])) if own else None,
        author=text_of(root.find("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}author")),
    )
    sources = {"licence": root.find("{*}teiHeader//{*}availability")} | {
        kind: root.find(f"{{*}}teiHeader//{{*}}idno[@type='{kind}']")
        for kind in ("bdrc_ie", "bdrc_ve", "bdrc_ut")
    }
    values = {name: " ".join(text_of(element).split())[:2000] for name, element in sources.items()}
    if metadata := {name: value for name, value in values.items() if value}:
        part.details["metadata"] = metadata


class _Pages(Walk):
    """Cites `page.line`. A page without a number is cited by its place in the file, as `seq.2`."""

    def __init__(self, part: Part, text: Element) -> None:
        super().__init__(part)
        milestones = {_kind(it) for it in text.iter("{*}milestone")}
        pages = [it for it in text.iter("{*}pb", "{*}milestone") if _kind(it) == "pb"]
        self._paragraphs_are_pages = "lb" in milestones and not pages
        """As in BDRC's older files and the eKangyur."""
        editions = [it.get("ed") for it in pages]
        self._edition = editions[0] if editions and all(editions) else None
        """Where the pages of several editions are marked, the first is cited."""
        self._has_several_editions = len(set(editions)) > 1
        self._page, self._pages, self._line, self._page_start = "", 0, 0, 0

    def words(self, text: str | None, parent: Element) -> None:
        """Unless spaces are to be preserved, a line break beside an element is the XML's layout."""
        if not text:
            return
        if _preserves_spaces(parent):
            for number, line in enumerate(text.split("\n")):
                if number:
                    self.part.end_line()
                if line.strip() or self.part.last != "\n":
                    self.part.write(line)
        else:
            text = re.sub(r"(?<![ \t])[ \t]*\n\s*", "\n", text)
            if text.strip() or (text == " " and self.part.last != "\n"):
                self.part.write(text.strip("\n"))

    def visit(self, name: str, element: Element) -> None:
        part, kind = self.part, _kind(element)
        if kind in ("pb", "lb"):
            if not self._has_several_editions or element.get("ed") in (None, self._edition):
                (self._begin_page if kind == "pb" else self._begin_line)(element)
            return
        if name == "p" and (self._paragraphs_are_pages or element.get("unit") == "page"):
            self._begin_page(element)
        if name in _BLOCKS and name != "quote":
            part.end_line()
        elif name in ("space", "cell") and part.last != "\n":
            part.write(" ")
        start = part.length
        super().visit(name, element)
        styles = f"{element.get('rend')} {element.get('type')}".split()
        if name == "hi" and "small" in styles and part.length > start:
            part.mark(Layer.YIGCHUNG, start, part.length)
        if name in _BLOCKS:
            part.end_line()

    def _begin_page(self, element: Element) -> None:
        """In the eKangyur, `n` counts the images and `data-orig-n` is the folio."""
        self._pages += 1
        number = " ".join((element.get("data-orig-n") or element.get("n", "")).split())
        self._page, self._line = number or f"seq.{self._pages}", 0
        self._break(element)
        self.part.cite(self._page)
        self._page_start = self.part.length

    def _begin_line(self, element: Element) -> None:
        """Text between a page's beginning and its first break is line 1."""
        self._line = (self._line or int(self.part.length > self._page_start)) + 1
        number = element.get("n", "").strip() or str(self._line)
        if re.fullmatch(r"\d{1,6}", number):
            self._line = int(number)
        self._break(element)
        if self._page:
            self.part.cite(f"{self._page}.{number}")

    def _break(self, element: Element) -> None:
        if element.get("break") != "no":
            self.part.end_line()


class _Verses(_Pages):
    """Sanskrit and Pāli, as GRETIL has them. Verse numbers are cited where there are any, and else pages."""

    def __init__(self, part: Part, text: Element) -> None:
        super().__init__(part, text)
        self._has_numbers = any(map(_verse_number, text.iter())) or bool(_VERSE_NUMBER.search(text_of(text)))

    def words(self, text: str | None, parent: Element) -> None:
        words = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text or "")
        self.part.write(words.lstrip() if self.part.last.isspace() else words)

    def visit(self, name: str, element: Element) -> None:
        if number := _verse_number(element):
            self.part.cite(number)
        if name == "note" and element.get("type") == "commentary":
            self.through(element)
        elif self._has_numbers and _kind(element) in ("pb", "lb"):
            self._break(element)
        else:
            super().visit(name, element)


def _verse_number(element: Element) -> str | None:
    is_text = name_of(element) in (*_BLOCKS, "lg") or element.get("type") == "commentary"
    return element.get(XML_ID) if is_text and _VERSE_NUMBER.search(element.get(XML_ID, "")) else None


def _kind(element: Element) -> str:
    name = name_of(element)
    return _BREAKS.get(element.get("unit", ""), name) if name == "milestone" else name


def _preserves_spaces(element: Element) -> bool:
    settings = (it.get(_XML_SPACE) for it in (element, *element.iterancestors()))
    return next(filter(None, settings), None) == "preserve"
