"""The places of a query in a language whose tokens depend on their neighbours; see `lang.Sought`."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from tendrel.context import Context
from tendrel.contracts.matches import Places
from tendrel.lang import Sought
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, groups
from tendrel.text.tokens import Tokens, token_id
from tendrel.upkeep.recovery import recovering

MOST_SCANS = 4
"""The index is asked for so many forms of a short query's middle, or else for every form of one token."""
SEEDED_TOKENS = 5
"""Without its ends, a query that still has so many tokens is rare enough."""


def find_joined(context: Context, sought: Sought, tokens: Tokens, among: Sequence[int]) -> Places:
    choices = {at: sorted(map(token_id, forms)) for at, forms in sought.forms.items()}
    choices = {at: ids for at, ids in choices.items() if ids != [tokens.ids[at]]}
    first, last = _core(choices, len(tokens))
    open_places = [at for at in choices if first <= at < last]
    found = []
    for ids in product(*(choices[at] for at in open_places)):
        core = tokens.ids.copy()
        core[open_places] = ids
        surprisal = None if open_places else tokens.surprisal[first:last]
        found.append(context.services.seeds.places(core[first:last], among, surprisal))
    places = Places.concatenate(found)
    places = places[(places.end - places.start == last - first) & (places.start >= first)]

    def confirmed(revision: int, firsts: Array) -> Places:
        deadlines.check()
        own = context.files.tokens(revision)
        firsts = firsts[firsts + len(tokens) <= len(own)]
        for at in {*range(first), *range(last, len(tokens))}:
            firsts = firsts[np.isin(own.ids[firsts + at], choices.get(at, tokens.ids[at]))]
        if not len(firsts):
            return Places.empty()
        points = context.files.text(revision).points
        starts, ends = sought.confirm(points, own.starts, own.ends, np.sort(firsts))
        starts, rows = np.unique(starts, return_index=True)
        return Places(
            np.full(len(starts), revision, np.int32), starts.astype(np.int32), ends[rows].astype(np.int32)
        )

    by_work = (partial(confirmed, it, places.start[rows] - first) for it, rows in groups(places.revision))
    return Places.concatenate([recovering(context, work) for work in by_work])


def _core(choices: dict[int, list[int]], length: int) -> tuple[int, int]:
    """The tokens that the index is asked for. The others are checked at the places that it gives."""
    first, last = 0, length
    while last - first > 1:
        scans = math.prod(len(ids) for at, ids in choices.items() if first <= at < last)
        head, tail = (len(choices.get(at, ())) for at in (first, last - 1))
        if scans <= MOST_SCANS and (last - first <= SEEDED_TOKENS or not (head or tail)):
            break
        first, last = (first + 1, last) if head >= tail else (first, last - 1)
    return first, last
