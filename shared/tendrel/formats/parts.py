"""What a reader makes of a file: parts of works, with their citations and their layers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tendrel.errors import TooLargeError
from tendrel.formats.budget import Budget
from tendrel.formats.plain import read_file
from tendrel.language import Language
from tendrel.text.limits import SIZE_LIMIT

FILE_LIMIT = 400_000_000
"""The most code points that a file with markup may have."""
UNENCODED = "〓"
"""Stands for a character that Unicode lacks, or for a lacuna. No match crosses it."""


class OtherFormatError(Exception):
    """XML or JSON that holds no book. In a folder, it is passed over."""


class SourceFile(NamedTuple):
    path: Path
    encoding: str | None = None
    budget: Budget | None = None
    """The budget of the upload or the archive that the file came in."""
    language: Language | None = None
    """What its Latin letters are declared to be."""

    def unpack_budget(self) -> Budget:
        """What the file may grow to, if it is packed."""
        return self.budget or Budget(self.path, self.path.stat().st_size)

    def text(self) -> str:
        text = read_file(self.path, FILE_LIMIT, self.encoding)
        if len(text) == FILE_LIMIT:
            raise TooLargeError(f"{self.path} has {FILE_LIMIT:,} code points or more. Split it into volumes.")
        return text


class Reading(NamedTuple):
    """What some witnesses have in place of a span."""

    start: int
    end: int
    text: str
    witnesses: tuple[str, ...]


@dataclass
class Part:
    work: str | None
    """The work's id. None means that the part continues the last work of the volume before."""
    order: tuple[int | str, ...] | None = None
    """Its place among the parts of its work. Without one, it is the whole."""
    reach: tuple[int | str, ...] | None = None
    """The place of its end, before which no other part may begin."""
    begins_work: bool = False
    volume: int | None = None
    """The volume's number, in an edition whose works run on from one volume into the next."""
    cites_work: bool = False
    """Whether its marks are bare folios, before which the work's id belongs."""
    carried_lines: int = 0
    """How many of its first marks, each `page.line`, stand before its first page mark."""
    language: Language | None = None
    """What the format declares its Latin letters to be."""
    details: dict[str, Any] = field(default_factory=dict)
    marks: list[tuple[int, str]] = field(default_factory=list)
    layers: dict[str, list[tuple[int, int]]] | None = None
    readings: list[Reading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the user must be told of how the file was read."""
    length: int = 0
    _pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    @property
    def last(self) -> str:
        """The last code point so far. An empty text counts as ending in a line break."""
        return self._pieces[-1][-1] if self.length else "\n"

    def write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            self.length += len(text)
        if self.length >= SIZE_LIMIT:
            raise TooLargeError(f"{self.work} has {SIZE_LIMIT:,} code points or more. Split it into volumes.")

    def end_line(self) -> None:
        self.write("\n" * (self.last != "\n"))

    def cite(self, ref: str) -> None:
        self.marks.append((self.length, ref))

    def line(self, ref: str, text: str = "") -> None:
        """Begin a printed line. Empty ones leave only their mark."""
        self.end_line()
        self.cite(ref)
        self.write(text)

    def order_by_citations(self) -> None:
        """Take the part's place in its work from its citations, which must sort as its lines do."""
        if refs := [ref for _, ref in self.marks]:
            self.order, self.reach = (min(refs),), (max(refs),)

    def mark(self, layer: str, start: int, end: int) -> None:
        self.layers = self.layers or {}
        self.layers.setdefault(layer, []).append((start, end))

    def describe(self, **details: object) -> None:
        self.details |= {
            name: " ".join(it.split()) for name, it in details.items() if isinstance(it, str) and it.strip()
        }

    def append(self, other: "Part") -> None:
        shift = self.length
        self.write(other.text)
        self.details, self.language = other.details | self.details, self.language or other.language
        self.marks += [(offset + shift, ref) for offset, ref in other.marks]
        self.readings += [it._replace(start=it.start + shift, end=it.end + shift) for it in other.readings]
        for layer, spans in (other.layers or {}).items():
            self.layers = self.layers or {}
            self.layers.setdefault(layer, []).extend((start + shift, end + shift) for start, end in spans)

    def witnesses(self) -> Iterable[str]:
        """The text as each witness of the apparatus has it."""
        for witness in sorted({name for reading in self.readings for name in reading.witnesses}):
            pieces, reached = [], 0
            for start, end, words, _ in sorted(it for it in self.readings if witness in it.witnesses):
                if start >= reached:
                    pieces += [self.text[reached:start], words]
                    reached = end
            yield "".join(pieces) + self.text[reached:]


Reader = Callable[[SourceFile], Iterable[Part]]
