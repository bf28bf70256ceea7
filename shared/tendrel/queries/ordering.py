"""The orders in which hits can be listed."""

from collections.abc import Sequence

import numpy as np

from tendrel.options import HitSort
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, distinct, groups
from tendrel.store.files import Files, ServedRevision
from tendrel.text.dates import middle_year
from tendrel.text.spelling import fine_ids

SORTED_TOKENS = 5
"""A concordance is sorted by so many tokens beside each hit."""


def work_numbers(works: Sequence[ServedRevision], revisions: Array) -> Array:
    """The place in `works` of each revision."""
    among = np.array([work.revision for work in works], np.int64)
    numbers = np.zeros(among.max(initial=0) + 1, np.int32)
    numbers[among] = np.arange(len(among))
    return np.asarray(numbers[revisions])


def sort_keys(
    files: Files, works: Sequence[ServedRevision], sort: HitSort, revisions: Array, starts: Array, ends: Array
) -> list[Array]:
    """Keys for `np.lexsort`, the weightiest last, for spans of tokens. Ties go by work and place."""
    numbers = work_numbers(works, revisions)
    if sort is HitSort.DATE:
        years = np.array([np.inf if (it := middle_year(work.date)) is None else it for work in works])
        return [starts, numbers, years[numbers]]
    steps = np.arange(SORTED_TOKENS)[::-1, None]
    beside = ends + steps if sort is HitSort.AFTER else starts - 1 - steps
    return [starts, numbers, *_ranks(files, revisions, beside)]


def _ranks(files: Files, revisions: Array, places: Array) -> Array:
    """The rank of the token at each of some places, with a column for each revision given.

    Tokens are in the order of their code points, with variants together. A place outside the text is first.
    """
    keys = np.zeros(places.shape, np.uint32)
    for revision, columns in groups(revisions):
        deadlines.check()
        tokens, own = files.tokens(revision), places[:, columns]
        inside = (own >= 0) & (own < len(tokens))
        keys[:, columns] = fine_ids(tokens[(own * inside).ravel()]).reshape(own.shape) * inside
    examples, labels = distinct(keys.ravel())

    def written(example: int) -> str:
        if not keys.flat[example]:
            return ""
        revision, place = int(revisions[example % len(revisions)]), places.flat[example]
        tokens = files.tokens(revision)
        return "".join(files.text(revision).cut(tokens.starts[place], tokens.ends[place]).split())

    forms = np.array(list(map(written, examples.tolist())), object)
    return np.asarray(np.unique(forms, return_inverse=True)[1].astype(np.int32)[labels].reshape(places.shape))
