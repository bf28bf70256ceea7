"""Where the spans of a text lie in its successor."""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from rapidfuzz.distance import Indel, Levenshtein, Opcode

from tendrel.language import Language, letters_only, main_language

LEAST_LETTERS, LEAST_TOKENS = 0.7, 0.5
"""What a span must keep to be the passage that was meant. Letters alone agree too often by chance."""
LARGEST_GAP = 100_000
"""A stretch that has no clause in common is compared letter by letter up to this length."""
_STOPS = "".join(language.rules.clauses.STOPS for language in Language)
_CLAUSE = re.compile(f"[^{_STOPS}]+[{_STOPS}]*|[{_STOPS}]+")


class Diff:
    """Clauses are matched first, by their letters alone. Those around a span are then compared closely."""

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
        return (first[0], last[1]) if _is_alike(self._old[start:end], self._new[first[0] : last[1]]) else None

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


def _is_alike(was: str, now: str) -> bool:
    old, new = map(main_language(was).rules.folding.folded_tokens, (was, now))
    return Indel.normalized_similarity(letters_only(was), letters_only(now)) >= LEAST_LETTERS and (
        len(old) <= 2 or Indel.normalized_similarity(old, new) >= LEAST_TOKENS
    )
