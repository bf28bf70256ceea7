"""A model names a span by its first and last words. This finds them in the text, even if misquoted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel
from rapidfuzz import fuzz

LEAST_SCORE = 85
LONGEST_SPAN = 2000
_ALIKE = str.maketrans("༌\n\t\xa0", "་   ")


class SpanAnchors(BaseModel):
    head: str
    tail: str | None = None
    frame: str | None = None


class Reply(BaseModel):
    spans: list[SpanAnchors]


class Found(NamedTuple):
    start: int
    end: int
    score: float
    """From 0 to 1: how closely the anchors match."""


def locate(text: str, spans: Sequence[SpanAnchors]) -> Iterator[Found]:
    """Look for each span after the previous span, and then from the beginning.

    A span that is not found is dropped.
    """
    text, cursor = text.translate(_ALIKE), 0
    for anchors in spans:
        head, tail, frame = (
            (it or "").translate(_ALIKE).strip() for it in (anchors.head, anchors.tail, anchors.frame)
        )
        tries = (_span(text, start, head, tail, frame) for start in dict.fromkeys((cursor, 0)))
        if found := max(filter(None, tries), key=lambda it: it.score, default=None):
            cursor = found.end
            yield found


def _span(text: str, cursor: int, head: str, tail: str, frame: str) -> Found | None:
    framed = frame and _find(text, f"{frame} {head}", max(0, cursor - len(frame) - 1), len(text))
    if framed:
        cursor = max(framed.start, framed.end - len(head) - 4)
    if not (first := _find(text, head, cursor, framed.end + 4 if framed else len(text))) or not tail:
        return first
    last = _find(text, tail, max(first.start, first.end - len(tail)), first.start + LONGEST_SPAN)
    return last and Found(first.start, last.end, min(first.score, last.score))


def _find(text: str, anchor: str, start: int, end: int) -> Found | None:
    if not anchor or len(stretch := text[start:end]) < LEAST_SCORE / 100 * len(anchor):
        return None
    if (exact := stretch.find(anchor)) >= 0:
        return Found(start + exact, start + exact + len(anchor), 1)
    near = fuzz.partial_ratio_alignment(anchor, stretch, score_cutoff=LEAST_SCORE)
    return Found(start + near.dest_start, start + near.dest_end, near.score / 100) if near else None
