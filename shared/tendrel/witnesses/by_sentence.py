"""A collation by sentence. Each witness is paired with one other, and a row parts no pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.text.anchors import heaviest_chain
from tendrel.witnesses.sentences import sentence_cuts
from tendrel.witnesses.table import (
    MOVED,
    OMISSION,
    OMISSION_TOKENS,
    SENTENCE,
    Moved,
    Table,
    without_false_omissions,
)
from tendrel.witnesses.witness import Witness

LONGEST_RIVAL = 200
"""Unpaired passages at one place share a row, unless one has more tokens than this."""
LONGEST_SCRAP = 6
"""An unpaired sentence of no more tokens, such as 世尊！, goes with the next."""


class Pairing(NamedTuple):
    partner: int
    """A witness that is in the table already."""
    witness: int
    beads: Array
    """int[n, 4]: the start and end in the partner's tokens, and then in the witness's."""


def collate_sentences(witnesses: Sequence[Witness], pairings: Sequence[Pairing]) -> Table:
    """The first pairing's partner is the first witness."""
    edges = [sentence_cuts(it) for it in witnesses]
    for partner, witness, beads in pairings:
        edges[partner] = np.union1d(edges[partner], beads[:, :2])
        edges[witness] = np.union1d(edges[witness], beads[:, 2:])
    cuts, displaced = np.zeros((len(edges[0]), len(witnesses)), np.int32), []
    cuts[:, 0] = edges[0]
    for partner, witness, beads in pairings:
        beads = beads[np.argsort(beads[:, 0])]
        chain = heaviest_chain(beads[:, 2], beads[:, 1] - beads[:, 0])
        cuts = _with_witness(cuts, Pairing(partner, witness, beads[chain]), edges[witness])
        others = np.delete(beads, chain, axis=0)
        displaced += [Pairing(partner, witness, others), Pairing(witness, partner, others[:, [2, 3, 0, 1]])]
    cuts = _gathered(cuts, list(_moved(cuts, witnesses, displaced)))
    sizes, moved = np.diff(cuts, axis=0), _moved(cuts, witnesses, displaced)
    kinds = np.where(sizes.all(axis=1), SENTENCE, OMISSION).astype(np.uint8)
    kinds[list(moved)] = MOVED
    offsets = np.column_stack([it.offsets(cuts[:, n]) for n, it in enumerate(witnesses)]).astype(np.int32)
    groups = np.where(sizes > 0, np.arange(len(witnesses)), -1).astype(np.int8)
    return Table("sentence", offsets, sizes, kinds, groups, moved)


def _with_witness(cuts: Array, pairing: Pairing, edges: Array) -> Array:
    """Drop the cuts that would part a bead. What the witness has between two beads gets rows of its own."""
    partner, witness, beads = pairing
    cuts = cuts[~_are_inside(cuts[:, partner], beads[:, 0], beads[:, 1])]
    edges = edges[~_are_inside(edges, beads[:, 2], beads[:, 3])]
    passed, own_passed = (
        np.searchsorted(beads[:, 1], cuts[:, partner], "right"),
        np.searchsorted(beads[:, 3], edges, "right"),
    )
    beside = np.searchsorted(passed, own_passed, "right") - 1
    is_free = passed[beside] == own_passed
    rows = np.append(np.arange(len(cuts)), beside[is_free])
    places = np.append(np.append(0, beads[:, 3])[passed], edges[is_free])
    rows, places = np.unique([rows, places], axis=1)
    cuts = cuts[rows]
    cuts[:, witness] = places
    return cuts


def _are_inside(places: Array, starts: Array, ends: Array) -> Array:
    return np.asarray(np.searchsorted(starts, places) > np.searchsorted(ends, places, "right"))


def _gathered(cuts: Array, moved: list[int]) -> Array:
    """One row for each omission, and one for unpaired passages that stand in each other's place."""
    has, is_fixed = np.diff(cuts, axis=0) > 0, np.zeros(len(cuts), bool)
    is_fixed[moved] = is_fixed[np.array(moved, int) + 1] = True
    goes_on = (has[:-1] == has[1:]).all(axis=1) & ~has[1:].all(axis=1)
    goes_on &= np.diff(cuts[:-1].sum(axis=1) // (OMISSION_TOKENS * has.shape[1])) == 0
    keep = is_fixed | ~np.pad(goes_on, 1)
    cuts, is_fixed = cuts[keep], is_fixed[keep]
    is_short = np.diff(cuts, axis=0).max(axis=1) <= LONGEST_RIVAL
    keep = without_false_omissions(cuts, ~is_fixed[1:-1] & is_short[:-1] & is_short[1:])
    cuts, is_fixed = cuts[keep], is_fixed[keep]
    sizes = np.diff(cuts, axis=0)
    is_scrap = (sizes.max(axis=1) <= LONGEST_SCRAP) & ~sizes.all(axis=1)
    return np.asarray(cuts[is_fixed | ~np.pad(is_scrap[:-1] & sizes[1:].all(axis=1), 1)])


def _moved(cuts: Array, witnesses: Sequence[Witness], displaced: list[Pairing]) -> Moved:
    moved: Moved = {}
    for partner, witness, beads in displaced:
        rows = np.searchsorted(cuts[:, partner], beads[:, 0], "right") - 1
        is_lacked = cuts[rows, witness] == cuts[rows + 1, witness]
        offsets = witnesses[witness].offsets(beads[is_lacked, 2:])
        for row, (start, end) in zip(rows[is_lacked].tolist(), offsets.tolist(), strict=True):
            known = moved.setdefault(row, {}).setdefault(witness, (start, end))
            if known[1] == start:
                moved[row][witness] = known[0], end
    return moved
