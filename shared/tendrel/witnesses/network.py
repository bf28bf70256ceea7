"""The library as a network: works by date, joined by who draws on whom, with editions grouped."""

import threading
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tendrel.context import Context
from tendrel.contracts.matches import SpanPairs
from tendrel.errors import NotFoundError
from tendrel.queries.parallels import SelectedParallels
from tendrel.queries.precedence import Directions, by_date
from tendrel.records import Network, NetworkLink, NetworkWork, Relation
from tendrel.requests import ParallelFilter, Scope
from tendrel.runtime import deadlines, notices
from tendrel.store.files import ServedRevision
from tendrel.store.visible_works import VisibleWorks
from tendrel.text.dates import middle_year
from tendrel.witnesses.overlaps import MOST_OF, find_copies

PATIENCE = 10
"""After so many seconds of counting, the works that are counted so far are given. The next call goes on."""

_INVERSES: dict[Relation | None, Relation] = {"contains": "part_of", "part_of": "contains"}


class _Ties(NamedTuple):
    """What one work shares with each other, by that one's revision."""

    sums: dict[int, tuple[int, int]]
    """The parallels that are not stock wording, and the code points that they cover."""
    relations: dict[int, Relation]


_counted: WeakKeyDictionary[VisibleWorks, dict[int, _Ties]] = WeakKeyDictionary()
"""The key is made anew when the library changes, and for each clearance."""
_lock = threading.Lock()


def read_network(context: Context, scope: Scope, around: str | None, top: int) -> Network:
    visible = context.visible_works()
    works = {it.revision: it for it in sorted(visible.within(scope), key=_earliest_first)}
    if around:
        centre = visible[around]
        own = _count(context, visible, [centre])[centre.revision]
        near = {centre.revision, *own.sums, *own.relations}
        works = {it.revision: it for it in sorted({*works.values(), centre}, key=_earliest_first)}
        works = {revision: it for revision, it in works.items() if revision in near}
    ties = _count(context, visible, list(works.values()))
    if uncounted := len(works.keys() - ties.keys()):
        notices.tell(f"The links of {uncounted:,} works have not been counted yet. Ask again to go on.")

    texts, editions = _editions(works, ties)
    pairs = _strongest_pairs(works, ties, texts)
    if around:
        pairs = [it for it in pairs if texts[centre.revision] in (texts[it[0]], texts[it[1]])]
    chosen = [*pairs[:top], *editions]
    shown = {revision for pair in pairs[:top] for revision in pair} if around else works.keys()
    kept = {texts[it] for it in shown} | ({texts[centre.revision]} if around else set())
    return Network(
        works=[
            _described(it, works[texts[it.revision]]) for it in works.values() if texts[it.revision] in kept
        ],
        links=[_link(context, ties, works[one], works[other]) for one, other in chosen if texts[one] in kept],
        weaker_links=max(len(pairs) - top, 0),
        uncounted=uncounted,
    )


def _earliest_first(work: ServedRevision) -> tuple[bool, int, str]:
    year = middle_year(work.date)
    return year is None, year or 0, work.work


def _count(context: Context, visible: VisibleWorks, works: list[ServedRevision]) -> Mapping[int, _Ties]:
    with _lock:
        known = _counted.setdefault(visible, {})
    started = time.monotonic()
    for work in (it for it in works if it.revision not in known):
        deadlines.check()
        try:
            known[work.revision] = _ties(context, work)
        except NotFoundError:  # it has just been removed
            known[work.revision] = _Ties({}, {})
        if time.monotonic() - started > PATIENCE:
            break
    return dict(known)


def _ties(context: Context, work: ServedRevision) -> _Ties:
    chosen = SelectedParallels(context, work.work, ParallelFilter(stock=False))
    rows, partners = chosen.view.rows, chosen.view.partners
    sums = zip(partners, chosen.sums(np.arange(len(partners))), strict=True)
    shorter = np.array([min(it.tokens, work.tokens) for it in partners])
    may_be_copy = np.bincount(rows.partner, rows.length, len(partners)) >= MOST_OF * shorter
    rows = rows[may_be_copy[rows.partner]]
    pairs = SpanPairs(rows.partner, rows.source_start, rows.source_end, rows.target_start, rows.target_end)
    copies = find_copies(chosen.view.source, dict(enumerate(partners)), pairs, rows.similarity)
    return _Ties(
        {other.revision: it for other, it in sums if it[0] and other != work},
        {it.other.revision: it.relation for it in copies if it.relation != "overlaps"},
    )


def _editions(
    works: dict[int, ServedRevision], ties: Mapping[int, _Ties]
) -> tuple[dict[int, int], list[tuple[int, int]]]:
    """The earliest edition of each work's text, and the pairs of duplicates that join the editions."""
    texts, pairs = dict[int, int](), []
    for first in (it for it in works if it not in texts):
        texts[first], queue = first, [first]
        for edition in queue:
            for other, relation in ties[edition].relations.items() if edition in ties else ():
                if relation == "duplicates" and other in works and other not in texts:
                    texts[other] = first
                    queue.append(other)
                    pairs.append((other, edition))
    return texts, pairs


def _strongest_pairs(
    works: dict[int, ServedRevision], ties: Mapping[int, _Ties], texts: dict[int, int]
) -> list[tuple[int, int]]:
    """For each two texts, their earliest editions that share wording. The strongest come first."""

    def pairs() -> Iterator[tuple[float, int, int]]:
        """A pair is as strong as the side that has fewer tokens in their parallels."""
        for one in works.keys() & ties.keys():
            for other, (_, ours) in ties[one].sums.items():
                if other < one and other in works and other in ties and texts[one] != texts[other]:
                    theirs = ties[other].sums.get(one, (0, 0))[1]
                    yield min(_tokens(works[one], ours), _tokens(works[other], theirs)), one, other

    order = {revision: place for place, revision in enumerate(works)}
    earliest: dict[frozenset[int], tuple[float, int, int]] = {}
    for pair in sorted((it for it in pairs() if it[0]), key=lambda it: order[it[1]] + order[it[2]]):
        earliest.setdefault(frozenset((texts[pair[1]], texts[pair[2]])), pair)
    return [(one, other) for _, one, other in sorted(earliest.values(), reverse=True)]


def _tokens(work: ServedRevision, characters: int) -> float:
    return characters * work.tokens / work.characters


def _link(
    context: Context, ties: Mapping[int, _Ties], work: ServedRevision, other: ServedRevision
) -> NetworkLink:
    if not (verdict := by_date(work, other)):
        visible, view = context.snapshots.view(context.clearance, work.work)
        if other in view.partners:
            verdict = Directions(context, visible, view).of_partner(view.partners.index(other))
    relation = ties.get(work.revision, _Ties({}, {})).relations.get(other.revision)
    if verdict and verdict.direction == "to":
        work, other, relation = other, work, _INVERSES.get(relation, relation)
    (count, ours), (_, theirs) = (
        ties.get(one.revision, _Ties({}, {})).sums.get(two.revision, (0, 0))
        for one, two in ((work, other), (other, work))
    )
    return NetworkLink(
        source=work.work,
        target=other.work,
        reason=verdict.reason if verdict else None,
        relation=relation,
        parallels=count,
        shared_characters=ours,
        share=round(ours / work.characters, 4),
        target_share=round(theirs / other.characters, 4),
    )


def _described(work: ServedRevision, text: ServedRevision) -> NetworkWork:
    return NetworkWork(
        work=work.work,
        title=work.title,
        category=work.category,
        date=work.date,
        year=middle_year(work.date),
        language=work.language,
        tokens=work.tokens,
        edition_of=text.work,
    )
