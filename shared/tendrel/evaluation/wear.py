"""What canon e-texts and OCR do to a book: for training against it, and for measuring what it costs."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.text.labelled import LabelledBook, Marked
from tendrel.text.tokens import code_points

_LINE_BREAK, _SPACE, _SHAD, _TSHEG = map(ord, "\n །་")
_ALPHABETS = [
    code_points(letters)
    for letters in (
        "ཀཁགངཅཆཇཉཏཐདནཔཕབམཙཚཛཝཞཟའཡརལཤསཧཨ",
        "\u0f72\u0f74\u0f7a\u0f7c",
        "\u0f90\u0f92\u0f94\u0f97\u0f99\u0f9f\u0fa1\u0fa3\u0fa4\u0fa6\u0fa8\u0fa9\u0fad\u0fb1\u0fb2\u0fb3\u0fb7",
    )
]
_DIGITS = str.maketrans("0123456789", "༠༡༢༣༤༥༦༧༨༩")
_FURNITURE = [
    ("{head} {tibetan}\n༄༅། །", "\n"),
    ("{head}\n{page}\n", "{page}\n{head}\n"),
    ("[{folio}a]\n", "[{folio}b]\n"),
    ("\n༄༅། །{head} {page}\n", "\n{page} {head}\n"),
    ("{tibetan} {head}\n", "- {page} -\n"),
]
"""What stands before the front of a folio, and before its back."""
LOST = 0.2
"""The share of corrupted letters that vanish. The others are misread."""


@dataclass(frozen=True)
class Worn:
    points: Array
    origins: Array
    """For each code point, its offset in the text as it was."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(code_points(text), np.arange(len(text)))

    @property
    def text(self) -> str:
        return self.points.astype("<u4").tobytes().decode("utf-32-le")

    def moved(self, offsets: Array) -> Array:
        return np.searchsorted(self.origins, offsets)

    def book(self, book: LabelledBook) -> LabelledBook:
        def carried(marked: Marked) -> Marked:
            return {layer: self.moved(np.array(spans)).tolist() for layer, spans in marked.items()}

        kinds = {kind: carried(getattr(book, kind)) for kind in ("layers", "unsure", "rejected")}
        return LabelledBook(id=book.id, text=self.text, complete=book.complete, access=book.access, **kinds)

    def without(self, characters: str) -> Self:
        return self._keeping(self.points, ~np.isin(self.points, code_points(characters)))

    def lines_as_spaces(self) -> Self:
        return type(self)(np.where(self.points == _LINE_BREAK, _SPACE, self.points), self.origins)

    def run_on(self) -> Self:
        """The text as if it had never been set in lines.

        A break leaves a space only where running text has one.
        """
        last, before_last = np.roll(self.points, 1), np.roll(self.points, 2)
        is_spaced = np.isin(last, [_SPACE, _LINE_BREAK, _TSHEG]) | (last == _SHAD) & (before_last == _SPACE)
        return self._keeping(self.lines_as_spaces().points, ~((self.points == _LINE_BREAK) & is_spaced))

    def wrapped(self, width: int, *, anywhere: bool = False) -> Self:
        """The text with the line breaks of a printed page, which mean nothing, beside any that it has.

        A line ends after a tsheg or a space, unless it may end `anywhere`.
        """
        places = np.arange(len(self.points))
        is_break = self.points == _LINE_BREAK
        line_starts = np.maximum.accumulate(np.where(np.roll(is_break, 1), places, 0))
        seams = places[1:][~is_break[1:] & (anywhere | np.isin(self.points[:-1], [_TSHEG, _SPACE]))]
        lines = (seams - line_starts[seams]) // width
        cuts = seams[(lines > 0) & (np.diff(lines, prepend=0) != 0)]
        return self._inserting(cuts, ["\n"] * len(cuts))

    def paged(self, lines: int, rng: np.random.Generator) -> Self:
        """The text with a running head and a folio number after every so many lines, as OCR gives a pecha."""
        cuts = (np.flatnonzero(self.points[:-1] == _LINE_BREAK) + 1)[lines - 1 :: lines]
        syllables = re.findall("[ཀ-ྼ]+", self.text[:2000]) or ["མདོ"]
        first = rng.integers(len(syllables))
        head = "་".join(syllables[first : first + rng.integers(1, 7)]) + rng.choice(["།", "་", ""])
        front, back = _FURNITURE[rng.integers(len(_FURNITURE))]
        first_page = 2 * int(rng.integers(1, 300))
        return self._inserting(
            cuts,
            [
                (back if page % 2 else front).format(
                    head=head, page=page, folio=page // 2, tibetan=str(page // 2).translate(_DIGITS)
                )
                for page in range(first_page, first_page + len(cuts))
            ],
        )

    def corrupted(self, share: float, rng: np.random.Generator) -> Self:
        """The text with this share of its letters lost, or misread as another letter of the same kind."""
        points, kept = self.points.copy(), np.ones(len(self.points), bool)
        struck = np.flatnonzero(rng.random(len(points)) < share)
        for alphabet in _ALPHABETS:
            places = struck[np.isin(points[struck], alphabet)]
            others = np.searchsorted(alphabet, points[places]) + rng.integers(1, len(alphabet), len(places))
            points[places] = alphabet[others % len(alphabet)]
            kept[places] = rng.random(len(places)) >= LOST
        return self._keeping(points, kept)

    def _inserting(self, cuts: Array, additions: list[str]) -> Self:
        places = np.repeat(cuts, list(map(len, additions))).astype(np.int64)
        points = np.insert(self.points, places, code_points("".join(additions)))
        return type(self)(points, np.insert(self.origins, places, self.origins[places - 1]))

    def _keeping(self, points: Array, kept: Array) -> Self:
        return type(self)(points[kept], self.origins[kept])
