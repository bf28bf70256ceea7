"""How often a search's hits occur in each work, category and century, and with each author."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from tendrel.context import Context
from tendrel.queries.ordering import work_numbers
from tendrel.queries.search import find_in_own_language
from tendrel.records import Count, Counts, GroupCount, WorkCount
from tendrel.requests import Query
from tendrel.store.files import ServedRevision
from tendrel.text.dates import century_of, middle_year

RATE_TOKENS = 10_000


class _Tally(NamedTuple):
    exact: int
    near: int
    tokens: int
    has_hits: bool


def count_hits(context: Context, query: Query, index: int) -> Counts:
    """Rates are taken over the chosen works that are in the query's language, or that have a hit."""
    found = find_in_own_language(context, query)
    cells = 2 * work_numbers(found.works, found.hits.target) + (found.kinds > 0)
    tallies = np.bincount(cells, minlength=2 * len(found.works)).reshape(-1, 2).tolist()
    counted = [
        (work, _Tally(exact, near, work.tokens, exact + near > 0))
        for work, (exact, near) in zip(found.works, tallies, strict=True)
        if exact or near or work.language in found.languages
    ]

    def grouped(name_of: Callable[[ServedRevision], str | int | None]) -> list[GroupCount]:
        members = defaultdict(list)
        for work, tally in counted:
            members[name_of(work)].append(tally)
        return [GroupCount(name=name, query=index, **_summed(it)) for name, it in members.items()]

    by_work = (
        WorkCount(
            work=work.work,
            title=work.title,
            category=work.category,
            author=work.author,
            date=work.date,
            century=_century(work),
            query=index,
            **_summed([tally]),
        )
        for work, tally in counted
        if tally.has_hits
    )
    return Counts(
        total=Count(query=index, **_summed([tally for _, tally in counted])),
        by_work=sorted(by_work, key=lambda row: -row.count),
        by_category=_most_first(grouped(lambda work: work.category)),
        by_author=_most_first(grouped(lambda work: work.author)),
        by_century=sorted(grouped(_century), key=lambda row: (row.name is None, row.name)),
    )


def rate(count: int, tokens: int) -> float:
    return float(f"{count * RATE_TOKENS / tokens:.6g}") if tokens else 0.0


def _summed(tallies: list[_Tally]) -> dict[str, Any]:
    exact, near, tokens, with_hits = map(sum, zip((0, 0, 0, 0), *tallies, strict=True))
    return {
        "count": exact + near,
        "exact": exact,
        "near": near,
        "tokens": tokens,
        "rate": rate(exact + near, tokens),
        "works": len(tallies),
        "works_with_hits": with_hits,
    }


def _century(work: ServedRevision) -> int | None:
    return None if (year := middle_year(work.date)) is None else century_of(year)


def _most_first(rows: Iterable[GroupCount]) -> list[GroupCount]:
    return sorted((row for row in rows if row.count), key=lambda row: -row.count)
