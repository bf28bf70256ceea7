"""Segments: the immutable parts of the seed index."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

import numpy as np

from tendrel.runtime.arrays import Array, frozen, runs, write_arrays
from tendrel.runtime.kernels import borrowing, subroutine
from tendrel.text.tokens import IN_NOTE, Tokens
from tendrel_index.faults import map_part_file
from tendrel_index.seeds import seed_keys, sort_by_key

MARGIN = 8
"""Zeros on each side of a text, so that kernels can look around a match without checking bounds."""
STRETCH = 1 << 14
"""A table gives the text at the start of each stretch of this many positions.

That is quicker than a binary search.
"""


@dataclass(frozen=True, eq=False)
class Segment:
    """Some texts laid end to end, and their seeds in the order of their keys."""

    revisions: Array
    bounds: Array
    """int32[texts + 1]: where each text's stretch of `ids` begins, its margin included."""
    ids: Array
    keys: Array
    positions: Array
    notes: Array = field(default_factory=lambda: np.empty(0, np.int32))
    """int32: the start and the end in `ids` of each inline note, in turn. Format 0001 has none."""

    def __post_init__(self) -> None:
        for column in fields(self):
            object.__setattr__(self, column.name, frozen(getattr(self, column.name)))

    @classmethod
    def of(cls, revision: int, tokens: Tokens) -> Self:
        keys, positions = seed_keys(tokens.ids, tokens.surprisal)
        ids = np.pad(tokens.ids, MARGIN)
        notes = np.column_stack(runs(tokens.flags & IN_NOTE > 0)).astype(np.int32).ravel()
        bounds = np.array([0, len(ids)], np.int32)
        return cls(np.array([revision], np.int32), bounds, ids, keys, positions + MARGIN, notes + MARGIN)

    @classmethod
    def merge(cls, segments: Sequence[Self]) -> Self:
        shifts = np.cumsum([0, *(len(segment.ids) for segment in segments)], dtype=np.int32)
        shifted = list(zip(segments, shifts, strict=False))
        keys = np.concatenate([segment.keys for segment in segments])
        positions = np.concatenate([segment.positions + shift for segment, shift in shifted])
        sort_by_key(keys, positions)
        return cls(
            np.concatenate([segment.revisions for segment in segments]),
            np.concatenate([*(segment.bounds[:-1] + shift for segment, shift in shifted), shifts[-1:]]),
            np.concatenate([segment.ids for segment in segments]),
            keys,
            positions,
            np.concatenate([segment.notes + shift for segment, shift in shifted]),
        )

    def without(self, revisions: Sequence[int]) -> Self:
        stays, sizes = ~np.isin(self.revisions, revisions), np.diff(self.bounds)
        id_stays = np.repeat(stays, sizes)
        seed_stays = id_stays[self.positions]
        moved_to = np.cumsum(id_stays, dtype=np.int32) - 1
        return type(self)(
            self.revisions[stays],
            np.cumsum([0, *sizes[stays]], dtype=np.int32),
            self.ids[id_stays],
            self.keys[seed_stays],
            moved_to[self.positions[seed_stays]],
            moved_to[self.notes[id_stays[self.notes]]],
        )

    def locate(self, positions: Array) -> tuple[Array, Array]:
        """The revision that each position of `ids` lies in, and its position there."""
        texts = np.searchsorted(self.bounds, positions, "right") - 1
        return self.revisions[texts], positions - self.bounds[texts] - MARGIN

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**map_part_file(path))

    def write(self, path: Path) -> None:
        write_arrays(path, vars(self))


@subroutine
def first_texts(bounds: Array) -> Array:
    """Return the table for `text_at`: the text in which each stretch of a segment begins."""
    table, text = np.empty(bounds[-1] // STRETCH + 1, np.int64), 0
    for stretch in range(len(table)):
        while text + 2 < len(bounds) and stretch * STRETCH >= bounds[text + 1]:
            text += 1
        table[stretch] = text
    return table


@borrowing
def text_at(bounds: Array, table: Array, position: int) -> int:
    """The number of the segment's text that a position of its `ids` lies in."""
    text: int = table[position // STRETCH]
    while position >= bounds[text + 1]:
        text += 1
    return text
