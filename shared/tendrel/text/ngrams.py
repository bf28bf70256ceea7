"""Counting the runs of tokens that some texts have, and finding the same runs in other texts.

A run is known by the numbers of the two shorter runs that it is made of: itself without its last token, and
without its first. So the runs of each length come from those of the length before, and only where both parts
were common enough to be kept. A token id of 0 parts texts, and no run has it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from tendrel.errors import TooLargeError
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, Columns, distinct, from_arrow, to_arrow

MOST_RUNS = 30_000_000
"""Each takes about 50 bytes."""
MOSTLY = 0.9
"""A run adds nothing to a longer one that accounts for this share of its occurrences."""


class Corpus(NamedTuple):
    """Texts laid end to end, with a 0 after each."""

    ids: Array
    bounds: Array
    """Where each text begins, and where the last one ends."""

    @classmethod
    def of(cls, texts: Sequence[Array]) -> Self:
        parts = [part for text in texts for part in (text, np.zeros(1, np.uint32))]
        return cls(np.concatenate(parts), np.cumsum([0, *(len(text) + 1 for text in texts)]))


@dataclass(frozen=True, eq=False)
class Runs(Columns):
    """The distinct runs of one length. A count has a column for each of two sets of texts."""

    key: Array
    """uint64: the id of a single token, or else `suffix << 32 | prefix`."""
    first: Array
    """Where in the corpus it first occurs."""
    counts: Array
    """int32[n, 2]: its occurrences."""
    texts: Array
    """int32[n, 2]: how many texts have it."""

    @property
    def prefix(self) -> Array:
        return self.key.astype(np.int32)

    @property
    def suffix(self) -> Array:
        return (self.key >> 32).astype(np.int32)

    @property
    def total(self) -> Array:
        return np.asarray(self.counts.sum(axis=1))


def count_runs(corpus: Corpus, first_texts: int, longest: int, min_count: int, min_texts: int) -> list[Runs]:
    """The runs of 1 to `longest` tokens that `min_texts` of the first so many texts have.

    They must occur `min_count` times in all. If there are further texts, one of those must have them too.
    """
    has_second = first_texts < len(corpus.bounds) - 1
    numbers, levels = np.empty(len(corpus.ids), np.int32), list[Runs]()
    for places, keys in _candidates(corpus.ids, numbers, longest):
        examples, labels = distinct(keys)
        edges, first = np.searchsorted(places, corpus.bounds), places[examples]
        np.minimum.at(first, labels, places)
        counts = [np.bincount(it, minlength=len(first)) for it in np.split(labels, [edges[first_texts]])]
        texts = np.zeros((2, len(first)), np.int32)
        for text, (start, end) in enumerate(pairwise(edges)):
            texts[int(text >= first_texts)][labels[start:end]] += (
                1  # once for a label, however often it is there
            )
        stays = (sum(counts) >= min_count) & (texts[0] >= min_texts) & (texts[1] >= has_second)
        numbers[places] = np.where(stays, np.cumsum(stays, dtype=np.int32) - 1, -1)[labels]
        figures = (
            np.stack([ours[stays], theirs[stays]], 1, dtype=np.int32) for ours, theirs in (counts, texts)
        )
        levels.append(Runs(keys[examples[stays]], first[stays].astype(np.int32), *figures))
        if sum(map(len, levels)) > MOST_RUNS:
            raise TooLargeError(
                f"These works have more than {MOST_RUNS:,} such wordings. Ask for shorter or commoner ones."
            )
    return levels


def count_elsewhere(levels: Sequence[Runs], ids: Array) -> list[Array]:
    """How often each of the runs occurs in other texts."""
    numbers, counts = np.empty(len(ids), np.int32), []
    for runs, (places, keys) in zip(levels, _candidates(ids, numbers, len(levels)), strict=True):
        found = from_arrow(pc.index_in(to_arrow(keys), value_set=to_arrow(runs.key)).fill_null(-1))
        numbers[places] = found
        counts.append(np.bincount(found + 1, minlength=len(runs) + 1)[1:])
    return counts


def _candidates(ids: Array, numbers: Array, longest: int) -> Iterator[tuple[Array, Array]]:
    """For each length, the places where a run may begin, and its key there.

    Before it asks for the next length, the caller writes to `numbers` the number of each run that it keeps.
    """
    # Each number with the next as one little-endian integer, which spares three large temporary arrays.
    pairs: Array = np.ndarray(len(numbers) - 1, np.uint64, numbers, strides=numbers.strides)
    places = np.flatnonzero(ids)
    keys = ids[places].astype(np.uint64)
    for _ in range(longest):
        deadlines.check()
        numbers[:] = -1
        yield places, keys
        places = np.flatnonzero((numbers[:-1] | numbers[1:]) >= 0)
        keys = pairs[places]


def without_nested(levels: Sequence[Runs], chosen: Sequence[Array], *, shortest_only: bool) -> list[Array]:
    """The chosen runs that say something of their own. `levels` has one length more than `chosen`.

    A run goes if it mostly stands inside a longer chosen one. Of the longest runs that follow each other
    through one passage, only the first stays. With `shortest_only`, a run with a kept one in it goes.
    """
    kept = [mask.copy() for mask in chosen]
    for size, (shorter, longer) in enumerate(pairwise(levels)):
        prefix, suffix, total, enough = longer.prefix, longer.suffix, longer.total, MOSTLY * shorter.total
        if size + 1 < len(chosen):
            for part in (prefix, suffix):
                kept[size][part[chosen[size + 1] & (total >= enough[part])]] = False
        else:
            follows = chosen[size][prefix] & (shorter.first[prefix] < shorter.first[suffix])
            kept[size][suffix[follows & (total >= enough[suffix])]] = False
    if shortest_only:
        holds = kept[0]
        for runs, mask in zip(levels[1:], kept[1:], strict=False):
            inside = holds[runs.prefix] | holds[runs.suffix]
            mask &= ~inside
            holds = mask | inside
    return kept


def log_likelihood(ours: Array, our_tokens: int, theirs: Array, their_tokens: int) -> Array:
    """G² as Rayson and Garside (2000) compute it, made negative where our rate is the lower."""
    statistic, share = np.zeros(len(ours)), (ours + theirs) / (our_tokens + their_tokens)
    for counts, tokens in ((ours, our_tokens), (theirs, their_tokens)):
        seen = counts > 0
        statistic[seen] += 2 * counts[seen] * np.log(counts[seen] / (share[seen] * tokens))
    return np.where(ours >= share * our_tokens, statistic, -statistic)
