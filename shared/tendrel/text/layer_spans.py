"""Spans of layers as arrays, and the overlapping windows in which a long text is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from tendrel.options import Layer
from tendrel.runtime.arrays import Array, Columns
from tendrel.text.pages import Reflowed

PIECE = 120_000
MARGIN = 6_000
"""A tagger gets a book in pieces of so many code points, with this much context on either side."""


@dataclass(frozen=True, eq=False)
class LayerSpans(Columns):
    layers: Array
    """uint8: `Layer.number`."""
    starts: Array
    """int32, in code points."""
    ends: Array
    confidences: Array
    """float32, from 0 to 1."""

    @classmethod
    def of(cls, layer: Layer, starts: Array, ends: Array, confidences: Array) -> Self:
        layers = np.full(len(starts), layer.number, np.uint8)
        return cls(layers, starts.astype(np.int32), ends.astype(np.int32), confidences.astype(np.float32))

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[str, int, int, float]]) -> Self:
        table = np.array([(Layer(layer).number, *rest) for layer, *rest in rows]).reshape(-1, 4)
        return cls(*map(np.ndarray.astype, table.T, (np.uint8, np.int32, np.int32, np.float32)))

    def rows(self) -> list[tuple[Layer, int, int, float]]:
        layers = list(Layer)
        columns = zip(*(column.tolist() for column in self.arrays().values()), strict=True)
        return [(layers[layer], start, end, round(sure, 3)) for layer, start, end, sure in columns]

    def pairs(self, layer: Layer) -> Array:
        """int[n, 2]: the starts and ends of one layer."""
        own = self[self.layers == layer.number]
        return np.column_stack([own.starts, own.ends])

    def restored(self, text: Reflowed) -> Self:
        """Convert spans of a reflowed text to spans of the text as it was given."""
        starts, ends = text.restore(self.starts, self.ends)
        return type(self)(self.layers, starts.astype(np.int32), ends.astype(np.int32), self.confidences)

    def in_order(self) -> Self:
        return self[np.lexsort((self.layers, -self.ends, self.starts))]


@dataclass(frozen=True)
class Tagging:
    spans: list[LayerSpans]
    """The spans of each text, with offsets from that text's beginning."""
    models: dict[str, str]
    """The name of what marked each layer."""


class Window(NamedTuple):
    """A part of a text that a model reads. It answers only where no other window has more context."""

    start: int
    end: int
    own_start: int
    own_end: int

    def keep(self, spans: LayerSpans) -> LayerSpans:
        """Keep the spans in the part that the window answers for, and count them from the text's start."""
        moved = LayerSpans(
            spans.layers, spans.starts + self.start, spans.ends + self.start, spans.confidences
        )
        return moved[(moved.starts < self.own_end) & (moved.ends > self.own_start)]


def windows(length: int, size: int, step: int) -> list[Window]:
    """Windows over a text. The last one ends with the text, so that all are equally long."""
    starts = [*range(0, length - size, step), max(length - size, 0)]
    cuts = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [Window(start, min(start + size, length), *cuts[at : at + 2]) for at, start in enumerate(starts)]


def pieces(length: int) -> list[Window]:
    return [
        Window(max(start - MARGIN, 0), min(start + PIECE + MARGIN, length), start, min(start + PIECE, length))
        for start in range(0, length, PIECE)
    ]


def united(parts: Iterable[LayerSpans]) -> LayerSpans:
    """Spans of a layer that overlap become one: they are what two windows saw of the same passage."""
    spans = LayerSpans.concatenate(list(parts))
    if not len(spans):
        return spans
    spans = spans[np.lexsort((spans.starts, spans.layers))]
    apart = spans.layers.astype(np.int64) << 32
    reach = np.maximum.accumulate(apart + spans.ends)
    firsts = np.flatnonzero(np.append(True, (apart + spans.starts)[1:] >= reach[:-1]))
    ends, confidences = (np.maximum.reduceat(column, firsts) for column in (spans.ends, spans.confidences))
    return LayerSpans(spans.layers[firsts], spans.starts[firsts], ends, confidences).in_order()
