"""Sections that a witness has in another place than the other witnesses have them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tendrel.runtime.arrays import Array, distinct
from tendrel.text.anchors import ngram_hashes, sections, unique_matches
from tendrel.witnesses.columns import TokenColumns
from tendrel.witnesses.witness import Witness


class Move(NamedTuple):
    """Matching places of a section, in rising order, from its start to its end."""

    witness: int
    columns: Array
    """Where other witnesses have the section, and this one has nothing."""
    tokens: Array
    """The witness's own tokens."""


def find_moves(columns: TokenColumns, witnesses: Sequence[Witness]) -> list[Move]:
    size = witnesses[0].ngram_size
    return [move for number, it in enumerate(witnesses) for move in _moves(columns, number, it, size)]


def _moves(columns: TokenColumns, number: int, witness: Witness, size: int) -> Iterator[Move]:
    """Look for the columns that the witness lacks among its tokens that some other witness lacks."""
    places, ids = columns.places[number], columns.version.ids
    is_lacked = np.ones(len(columns), bool)
    is_lacked[places] = False
    is_spare = columns.counts[places] < len(columns.places)
    lacked, spare = _window_starts(is_lacked, size), _window_starts(is_spare, size)
    if not (len(lacked) and len(spare)):
        return
    own = ngram_hashes(witness.tokens.ids, size)
    labels = distinct(own)[1]
    spare = spare[np.bincount(labels)[labels[spare]] == 1]
    here, there = unique_matches(ngram_hashes(ids, size)[lacked], own[spare])
    for found, tokens in sections(lacked[here], spare[there], size, 2 * size):
        if abs(np.searchsorted(places, found[0]) - tokens[0]) >= size:
            yield Move(number, found, tokens)


def _window_starts(mask: Array, size: int) -> Array:
    """The places from which the mask holds for so many in a row."""
    totals = np.append(0, np.cumsum(mask, dtype=np.int32))
    return np.flatnonzero(totals[size:] - totals[:-size] == size)
