"""Where the spans of a text lie in its successor."""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from rapidfuzz.distance import Indel, Levenshtein, Opcode

from tendrel.language import letters_only

LEAST_LIKENESS = 0.7
"""Of a span's letters before and after. Under it, the span is no longer the passage that was meant."""
LARGEST_GAP = 100_000
"""A stretch that has no clause in common is compared letter by letter up to this length."""
_CLAUSE = re.compile("[^།༎༑༔]+[།༎༑༔]*|[།༎༑༔]+")


class Diff:
    """Clauses are matched first, by their letters alone. Only those around a span are then compared closely."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new
        clauses = [_CLAUSE.findall(text) for text in (old, new)]
        olds, news = ([0, *accumulate(map(len, side))] for side in clauses)
        keys = ([hash(letters_only(clause)) for clause in side] for side in clauses)
        seams = {(0, 0), (len(old), len(new))}
        for block in Indel.opcodes(*keys).as_matching_blocks():
            seams.update(
                zip(
                    olds[block.a : block.a + block.size + 1],
                    news[block.b : block.b + block.size + 1],
                    strict=True,
                )
            )
        self._seams = sorted(seams)
        self._edits = cache(self._compare)

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        first, last = self._offset(start), self._offset(end - 1)
        if not (first and last) or first[0] >= last[1]:
            return None
        was, now = letters_only(self._old[start:end]), letters_only(self._new[first[0] : last[1]])
        return (first[0], last[1]) if Indel.normalized_similarity(was, now) >= LEAST_LIKENESS else None

    def _offset(self, offset: int) -> tuple[int, int] | None:
        """The range that one code point has become, which is empty if it was deleted."""
        stretch = bisect_right(self._seams, offset, key=lambda seam: seam[0]) - 1
        old, new = self._seams[stretch]
        for edit in self._edits(stretch):
            if edit.src_start <= offset - old < edit.src_end:
                if edit.tag != "equal":
                    return new + edit.dest_start, new + edit.dest_end
                return (moved := new + edit.dest_start + offset - old - edit.src_start), moved + 1
        return None

    def _compare(self, stretch: int) -> list[Opcode]:
        (old, new), (old_end, new_end) = self._seams[stretch : stretch + 2]
        if (old_end - old) * (new_end - new) > LARGEST_GAP**2:
            return []
        return list(Levenshtein.opcodes(self._old[old:old_end], self._new[new:new_end]))
