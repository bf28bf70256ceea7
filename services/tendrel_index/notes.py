"""Finding a phrase that inline notes interrupt, as (二合) does 鉢羅(二合)底."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from tendrel.runtime.arrays import Array, ranges
from tendrel_index.segments import Segment

_SEAMS: WeakKeyDictionary[Segment, tuple[Array, Array, Array, Array]] = WeakKeyDictionary()


def find_across_notes(
    ids: Array, segment: Segment, scan: Callable[[Array, Array], Array]
) -> tuple[Array, Array]:
    """The starts and ends in the segment of the phrase's occurrences that pass over at least one note.

    Only the main text around those notes is scanned whose two neighbours are neighbours in the phrase too.
    """
    pairs, notes, skipped, seams = _seams_of(segment)
    own = np.unique(_paired(ids[:-1], ids[1:]))
    bridged = np.sort(notes[ranges(np.searchsorted(pairs, own), np.searchsorted(pairs, own, "right"))])

    # Positions in the main text, which is the segment without its notes.
    highs = np.minimum(seams[bridged] + len(ids) - 1, len(segment.ids) - skipped[-1])
    lows = np.maximum(seams[bridged] - len(ids) + 1, np.append(0, highs)[:-1])
    around = ranges(lows, highs)
    positions = around + skipped[np.searchsorted(seams, around, "right")]

    firsts = scan(segment.ids[positions], ids)
    lasts = firsts + len(ids) - 1
    is_whole = around[lasts] - around[firsts] == len(ids) - 1
    firsts, lasts = positions[firsts[is_whole]], positions[lasts[is_whole]]
    crosses = lasts - firsts >= len(ids)
    return firsts[crosses].astype(np.int32), (lasts[crosses] + 1).astype(np.int32)


def _seams_of(segment: Segment) -> tuple[Array, Array, Array, Array]:
    """Return the sorted pairs of tokens that notes stand between, and the note of each pair.

    Also return the tokens in notes before each note, and each note's place in the main text.
    """
    if not (known := _SEAMS.get(segment)):
        starts, ends = segment.notes[::2], segment.notes[1::2]
        pairs = _paired(segment.ids[starts - 1], segment.ids[ends])
        notes, skipped = np.argsort(pairs), np.append(0, np.cumsum(ends - starts))
        _SEAMS[segment] = known = pairs[notes], notes, skipped, ends - skipped[1:]
    return known


def _paired(firsts: Array, seconds: Array) -> Array:
    return np.asarray(firsts.astype(np.uint64) << np.uint64(32) | seconds)
