"""TEI P5: CBETA's, with its apparatus and its gaiji, and BDRC's e-texts or any other."""

import re
import unicodedata
from collections.abc import Iterator

from tendrel.formats.markup import XML_ID, Element, name_of, read_xml, text_of
from tendrel.formats.parts import UNENCODED, OtherFormatError, Part, Reading, SourceFile
from tendrel.options import Layer
from tendrel.text.ids import canonical, cbeta_ref

_CBETA_ID = re.compile(r"([A-Z]{1,2})\d{2,3}n\w{4}[A-Za-z]?")
_NOT_TEXT = {"rdg", "rdgGrp", "figure", "fw", "del", "mulu", "docNumber", "teiHeader", "back"}
_BLOCKS = {"p", "ab", "l", "head", "item", "entry", "row", "quote", "orth", "byline", "trailer"}
_INLINE_NOTES = ("inline", "inline2", "interlinear")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
SIDDHAM = "◇"


def read(source: SourceFile) -> Iterator[Part]:
    root = read_xml(source)
    if name_of(root) != "TEI" or (text := root.find("{*}text")) is None:
        raise OtherFormatError
    edition = _CBETA_ID.fullmatch(root.get(XML_ID, ""))
    walk = _Cbeta(root, edition) if edition else _Walk(Part(source.path.stem, cites_work=True))
    walk.through(text)
    walk.part.end_line()
    titles = root.findall("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}title")
    own = [it for it in titles if it.get("level") == "m"] or [it for it in titles if it.get("level") != "s"]
    walk.part.describe(
        title=re.sub(r"^.*, No\. \w+ ", "", text_of(own[0])) if own else None,
        author=text_of(root.find("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}author")),
    )
    if terms := " ".join(text_of(root.find("{*}teiHeader//{*}availability")).split()):
        walk.part.details["metadata"] = {"licence": terms[:2000]}
    if isinstance(walk, _Cbeta):
        walk.finish(root)
    yield walk.part


class _Walk:
    """The edited text: of a choice the corrected or regular reading, and of an apparatus the lemma."""

    def __init__(self, part: Part) -> None:
        self.part, self._page, self._line = part, "", 0

    def through(self, element: Element) -> None:
        is_choice = name_of(element) in ("choice", "app")
        self.words("" if is_choice else element.text)
        for child in element:
            if (name := name_of(child)) not in _NOT_TEXT and not _is_overruled(child):
                self.visit(name, child)
            self.words("" if is_choice else child.tail)

    def words(self, text: str | None) -> None:
        """Write running text. A line break beside an element is the XML's layout, and is dropped."""
        text = re.sub(r"(?<![ \t])[ \t]*\n\s*", "\n", text or "")
        if text.strip() or (text == " " and self.part.last != "\n"):
            self.part.write(text.strip("\n"))

    def visit(self, name: str, element: Element) -> None:
        part, start = self.part, self.part.length
        if name == "pb":
            self._page, self._line = element.get("n", ""), 0
            if self._page:
                part.line(self._page)
        elif name == "lb":
            part.end_line()
            self._line += 1
            if self._page:
                part.cite(f"{self._page}.{element.get('n', self._line)}")
        elif name != "note":
            self.through(element)
        if name == "hi" and element.get("rend") == "small" and part.length > start:
            part.mark(Layer.YIGCHUNG, start, part.length)
        if name in _BLOCKS:
            part.end_line()


class _Cbeta(_Walk):
    """One line for each printed line. Paragraphs begin in mid-line, and make no break."""

    def __init__(self, root: Element, edition: re.Match[str]) -> None:
        super().__init__(Part(canonical(edition[0]), order=(edition[0],)))
        self._file, self._canon = edition[0], edition[1]
        self._gaiji = {f"#{it.get(XML_ID)}": _character(it) for it in root.iterfind("{*}teiHeader//{*}char")}
        self._anchors: dict[str, int] = {}

    def words(self, text: str | None) -> None:
        self.part.write(re.sub(r"(?<![ \t])[ \t]*[\r\n]\s*", "", text or "").replace("\t", ""))

    def visit(self, name: str, element: Element) -> None:
        part, start = self.part, self.part.length
        if name == "lb":
            if self._canon in element.get("ed", self._canon).split() and element.get("type") != "old":
                part.line(cbeta_ref(self._file, element.get("n", "")))
        elif name == "anchor":
            self._anchors[f"#{element.get(XML_ID)}"] = start
        elif name == "g":
            part.write(self._glyph(element))
        elif name in ("caesura", "cell", "space", "l"):
            if element.get("quantity") != "0" and unicodedata.category(part.last) == "Lo":
                part.write("\u3000")
            self.through(element)
        elif name == "note":
            if element.get("place") in _INLINE_NOTES:
                part.write("(")
                self.through(element)
                part.write(")")
        elif name == "unclear" and not len(element) and not element.text:
            part.write(UNENCODED)
        elif element.get("place") != "foot":
            self.through(element)
        if name == "app":
            self._note_readings(element, start, part.length)

    def finish(self, root: Element) -> None:
        """The apparatus at the back points at anchors in the text."""
        self.part.order_by_citations()
        for entry in root.iterfind("{*}text/{*}back//{*}app"):
            start, end = (self._anchors.get(entry.get(edge, "")) for edge in ("from", "to"))
            if start is not None and end is not None and start <= end:
                self._note_readings(entry, start, end)

    def _note_readings(self, entry: Element, start: int, end: int) -> None:
        text = self.part
        for reading in entry.iterfind("{*}rdg"):
            if not reading.get("type", "").endswith("Remark"):
                self.part = Part(None)
                self.through(reading)
                text.readings.append(
                    Reading(start, end, self.part.text, tuple(reading.get("wit", "").split()))
                )
        self.part = text

    def _glyph(self, element: Element) -> str:
        ref, written = element.get("ref", ""), element.text or ""
        if ref.startswith(("#SD", "#RJ")):
            return SIDDHAM
        return written if written and not _PRIVATE_USE.match(written) else self._gaiji.get(ref, UNENCODED)


def _is_overruled(element: Element) -> bool:
    better = {"sic": "corr", "orig": "reg", "abbr": "expan"}.get(name_of(element))
    parent = element.getparent()
    return bool(
        better
        and parent is not None
        and name_of(parent) == "choice"
        and parent.find(f"{{*}}{better}") is not None
    )


def _character(declaration: Element) -> str:
    """The character that a declaration stands for: its code point, or else CBETA's usual form for it."""
    for kind in ("unicode", "normal_unicode"):
        point = re.fullmatch(
            r"U\+([0-9A-F]{4,5})", text_of(declaration.find(f"{{*}}mapping[@type='{kind}']")).strip()
        )
        if point and not 0xD800 <= int(point[1], 16) < 0xF900:  # surrogates, and private use
            return chr(int(point[1], 16))
    forms = (
        it
        for it in declaration.iterfind("{*}charProp")
        if text_of(it.find("{*}localName")) == "normalized form"
    )
    return next((text_of(it.find("{*}value")) for it in forms), UNENCODED)
