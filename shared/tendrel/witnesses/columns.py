"""Aligning any number of witnesses, token by token.

The columns are a common supersequence: each has one token id, and the witnesses that have that token there.
Rival readings thus lie one after the other, and a further witness can match any of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.anchors import diagonal_runs, heaviest_chain, ngram_hashes, sections, unique_matches
from tendrel.text.matching import Run, Version, common_runs, gaps
from tendrel.witnesses.witness import Witness

SURE_MOVE = 3
"""A section out of order that is as long as so many n-grams is set aside before the rest is matched."""
_NO_TOKEN = 0


@dataclass(frozen=True, eq=False)
class TokenColumns:
    version: Version
    """Each column's token, as the first witness that has it gives it."""
    places: list[Array]
    """For each witness, the column of each of its tokens. They rise."""
    counts: Array
    """How many witnesses each column has."""

    def __len__(self) -> int:
        return len(self.version)

    def tokens_before(self, columns: Array) -> Array:
        """int32[n, witnesses]: how many tokens of each witness lie before each of these columns."""
        return np.column_stack([np.searchsorted(it, columns).astype(np.int32) for it in self.places])


def align_tokens(witnesses: Sequence[Witness], order: Sequence[int]) -> TokenColumns:
    """The witnesses are added in this order, and keep their own in the result."""
    first = witnesses[order[0]].version
    columns = TokenColumns(first, [np.arange(len(first), dtype=np.int32)], np.ones(len(first), np.int32))
    for number in order[1:]:
        deadlines.check()
        columns = _with_witness(columns, witnesses[number].version, witnesses[0].ngram_size)
    return TokenColumns(columns.version, [columns.places[it] for it in np.argsort(order)], columns.counts)


def _with_witness(columns: TokenColumns, witness: Version, size: int) -> TokenColumns:
    """A token that matches no column gets a new one, just before the next column that the witness has."""
    matched = _matched_columns(columns, witness, size)
    is_new = matched < 0
    following = np.minimum.accumulate(np.where(is_new, len(columns), matched)[::-1])[::-1][is_new]
    shifted = np.arange(len(columns)) + np.searchsorted(following, np.arange(len(columns)), "right")
    shifted, places = shifted.astype(np.int32), np.empty(len(witness), np.int32)
    places[~is_new], places[is_new] = shifted[matched[~is_new]], following + np.arange(len(following))
    counts = np.insert(columns.counts, following, 0)
    counts[places] += 1
    fields = zip(columns.version.arrays().values(), witness.arrays().values(), strict=True)
    version = Version(*(np.insert(old, following, new[is_new]) for old, new in fields))
    return TokenColumns(version, [*(shifted[it] for it in columns.places), places], counts)


def _matched_columns(columns: TokenColumns, witness: Version, size: int) -> Array:
    """The column of each token, or -1.

    The columns that most witnesses have are tried first, so that a token is not drawn to another witness's
    addition which happens to have it too. Only what is then left is compared with the other columns.
    """
    matched = np.full(len(witness), -1, np.int64)
    is_usual = 2 * columns.counts > len(columns.places)
    usual = np.flatnonzero(is_usual)
    is_elsewhere, is_moved = _displaced(columns.version.ids[usual], witness.ids, size)
    tried, staying = usual[~is_elsewhere], np.flatnonzero(~is_moved)
    here, there = _paired(common_runs(columns.version[tried], witness[staying]))
    matched[staying[there]] = tried[here]

    ids = columns.version.ids.copy()
    ids[usual[is_elsewhere]] = _NO_TOKEN
    others, unusual, left = replace(columns.version, ids=ids), np.append(0, np.cumsum(~is_usual)), []
    runs = diagonal_runs(tried[here], staying[there]).tolist()
    for low, high, start, end in gaps(runs, len(columns), len(witness)):
        if start < end and unusual[low] < unusual[high]:
            found = _in_gap(others, low, high, witness, start, end)
            left += [(low + x, start + y, length) for x, y, length in found]
    here, there = _paired(left)
    matched[there] = here
    return matched


def _displaced(ours: Array, theirs: Array, size: int) -> tuple[Array, Array]:
    """Which tokens of each text are in sections that the other has out of order.

    They are not matched, since their stock phrases would meet those of whatever stands in their place.
    """
    here, there = unique_matches(ngram_hashes(ours, size), ngram_hashes(theirs, size))
    runs = diagonal_runs(here, there)
    is_chained = np.zeros(len(runs), bool)
    is_chained[heaviest_chain(runs[:, 1], runs[:, 2])] = True
    is_chained = np.repeat(is_chained, runs[:, 2])
    masks = np.zeros(len(ours), bool), np.zeros(len(theirs), bool)
    chained = here[is_chained], there[is_chained]
    for section in sections(here[~is_chained], there[~is_chained], size, SURE_MOVE * size):
        inside = (
            np.diff(np.searchsorted(all_, it[[0, -2]]))[0] for all_, it in zip(chained, section, strict=True)
        )
        if max(inside) < len(section[0]) / 4:
            for mask, places in zip(masks, section, strict=True):
                mask[places[0] : places[-1]] = True
    return masks


def _in_gap(columns: Version, low: int, high: int, witness: Version, start: int, end: int) -> list[Run]:
    """Most often the witness has just what another has there, or nothing of it."""
    ours, theirs = columns.ids[low:high], witness.ids[start:end]
    if (place := ours.tobytes().rfind(theirs.tobytes())) >= 0 and not place % ours.itemsize:
        return [(place // ours.itemsize, 0, end - start)]
    if set(ours.tolist()).isdisjoint(theirs.tolist()):
        return []
    return common_runs(columns[low:high], witness[start:end])


def _paired(runs: list[Run]) -> tuple[Array, Array]:
    a, b, sizes = np.array(runs, np.int64).reshape(-1, 3).T
    return ranges(a, a + sizes), ranges(b, b + sizes)
