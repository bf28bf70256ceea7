"""The units that a span is made of: syllables, numbers and foreign words, each with its punctuation."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tendrel.language import tagged_language
from tendrel.runtime.arrays import Array, Columns, distinct, runs
from tendrel.runtime.kernels import hash_spans
from tendrel.text.tokens import code_points

_RULES = tagged_language().rules
_LETTER, _FOREIGN = 1, 2
_KINDS = np.array([_FOREIGN * chr(point).isalnum() for point in range(0x3400)] + [_FOREIGN], np.uint8)
for _low, _high in _RULES.letters.RANGES:
    _KINDS[_low : _high + 1] = _LETTER

# Between two words, the second has what follows a head mark, an opening bracket or the last line break.
# A line that begins with a shad is the rest of a wrapped one.
_OPENING = _RULES.clauses.OPENING + r"(\[{«〔“"
_NEVER_LEADS = _RULES.clauses.STOPS[0] + _RULES.letters.JOINER
_GAP = re.compile(
    rf"(?P<trail>[^{_OPENING}]*?)\s*(?P<lead>[{_OPENING}].*|(?<=\n)[^\s{_NEVER_LEADS}]\S*\s*|)", re.DOTALL
)
LONGEST_GAP = 60
"""Only so many code points of a longer run of punctuation and space are looked at."""


@dataclass(frozen=True, eq=False)
class Words(Columns):
    starts: Array
    ends: Array
    """Where the letters of each word begin and end."""
    opens: Array
    closes: Array
    """Where each word begins and ends with its punctuation: the edges that a span may have."""

    def snap(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Spans of text as spans of words, of which each has its middle inside."""
        return np.searchsorted(self._middles, starts), np.searchsorted(self._middles, ends)

    @cached_property
    def _middles(self) -> Array:
        return np.asarray((self.starts + self.ends - 1) // 2)

    def offsets(self, firsts: Array, stops: Array) -> tuple[Array, Array]:
        return self.opens[firsts], self.closes[stops - 1]


def read_words(text: str) -> Words:
    points = code_points(text)
    kinds = _KINDS[np.minimum(points, len(_KINDS) - 1)]
    kinds[(points >= 0xFE00) & (points < 0xFF10)] = 0  # byte-order marks, and full-width punctuation
    own, foreign = _RULES.splitting.split(text, points, kinds == _LETTER), runs(kinds == _FOREIGN)
    starts, ends = (np.sort(np.append(ours, theirs)) for ours, theirs in zip(own, foreign, strict=True))
    gaps, gap_of = spellings(text, np.append(0, ends), np.append(starts, len(text)))
    trails, leads = np.array([_share(gap) for gap in gaps]).T[:, gap_of]
    return Words(starts, ends, starts - leads[:-1], ends + trails[1:])


def spellings(text: str, starts: Array, ends: Array) -> tuple[list[str], Array]:
    """The distinct strings among these spans, and for each span which it is."""
    examples, labels = distinct(hash_spans(code_points(text), starts, ends))
    spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    return [text[start:end] for start, end in spans], labels


def _share(gap: str) -> tuple[int, int]:
    """How many code points of a gap belong to the word before, and how many to the word after."""
    parts = _GAP.fullmatch(gap[:LONGEST_GAP])
    assert parts, "a gap without a lead is all trail"
    return len(parts["trail"]), len(parts["lead"]) if len(gap) <= LONGEST_GAP else 0
