"""How two passages differ in wording, word by word. Punctuation and variant forms are no difference."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from tendrel.records import Difference, Excerpt
from tendrel.runtime.arrays import Array, ranges
from tendrel.store.files import Files
from tendrel.store.text import StoredText
from tendrel.text.anchors import diagonal_runs
from tendrel.text.spelling import senses_agree
from tendrel.text.tokens import Tokens
from tendrel.text.word_edges import Gap, whole_words, word_start

if TYPE_CHECKING:
    from rapidfuzz.distance import MatchingBlock

    from tendrel.text.matching import Run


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
    """Each is of whole words, and words that have changed places are one difference."""
    from tendrel.text.matching import Version, common_runs, gaps

    flags = [it.tokens.flags_of_passage() for it in (source, target)]
    lengths = len(source.tokens), len(target.tokens)
    if source.ids == target.ids and senses_agree(*flags).all():
        return []
    ours, theirs = Version.of(source.tokens), Version.of(target.tokens)
    found = list(gaps(_without_lookalikes(common_runs(ours, theirs), *flags), *lengths))
    has_sandhi = source.tokens.language.is_declared
    if has_sandhi:  # it may have given a passage's first or last syllable to the word beside it
        found = [
            (a, next_a, b, next_b)
            for a, next_a, b, next_b in found
            if next_a - a + next_b - b > 1 or not (a == b == 0 or (next_a, next_b) == lengths)
        ]
    widened = whole_words(found, ours.edges, theirs.edges)
    if has_sandhi:
        widened = [_where_written(source, target, ours.edges, theirs.edges, it) for it in widened]
    return [
        Difference(source=source.excerpt(a, next_a), target=target.excerpt(b, next_b))
        for a, next_a, b, next_b in widened
    ]


def _where_written(source: Wording, target: Wording, ours: Array, theirs: Array, gap: Gap) -> Gap:
    """A word's last consonant is in the first token of the next word, which may itself be the same."""
    a, next_a, b, next_b = gap

    def is_alike(a: int, next_a: int, b: int, next_b: int) -> bool:
        return source.excerpt(a, next_a).text.lower() == target.excerpt(b, next_b).text.lower()

    if a < next_a and b < next_b and is_alike(*gap) and a and b:
        return word_start(ours, a - 1), a, word_start(theirs, b - 1), b
    if a < next_a and b < next_b:
        last_a, last_b = word_start(ours, next_a - 1), word_start(theirs, next_b - 1)
        if (
            (a, b) != (last_a, last_b)
            and a <= last_a
            and b <= last_b
            and is_alike(last_a, next_a, last_b, next_b)
        ):
            return a, last_a, b, last_b
    return gap


def _without_lookalikes(runs: list["Run"], ours: Array, theirs: Array) -> list["Run"]:
    """The runs of equal ids, cut where the flags of the two texts show different characters, as 雲 and 云."""
    a, b, sizes = np.array(runs, np.int64).reshape(-1, 3).T
    a, b = ranges(a, a + sizes), ranges(b, b + sizes)
    agree = senses_agree(ours[a], theirs[b])
    return list(diagonal_runs(a[agree], b[agree]).tolist())
