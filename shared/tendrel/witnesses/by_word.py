"""A collation by word: from columns of tokens to rows of readings.

A *cut* is where a row begins, as a number of tokens for each witness.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tendrel.lang import ANY_SENSE
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, scrambled
from tendrel.text.tokens import SENSE
from tendrel.text.word_edges import LONGEST_GUESS, Edge
from tendrel.witnesses.columns import TokenColumns, align_tokens
from tendrel.witnesses.moves import Move, find_moves
from tendrel.witnesses.table import (
    AGREEMENT,
    MOVED,
    OMISSION,
    OMISSION_TOKENS,
    SPELLING,
    VARIANT,
    Moved,
    Table,
    without_false_omissions,
)
from tendrel.witnesses.witness import Witness

LONG_OMISSION = 12
"""Where a witness lacks so many words in a row, the others are compared without it."""
ROW_TOKENS = 60
"""Text in which the witnesses agree is cut at the end of a clause after about so many tokens."""
MOST_TRIMS = 3


@dataclass(frozen=True, eq=False)
class _Rows:
    cuts: Array
    """int32[rows + 1, witnesses]"""
    differs: Array
    """bool[rows]: whether the readings may differ in more than spelling."""
    is_fixed: Array
    """bool[rows + 1]: the cuts that stay even between two rows of one kind."""

    @property
    def has(self) -> Array:
        return np.asarray(np.diff(self.cuts, axis=0) > 0)

    def only(self, keep: Array) -> Self:
        """With only these cuts, of which the first and the last must be two."""
        differs = np.logical_or.reduceat(self.differs, np.flatnonzero(keep[:-1]))
        return type(self)(self.cuts[keep], differs, self.is_fixed[keep])


def collate_words(witnesses: Sequence[Witness], order: Sequence[int], spelling: bool) -> Table:
    columns = align_tokens(witnesses, order)
    moves, senses = find_moves(columns, witnesses), _senses(columns, witnesses)
    deadlines.check()
    rows = _first_rows(columns, witnesses, senses[0] != senses[1], moves)
    keep = without_false_omissions(rows.cuts, ~rows.is_fixed[1:-1])
    rows = replace(rows, differs=rows.differs | ~keep[1:]).only(keep)
    if witnesses[0].language.is_declared:
        for _ in range(MOST_TRIMS):
            rows = _trimmed(_trimmed(rows, witnesses, -1), witnesses, 1)
    else:
        for _ in range(LONGEST_GUESS):
            rows = _widened(rows, witnesses)
    deadlines.check()
    kinds, groups = _compared(rows, witnesses, columns, senses[1], spelling)
    is_plain = (kinds == AGREEMENT) | (kinds == OMISSION)
    goes_on = is_plain[:-1] & is_plain[1:] & (groups[:-1] == groups[1:]).all(axis=1)
    keep = rows.is_fixed | ~np.pad(goes_on, 1)
    cuts, kinds, groups = rows.cuts[keep], kinds[keep[:-1]], groups[keep[:-1]]
    offsets = np.column_stack([_offsets(it, cuts[:, n], kinds) for n, it in enumerate(witnesses)])
    moved = _moved(cuts, columns, witnesses, moves)
    kinds[list(moved)] = MOVED
    return Table("word", offsets.astype(np.int32), np.diff(cuts, axis=0), kinds, groups, moved)


def _senses(columns: TokenColumns, witnesses: Sequence[Witness]) -> tuple[Array, Array]:
    """The lowest and the highest sense in each column, of those that are known."""
    lowest, highest = np.full(len(columns), SENSE, np.uint8), np.zeros(len(columns), np.uint8)
    for places, witness in zip(columns.places, witnesses, strict=True):
        senses = witness.tokens.flags & SENSE
        lowest[places] = np.minimum(lowest[places], np.where(senses == ANY_SENSE, SENSE, senses))
        highest[places] = np.maximum(highest[places], senses)
    return np.minimum(lowest, highest), highest


def _first_rows(
    columns: TokenColumns, witnesses: Sequence[Witness], has_senses: Array, moves: list[Move]
) -> _Rows:
    """The columns are taken in blocks, which split no word of any witness. A run of like blocks is a row."""
    count = len(columns)
    absent, inside, absence = np.zeros((3, count + 1), np.int64)
    for number, (places, witness) in enumerate(zip(columns.places, witnesses, strict=True)):
        lows, highs = np.append(0, places + 1), np.append(places, count)
        is_long, is_joined = (
            columns.version.total_words[highs] - columns.version.total_words[lows] >= LONG_OMISSION,
            np.append(False, witness.version.edges == Edge.NONE),
        )
        _add(absent, lows[is_long], highs[is_long], 1)
        _add(absence, lows[is_long], highs[is_long], int(scrambled(np.array([number]))[0] >> np.uint64(8)))
        _add(inside, lows[is_joined], highs[is_joined] + 1, 1)
    absent, inside, absence = (np.cumsum(it) for it in (absent, inside, absence))
    bounds = np.flatnonzero(inside == 0)
    is_odd = has_senses | (columns.counts + absent[:-1] < len(witnesses))
    is_odd[1:] |= (absence[1:-1] != absence[:-2]) & (inside[1:-1] > 0)
    differs, is_respelt = np.logical_or.reduceat(is_odd, bounds[:-1]), _respelt(columns, witnesses, bounds)
    if witnesses[0].language.is_declared:  # a word's last consonant is in the first token of the next
        differs[:-1] |= is_respelt[:-1] & is_odd[bounds[1:-1]]
    states, absence = np.where(differs, VARIANT, is_respelt * SPELLING), absence[bounds[:-1]]
    is_cut = np.pad((states[:-1] != states[1:]) | ((absence[:-1] != absence[1:]) & ~differs[1:]), 1)
    is_fixed = _pauses(columns, bounds, states == AGREEMENT)
    for move in moves:
        is_fixed[np.searchsorted(bounds, move.columns[0], "right") - 1] = True
        is_fixed[np.searchsorted(bounds, move.columns[-1])] = True
    is_fixed[[0, -1]] = True
    is_cut |= is_fixed
    return _Rows(columns.tokens_before(bounds[is_cut]), differs[is_cut[:-1]], is_fixed[is_cut])


def _add(steps: Array, starts: Array, ends: Array, value: int) -> None:
    """Add a value over ranges that do not overlap, in an array that is yet to be summed."""
    steps[starts] += value
    steps[ends[ends < len(steps)]] -= value


def _respelt(columns: TokenColumns, witnesses: Sequence[Witness], bounds: Array) -> Array:
    """Which blocks are not written alike in all the witnesses that have them."""
    seen, differs = np.zeros(len(bounds) - 1, np.uint64), np.zeros(len(bounds) - 1, bool)
    for places, witness in zip(columns.places, witnesses, strict=True):
        cuts = np.searchsorted(places, bounds)
        written = witness.written(cuts[:-1], cuts[1:])
        differs |= (written != seen) & (written != 0) & (seen != 0)
        seen = np.where(written != 0, written, seen)
    return differs


def _pauses(columns: TokenColumns, bounds: Array, agrees: Array) -> Array:
    """The bounds at which to cut long runs of agreement: in each stretch, the first of its firmest edges."""
    is_pause = np.zeros(len(bounds), bool)
    is_whole = columns.counts[bounds[:-1]] == len(columns.places)
    is_inner = agrees[:-1] & agrees[1:] & (is_whole[:-1] == is_whole[1:])
    for is_of_all, size in ((True, ROW_TOKENS), (False, OMISSION_TOKENS)):
        inner = np.flatnonzero(is_inner & (is_whole[1:] == is_of_all)) + 1
        since = np.maximum.accumulate(np.where(np.diff(inner, prepend=-2) > 1, bounds[inner], 0))
        stretch = (bounds[inner] - since) // size
        inner, stretch = inner[stretch > 0], (since + stretch * size)[stretch > 0]
        order = np.lexsort((Edge.SENTENCE - columns.version.edges[bounds[inner] - 1], stretch))
        is_pause[inner[order[np.diff(stretch[order], prepend=-1) > 0]]] = True
    return is_pause


def _widened(rows: _Rows, witnesses: Sequence[Witness]) -> _Rows:
    """Move the edges of variants outwards by a token, where they part a likely word in every witness."""
    cuts, has = rows.cuts.copy(), rows.has
    is_inside = np.column_stack(
        [
            np.append(Edge.WORD, it.version.edges)[cuts[:, n]] <= Edge.UNLIKELY
            for n, it in enumerate(witnesses)
        ]
    )
    for step in (1, -1):
        edges = np.flatnonzero(np.diff(rows.differs.astype(np.int8)) == -step) + 1
        beside = edges + step
        room = abs(cuts[beside] - cuts[edges])
        moves = (is_inside[edges] | (room == 0)).all(axis=1) & ~rows.is_fixed[edges]
        moves &= has[edges - (step > 0)].any(axis=1)
        for n, witness in enumerate(witnesses):
            starts = np.flatnonzero(np.append(Edge.WORD, witness.version.edges) != Edge.NONE)
            word = np.searchsorted(starts, cuts[edges[moves], n]) + step
            reach = abs(starts.take(word, mode="clip") - cuts[edges[moves], n])
            cuts[edges[moves], n] += step * np.minimum(reach, room[moves, n])
    return _tidied(replace(rows, cuts=cuts))


def _trimmed(rows: _Rows, witnesses: Sequence[Witness], step: int) -> _Rows:
    """Give a variant's first or last word a row of its own, if all that have it write it alike.

    Sandhi makes the tokens of a word differ when only the word beside it does.
    """
    chosen = np.flatnonzero(rows.differs)
    has, outer = rows.has[chosen], rows.cuts[chosen + (step < 0)]
    inner, written = outer.copy(), np.zeros(outer.shape, np.uint64)
    for n, witness in enumerate(witnesses):
        starts = np.flatnonzero(np.append(Edge.WORD, witness.version.edges) != Edge.NONE)
        word = starts.take(np.searchsorted(starts, outer[:, n]) + step, mode="clip")
        inner[:, n] = word.clip(rows.cuts[chosen, n], rows.cuts[chosen + 1, n])
        written[:, n] = witness.written(*np.sort([inner[:, n], outer[:, n]], axis=0))
    is_alike = ((written == written.max(axis=1, keepdims=True)) | ~has).all(axis=1) & (has.sum(axis=1) > 1)
    chosen = chosen[is_alike]
    return _tidied(
        _Rows(
            np.insert(rows.cuts, chosen + 1, inner[is_alike], axis=0),
            np.insert(rows.differs, chosen + (step < 0), False),
            np.insert(rows.is_fixed, chosen + 1, False),
        )
    )


def _tidied(rows: _Rows) -> _Rows:
    """Without empty rows, and with variants that have come to touch as one."""
    filled = np.flatnonzero(rows.has.any(axis=1))
    is_fixed = np.append(
        np.logical_or.reduceat(rows.is_fixed[: filled[-1] + 1], np.append(0, filled[:-1] + 1)), True
    )
    rows = _Rows(rows.cuts[np.append(filled, -1)], rows.differs[filled], is_fixed)
    return rows.only(is_fixed | ~np.pad(rows.differs[:-1] & rows.differs[1:], 1))


def _compared(
    rows: _Rows, witnesses: Sequence[Witness], columns: TokenColumns, senses: Array, spelling: bool
) -> tuple[Array, Array]:
    """Each row's kind, and the `groups` of a `Table`."""
    has, cuts = rows.has, rows.cuts
    written = np.column_stack([it.written(cuts[:-1, n], cuts[1:, n]) for n, it in enumerate(witnesses)])
    worded = np.zeros_like(written)
    for n, witness in enumerate(witnesses):
        own, sizes = witness.tokens.flags & SENSE, np.diff(cuts[:, n])
        fine = witness.tokens.ids.astype(np.int64) << 8 | np.where(
            own == ANY_SENSE, senses[columns.places[n]], own
        )
        place = np.arange(len(own)) - np.repeat(cuts[:-1, n], sizes)
        worded[:, n] = np.diff(np.append(np.uint64(0), np.cumsum(scrambled(fine ^ place << 40)))[cuts[:, n]])
        if witness.language.is_declared:
            worded[:, n] += scrambled(np.append(fine, 0)[cuts[1:, n]] ^ -1)
    worded[~rows.differs] = 0
    by_wording = _first_equal(worded, has)
    by_writing = _first_equal(written + worded * ~np.bool_(witnesses[0].language.is_declared), has)
    by_wording = np.where(has, np.take_along_axis(by_wording, by_writing.clip(0), axis=1), -1).astype(np.int8)
    groups = by_writing if spelling else by_wording
    is_variant, is_respelt = (
        ((it != it.max(axis=1, keepdims=True)) & has).any(axis=1) for it in (by_wording, groups)
    )
    is_omitted = ~has.all(axis=1)
    conditions = [is_variant, is_omitted & (rows.differs | ~is_respelt), is_respelt]
    return np.select(conditions, [VARIANT, OMISSION, SPELLING], AGREEMENT).astype(np.uint8), groups


def _first_equal(hashes: Array, has: Array) -> Array:
    """int8[rows, witnesses]: the first witness in each row with the same hash, or -1 where `has` is false."""
    firsts = np.full(hashes.shape, -1, np.int8)
    while len(left := np.flatnonzero((is_open := has & (firsts < 0)).any(axis=1))):
        first = is_open[left].argmax(axis=1)
        is_equal = is_open[left] & (hashes[left] == hashes[left, first][:, None])
        firsts[left] = np.where(is_equal, first[:, None], firsts[left])
    return firsts


def _offsets(witness: Witness, cuts: Array, kinds: Array) -> Array:
    """A reading that is less than whole clauses leaves the punctuation around it to the rows that agree."""
    filled = np.flatnonzero(np.diff(cuts))
    own = np.append(cuts[filled], cuts[-1])
    is_clause_end = np.append(Edge.SENTENCE, witness.version.edges)[own] >= Edge.CLAUSE
    is_bare = (kinds[filled] != AGREEMENT) & ~(is_clause_end[:-1] & is_clause_end[1:])
    is_bare &= (kinds[filled] != OMISSION) | (np.diff(witness.version.total_words[own]) < LONG_OMISSION)
    offsets, (lows, highs) = witness.offsets(own), witness.around(own)
    agrees = kinds[filled] == AGREEMENT
    offsets = np.where(np.pad(is_bare[:-1] & agrees[1:], 1), lows, offsets)
    offsets = np.where(np.pad(agrees[:-1] & is_bare[1:], 1), highs, offsets)
    return np.asarray(offsets[np.searchsorted(own, cuts)])


def _moved(cuts: Array, columns: TokenColumns, witnesses: Sequence[Witness], moves: list[Move]) -> Moved:
    moved: Moved = {}
    if not moves:
        return moved
    firsts = [np.append(it, len(columns))[cuts[:, n]] for n, it in enumerate(columns.places)]
    starts = np.minimum.reduce(firsts)
    for number, found, tokens in moves:
        rows = np.arange(np.searchsorted(starts, found[0], "right") - 1, np.searchsorted(starts, found[-1]))
        edges = np.rint(np.interp(starts[np.append(rows, rows[-1] + 1)], found, tokens)).astype(np.int64)
        offsets = witnesses[number].offsets(edges).tolist()
        for row, start, end in zip(rows.tolist(), offsets, offsets[1:], strict=False):
            if cuts[row, number] == cuts[row + 1, number] and start < end:
                moved.setdefault(row, {})[number] = start, end
    return moved
