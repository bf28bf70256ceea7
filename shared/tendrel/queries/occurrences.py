"""The exact occurrences of a query: found by token ids in the index, then confirmed by spelling."""

from collections.abc import Sequence

import numpy as np

from tendrel.context import Context
from tendrel.contracts.matches import Places
from tendrel.lang import Closeness
from tendrel.queries.joined import find_joined
from tendrel.runtime.arrays import Array
from tendrel.store.properties import has_old_tokens
from tendrel.text.spelling import Spelling, confirm
from tendrel.upkeep.recovery import recovering


def find_occurrences(
    context: Context, spellings: Sequence[Spelling], among: Sequence[int], *, strict: bool = False
) -> Places:
    """Every place that has one of a query's `ParsedQuery.spellings`, once. If `strict`, only the first."""
    found = [_places(context, it, among, strict) for it in spellings[: 1 if strict else None]]
    places = Places.concatenate(found)
    if sum(len(part) > 0 for part in found) < 2:
        return places
    return places[np.unique(places.revision.astype(np.int64) << 32 | places.start, return_index=True)[1]]


def _places(context: Context, sought: Spelling, among: Sequence[int], strict: bool) -> Places:
    if joined := sought.joined(Closeness.STRICT if strict else Closeness.EXACT):
        return find_joined(context, joined, sought.tokens, among)
    surprisal = None if _has_old_seeds(context) else sought.tokens.surprisal
    places = context.services.seeds.places(sought.tokens.ids, among, surprisal)

    def confirmed() -> Array:
        return confirm(sought, context.files, places.revision, places.start, places.end, strict=strict)

    return places[recovering(context, confirmed)]


def _has_old_seeds(context: Context) -> bool:
    """A read-only library of format 0001 has the seeds of another phrasing model, and so must be scanned."""
    if not context.database.is_read_only:
        return False
    with context.database.autocommit() as connection:
        return has_old_tokens(connection)
