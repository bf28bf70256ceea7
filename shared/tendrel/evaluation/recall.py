"""Link recall and reworded recall, each with the decoy rate that shows what it owes to noise."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq

from tendrel.errors import BadInputError
from tendrel.evaluation.gold import Link, Translation
from tendrel.language import letters_only
from tendrel.runtime.arrays import Array
from tendrel.text.tokens import code_points

MIN_COMMON = 7
MIN_COMMON_SHARE = 0.6
DECOY_LINES = 200

SHORTEST_PHRASE = 7
MAX_DISPLACEMENT = 20
DECOY_ROWS = 3
DECOY_DISTANCE = 60

Span = tuple[int, int]
ParallelsBetween = Callable[[str, str], Array]
"""For two works, int[n, 4]: each parallel's start and end in the first and in the second, in code points."""


@dataclass(frozen=True)
class Recall:
    found: int
    gold: int
    decoys_found: int
    decoys: int
    parallels: int
    """How many parallels there are between the pairs of works that the gold names."""
    skipped: int
    """Rows of the gold whose works are not in the library, or whose phrases are too short or not found."""

    @property
    def recall(self) -> float:
        return self.found / max(self.gold, 1)

    @property
    def decoy_rate(self) -> float:
        return self.decoys_found / max(self.decoys, 1)


def link_recall(links: Sequence[Link], texts: Mapping[str, str], between: ParallelsBetween) -> Recall:
    """Score the links whose two works are among `texts`."""
    rows, links = len(links), [link for link in links if link.work_a in texts and link.work_b in texts]
    between = cache(between)

    @cache
    def line_starts(work: str) -> Array:
        text = texts[work].removesuffix("\n") + "\n"
        return np.append(0, np.flatnonzero(code_points(text) == ord("\n")) + 1)

    def around(work: str, line: int) -> Span:
        starts = line_starts(work)
        if line >= len(starts):
            raise BadInputError(
                f"The gold cites line {line} of {work}, which has {len(starts) - 1}. Is it the same edition?"
            )
        first, last = np.clip([line - 2, line + 1], 0, len(starts) - 1)
        return int(starts[first]), int(starts[last])

    @cache
    def counts(work_a: str, work_b: str, box: tuple[int, ...]) -> bool:
        a, b = letters_only(texts[work_a][box[0] : box[1]]), letters_only(texts[work_b][box[2] : box[3]])
        return LCSseq.similarity(a, b) >= max(MIN_COMMON, MIN_COMMON_SHARE * max(len(a), len(b)))

    def is_found(link: Link, line_b: int) -> bool:
        boxes = between(link.work_a, link.work_b)
        boxes = _overlapping(boxes, around(link.work_a, link.line_a), around(link.work_b, line_b))
        return any(counts(link.work_a, link.work_b, tuple(box)) for box in boxes.tolist())

    def decoy_line(link: Link) -> int:
        return (link.line_b - 1 + DECOY_LINES) % (len(line_starts(link.work_b)) - 1) + 1

    return Recall(
        found=sum(is_found(link, link.line_b) for link in links),
        gold=len(links),
        decoys_found=sum(is_found(link, decoy_line(link)) for link in links),
        decoys=len(links),
        parallels=_count_parallels(links, between),
        skipped=rows - len(links),
    )


def reworded_recall(
    rows: Sequence[Translation], texts: Mapping[str, str], between: ParallelsBetween
) -> Recall:
    """Score the rows whose two phrases are long enough and occur in `texts`."""
    between = cache(between)
    finder = cache(lambda work: _PhraseFinder(texts.get(work, "")))
    places = [(finder(r.work_a).spans(r.phrase_a), finder(r.work_b).spans(r.phrase_b)) for r in rows]
    usable = [index for index, (in_a, in_b) in enumerate(places) if in_a and in_b]

    if not usable:
        raise BadInputError(
            f"No row has two phrases of {SHORTEST_PHRASE} letters or more that occur in their works. "
            "Check that the gold is for these editions."
        )

    def is_found(index: int, in_b: list[Span]) -> bool:
        boxes = between(rows[index].work_a, rows[index].work_b)
        return any(_in_step(_overlapping(boxes, a, b), a, b) for a in places[index][0] for b in in_b)

    def decoy_spans(index: int) -> list[Span]:
        other = index + DECOY_ROWS
        if other >= len(rows) or rows[other].work_b != rows[index].work_b:
            return []
        own = places[index][1]
        return [b for b in places[other][1] if all(abs(b[0] - start) > DECOY_DISTANCE for start, _ in own)]

    decoys = {index: spans for index in usable if (spans := decoy_spans(index))}
    return Recall(
        found=sum(is_found(index, places[index][1]) for index in usable),
        gold=len(usable),
        decoys_found=sum(is_found(index, spans) for index, spans in decoys.items()),
        decoys=len(decoys),
        parallels=_count_parallels([rows[index] for index in usable], between),
        skipped=len(rows) - len(usable),
    )


class _PhraseFinder:
    """Finds wording whatever its punctuation and line breaks."""

    def __init__(self, text: str) -> None:
        points = code_points(text)
        is_letter = np.isin(points, code_points(letters_only("".join(set(text)))))
        self._letters, self._offsets = letters_only(text), np.flatnonzero(is_letter)

    def spans(self, phrase: str) -> list[Span]:
        wanted = letters_only(phrase)
        if len(wanted) < SHORTEST_PHRASE:
            return []
        found = re.finditer(re.escape(wanted), self._letters)
        return [(int(self._offsets[m.start()]), int(self._offsets[m.end() - 1]) + 1) for m in found]


def _overlapping(boxes: Array, a: Span, b: Span) -> Array:
    overlaps = (boxes[:, 0] < a[1]) & (a[0] < boxes[:, 1]) & (boxes[:, 2] < b[1]) & (b[0] < boxes[:, 3])
    return np.compress(overlaps, boxes, axis=0)


def _in_step(boxes: Array, a: Span, b: Span) -> bool:
    """Whether the two phrases' middles lie at about the same relative place in one box's two spans."""
    length_a, length_b = boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2]
    place_a, place_b = (sum(a) / 2 - boxes[:, 0]) / length_a, (sum(b) / 2 - boxes[:, 2]) / length_b
    return bool((np.abs(place_a - place_b) * np.maximum(length_a, length_b) <= MAX_DISPLACEMENT).any())


def _count_parallels(rows: Sequence[Link | Translation], between: ParallelsBetween) -> int:
    pairs = {tuple(sorted((row.work_a, row.work_b))) for row in rows}
    return sum(len(between(*pair)) for pair in pairs)
