"""What a work shares with other works, with categories, and with what came before and after it."""

from collections import Counter

import numpy as np

from tendrel.context import Context
from tendrel.queries.parallels import SelectedParallels
from tendrel.records import Period, Share
from tendrel.requests import Grouping, ParallelFilter
from tendrel.store.files import ServedRevision
from tendrel.text.dates import period_of


def list_shares(context: Context, work: str, where: ParallelFilter, by: Grouping) -> list[Share]:
    """The largest share first. The work's parallels with itself are left out."""
    chosen = SelectedParallels(context, work, where)
    source, partners = chosen.view.source, chosen.view.partners

    def group_of(other: ServedRevision) -> tuple[str | None, Period] | None:
        period = period_of(other.date, source.date)
        names = {"work": other.work, "category": other.category, "period": period}
        return None if other == source else (names[by], period)

    groups = list(map(group_of, partners))
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    sums = chosen.sums(np.array([numbers[group] for group in groups], np.int32))
    members = Counter(groups[it] for it in np.unique(chosen.view.rows.partner[chosen.mask]).tolist())
    single = dict(zip(groups, partners, strict=True)) if by == "work" else {}
    shares = [
        Share(
            name=group[0],
            period=group[1],
            title=single[group].title if single else None,
            date=single[group].date if single else None,
            works=members[group],
            parallels=count,
            shared_characters=shared,
            share=round(shared / source.characters, 4),
        )
        for group, (count, shared) in zip(numbers, sums, strict=True)
        if group and count
    ]
    return sorted(shares, key=lambda it: -it.shared_characters)
