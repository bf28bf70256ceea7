"""CBETA's TEI, with its apparatus, its gaiji and its Siddham."""

import re
import unicodedata
from itertools import islice

from tendrel.formats.markup import XML_ID, Element, name_of, text_of
from tendrel.formats.parts import UNENCODED, Part, Reading
from tendrel.formats.readers.elements import Walk
from tendrel.text.ids import canonical, cbeta_ref

FILE_ID = re.compile(r"([A-Z]{1,2})\d{2,3}n\w{4}[A-Za-z]?")
SIDDHAM = "◇"

_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")


def read_text(root: Element, text: Element, edition: re.Match[str]) -> Part:
    walk = _Cbeta(root, edition)
    walk.through(text)
    walk.finish(root)
    return walk.part


class _Cbeta(Walk):
    """One line for each printed line. Paragraphs begin in mid-line, and make no break."""

    def __init__(self, root: Element, edition: re.Match[str]) -> None:
        super().__init__(Part(canonical(edition[0]), order=(edition[0],)))
        self._file, self._canon = edition[0], edition[1]
        self._gaiji = {f"#{it.get(XML_ID)}": _character(it) for it in root.iterfind("{*}teiHeader//{*}char")}
        self._anchors: dict[str, int] = {}
        self._next_line: list[Element] = []
        """The halves of bilingual pairs that are printed on the line after this one."""

    def words(self, text: str | None, parent: Element) -> None:
        self.part.write(re.sub(r"(?<![ \t])[ \t]*[\r\n]\s*", "", text or "").replace("\t", ""))

    def visit(self, name: str, element: Element) -> None:
        part, start = self.part, self.part.length
        if name == "lb":
            if self._canon in element.get("ed", self._canon).split() and element.get("type") != "old":
                part.line(cbeta_ref(self._file, element.get("n", "")))
                self._write_waiting()
        elif name == "anchor":
            self._anchors[f"#{element.get(XML_ID)}"] = start
        elif name == "g":
            part.write(self._glyph(element))
        elif name in ("caesura", "cell", "space", "l"):
            if element.get("quantity") != "0" and unicodedata.category(part.last) == "Lo":
                part.write("\u3000")
            self.through(element)
        elif name == "t" and _is_on_next_line(element):
            self._next_line.append(element)
        elif element.get("place") != "foot":
            super().visit(name, element)
        if name == "app":
            self._note_readings(element, start, part.length)

    def finish(self, root: Element) -> None:
        """The apparatus at the back points at anchors in the text."""
        self._write_waiting()
        self.part.end_line()
        self.part.order_by_citations()
        for entry in root.iterfind("{*}text/{*}back//{*}app"):
            start, end = (self._anchors.get(entry.get(edge, "")) for edge in ("from", "to"))
            if start is not None and end is not None and start <= end:
                self._note_readings(entry, start, end)

    def _write_waiting(self) -> None:
        waiting, self._next_line = self._next_line, []
        for element in waiting:
            self.through(element)

    def _note_readings(self, entry: Element, start: int, end: int) -> None:
        text, waiting = self.part, self._next_line
        for reading in entry.iterfind("{*}rdg"):
            if not reading.get("type", "").endswith("Remark"):
                self.part, self._next_line = Part(None), []
                self.through(reading)
                self._write_waiting()
                text.readings.append(
                    Reading(start, end, self.part.text, tuple(reading.get("wit", "").split()))
                )
        self.part, self._next_line = text, waiting

    def _glyph(self, element: Element) -> str:
        ref, written = element.get("ref", ""), element.text or ""
        if ref.startswith(("#SD", "#RJ")):
            return SIDDHAM
        return written if written and not _PRIVATE_USE.match(written) else self._gaiji.get(ref, UNENCODED)


def _is_on_next_line(half: Element) -> bool:
    """Whether a `cb:t` is the second of a pair that is printed one above the other, as Siddham and its sound.

    Other pairs stand in the line, or have their own line breaks (`tt.md` in CBETA's documentation).
    """
    pair = half.getparent()
    return (
        pair is not None
        and name_of(pair) == "tt"
        and pair.get("type") in (None, "tr")
        and {"inline", "normal"}.isdisjoint(f"{pair.get('place')} {pair.get('rend')}".split())
        and half.get("place") != "foot"
        and half in islice(pair.iterfind("{*}t"), 1, 2)
        and pair.find(".//{*}lb") is None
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
