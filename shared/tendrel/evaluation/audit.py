"""Mending gold without changing its meaning. Every change is listed, and the raw book is left as it is."""

from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from tendrel.evaluation.drift import shifts
from tendrel.options import Layer
from tendrel.records import Record
from tendrel.text.labelled import LabelledBook, Marked
from tendrel.text.words import Words, read_words

JOINED_ACROSS_LINES = (Layer.TSAWA, Layer.QUOTATION, Layer.YIGCHUNG)
"""E-books mark these line by line. A title is joined only within its line, and a sabche never."""

Offsets = tuple[int, int]


class Rule(StrEnum):
    DROPPED = "dropped"
    """The span was reversed or empty, or had no syllable."""
    SHIFTED = "shifted"
    SNAPPED = "snapped"
    JOINED = "joined"


class Fix(Record):
    rule: Rule
    layer: Layer
    before: Offsets
    after: Offsets | None


class AuditedBook(LabelledBook):
    fixes: list[Fix]
    """In the order in which they were made."""


def audit(book: LabelledBook) -> AuditedBook:
    words, fixes = read_words(book.text), list[Fix]()

    def mend(rule: Rule, layer: Layer, before: Offsets, after: Offsets | None) -> list[Offsets]:
        if after != before:
            fixes.append(Fix(rule=rule, layer=layer, before=before, after=after))
        return [after] if after else []

    kept = sorted(
        (span, layer)
        for layer, marked in book.layers.items()
        for raw in marked
        for span in mend(Rule.DROPPED, layer, raw, raw if raw[0] < raw[1] else None)
    )
    drifts = shifts(book.text, words, np.array([span for span, _ in kept], np.int64).reshape(-1, 2))
    layers: Marked = {layer: [] for layer in book.layers}
    for (raw, layer), shift in zip(kept, drifts.tolist(), strict=True):
        [span] = mend(Rule.SHIFTED, layer, raw, (raw[0] + shift, raw[1] + shift))
        snapped = _snapped(words, span)
        layers[layer] += mend(Rule.SNAPPED if snapped else Rule.DROPPED, layer, span, snapped)
    for layer, marked in layers.items():
        layers[layer] = []
        for group in _neighbours(book.text, layer, sorted(marked)):
            layers[layer].append(whole := (group[0][0], max(end for _, end in group)))
            for span in group:
                mend(Rule.JOINED, layer, span, whole)
    return AuditedBook(**dict(book) | {"layers": layers, "fixes": fixes})


def _snapped(words: Words, span: Offsets) -> Offsets | None:
    first, stop = words.snap(*np.array(span))
    return (int(words.opens[first]), int(words.closes[stop - 1])) if first < stop else None


def _neighbours(text: str, layer: Layer, spans: list[Offsets]) -> Iterator[list[Offsets]]:
    """Snapped spans have their punctuation, so only space lies between neighbours."""
    group, reach = spans[:1], 0
    for start, end in spans[1:]:
        reach = max(reach, group[-1][1])
        gap = text[reach:start]
        may_join = layer in JOINED_ACROSS_LINES or (layer is not Layer.SABCHE and "\n" not in gap)
        if not (start < reach or (may_join and not gap.strip())):
            yield group
            group = []
        group.append((start, end))
    if group:
        yield group
