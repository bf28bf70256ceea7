"""How two passages differ in wording, token by token. Punctuation and variant forms are no difference."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from tendrel.records import Difference, Excerpt
from tendrel.runtime.arrays import Array, ranges
from tendrel.store.files import Files
from tendrel.store.text import StoredText
from tendrel.text.spelling import senses_agree
from tendrel.text.tokens import Tokens

if TYPE_CHECKING:
    from rapidfuzz.distance import MatchingBlock


@dataclass(frozen=True)
class Wording:
    text: StoredText
    tokens: Tokens
    """The passage's own tokens."""

    @classmethod
    def of(cls, files: Files, revision: int, start: int, end: int) -> Self:
        tokens = files.tokens(revision)
        first = np.searchsorted(tokens.ends, np.int32(start), "right")
        return cls(files.text(revision), tokens[first : np.searchsorted(tokens.starts, np.int32(end))])

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.text, self.tokens[rows])

    @cached_property
    def ids(self) -> list[int]:
        return list(self.tokens.ids.tolist())

    def excerpt(self, first: int, stop: int) -> Excerpt:
        """The text of some tokens. An empty excerpt lies before the token `first`, or after the last."""
        starts, ends = self.tokens.starts, self.tokens.ends
        start = int(starts[first] if first < len(starts) else ends[-1])
        end = int(ends[stop - 1]) if stop > first else start
        return Excerpt(start=start, end=end, text=self.text.cut(start, end))


def shared(source: Wording, target: Wording) -> list["MatchingBlock"]:
    """The runs of a longest common subsequence."""
    from rapidfuzz.distance import Indel

    return Indel.opcodes(source.ids, target.ids).as_matching_blocks()[:-1]


def differences(source: Wording, target: Wording) -> list[Difference]:
    runs = _without_lookalikes(
        shared(source, target), *(it.tokens.flags_of_passage() for it in (source, target))
    )
    ends = len(source.ids), len(target.ids)
    blocks = [(0, 0, 0), *runs, (*ends, 0)]
    # Sandhi may have given a passage's first or last syllable to the word beside it.
    slack = int(source.tokens.language.is_declared)
    return [
        Difference(source=source.excerpt(a + size, next_a), target=target.excerpt(b + size, next_b))
        for (a, b, size), (next_a, next_b, _) in pairwise(blocks)
        if next_a - a + next_b - b - 2 * size > (slack if not size or (next_a, next_b) == ends else 0)
    ]


def _without_lookalikes(
    blocks: list["MatchingBlock"], ours: Array, theirs: Array
) -> list[tuple[int, int, int]]:
    """The runs of equal ids, cut where the flags of the two texts show different characters, as 雲 and 云."""
    a, b, sizes = np.array([(it.a, it.b, it.size) for it in blocks], np.int64).reshape(-1, 3).T
    a, b = ranges(a, a + sizes), ranges(b, b + sizes)
    agree = senses_agree(ours[a], theirs[b])
    a, b = a[agree], b[agree]
    firsts = np.flatnonzero((np.diff(a, prepend=-2) != 1) | (np.diff(b, prepend=-2) != 1))
    return list(
        zip(a[firsts].tolist(), b[firsts].tolist(), np.diff(firsts, append=len(a)).tolist(), strict=True)
    )
