"""The passages that the most works quote, in one work or in the whole library.

Stored parallels do not pair the commonest wording. So quotations are also gathered by their first tokens.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tendrel.context import Context
from tendrel.language import Language
from tendrel.queries.occurrences import find_occurrences
from tendrel.queries.parallels import SelectedParallels
from tendrel.queries.precedence import quoting_rate
from tendrel.records import QuotedPassage
from tendrel.requests import EVERYTHING, ParallelFilter, Scope
from tendrel.runtime.arrays import MULTIPLIER, Array, Columns, groups, ranges
from tendrel.store.files import ServedRevision
from tendrel.store.framing import is_quotation, reach_of
from tendrel.text.dates import middle_year
from tendrel.text.spelling import Spelling
from tendrel.text.tokens import ENDS_CLAUSE
from tendrel.upkeep.upgrade import require_new_tokens

OPENING = 8
"""Quotations that begin with so many equal tokens are of one passage."""
LONGEST = 60
"""In tokens. A longer stretch that is quoted is listed in parts."""
LEAST_WORKS = 2
"""A passage of the library's list is quoted by at least so many works."""
_MIXER = MULTIPLIER ** np.arange(OPENING, dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class _Openings(Columns):
    """The beginnings of quotations."""

    key: Array
    revision: Array
    start: Array
    """In tokens."""


@dataclass(frozen=True, eq=False)
class _Quotings(Columns):
    """Spans of one work's tokens, each with the revision that quotes it."""

    start: Array
    end: Array
    revision: Array


def list_quoted(context: Context, work: str, scope: Scope, top: int) -> list[QuotedPassage]:
    require_new_tokens(context)
    visible = context.visible_works()
    source = visible[work]
    others = {
        it.revision: it for it in visible.within(scope) if it != source and it.language == source.language
    }
    paired, lenders = _paired(context, source, scope)
    opened = _opened(context, source, (it for it in others.values() if it.revision not in lenders))
    quotings = _Quotings.concatenate([paired, opened])
    quotings = quotings[np.isin(quotings.revision, list(others))]
    found = [
        _passage(context, source, start, end, map(others.__getitem__, revisions))
        for start, end, revisions in _peaks(quotings, context.files.tokens(source.revision).flags, top)
    ]
    return sorted(found, key=lambda it: (-it.count, it.source.start))


def list_most_quoted(context: Context, scope: Scope, top: int) -> list[QuotedPassage]:
    require_new_tokens(context)
    visible = context.visible_works()
    works = {it.revision: it for it in visible.within(EVERYTHING)}
    counted = {it.revision for it in visible.within(scope)}
    openings = _openings(context, map(works.__getitem__, sorted(counted)))
    pairs = np.unique(
        np.column_stack([openings.key.astype(np.uint64), openings.revision.astype(np.uint64)]), axis=0
    )
    keys, counts = np.unique(pairs[:, 0], return_counts=True)
    found: list[QuotedPassage] = []
    for row in np.argsort(-counts, kind="stable")[: 3 * top].tolist():
        if counts[row] >= LEAST_WORKS:
            passage = _with_source(context, works, counted, openings[openings.key == keys[row]])
            if passage and not any(_overlap(passage, it) for it in found):
                found.append(passage)
    return sorted(found, key=lambda it: -it.count)[:top]


def _keys(ids: Array, starts: Array | slice) -> Array:
    """A hash of the `OPENING` tokens from each start on."""
    if len(ids) < OPENING:
        return np.empty(0, np.uint64)
    windows = sliding_window_view(ids, OPENING)[starts]
    return np.asarray(sum(windows[:, at] * _MIXER[at] for at in range(OPENING)), np.uint64)


def _openings(context: Context, works: Iterable[ServedRevision]) -> _Openings:
    parts = []
    for work in works:
        if len(opens := context.snapshots.framing(work).openings):
            tokens = context.files.tokens(work.revision)
            starts = np.searchsorted(tokens.starts, opens)
            starts = starts[starts + OPENING <= len(tokens)]
            parts.append(_Openings(_keys(tokens.ids, starts), np.full(len(starts), work.revision), starts))
    return _Openings.concatenate(parts)


def _paired(context: Context, source: ServedRevision, scope: Scope) -> tuple[_Quotings, set[int]]:
    """The parallels that the other work marks as quotations, and the works that this one draws on."""
    where = ParallelFilter(**{name: getattr(scope, name) for name in Scope.model_fields}, stock=False)
    chosen, tokens = SelectedParallels(context, source.work, where), context.files.tokens(source.revision)
    view, passing, parts, lenders = chosen.view, np.flatnonzero(chosen.mask), [], set()
    for partner, places in groups(view.rows.partner[passing]):
        other, rows = view.partners[partner], view.rows[passing[places]]
        if (verdict := chosen.directions.of_partner(partner)) and verdict.direction == "from":
            lenders.add(other.revision)
        elif other != source and other.revision not in context.visible_works().damaged:
            framing = context.snapshots.framing(other)
            rows = rows[framing.is_quoted(rows.target_start, rows.target_end, reach_of(other))]
            spans = tokens.within(rows.source_start, rows.source_end)
            parts.append(_Quotings(*spans, np.full(len(rows), other.revision)))
    return _Quotings.concatenate(parts), lenders


def _opened(context: Context, source: ServedRevision, others: Iterable[ServedRevision]) -> _Quotings:
    """Where the work first has the words with which the others' quotations begin."""
    openings, ours = _openings(context, others), _keys(context.files.tokens(source.revision).ids, slice(None))
    places = np.flatnonzero(np.isin(ours, openings.key))
    keys, firsts = np.unique(ours[places], return_index=True)
    openings = openings[np.isin(openings.key, keys)]
    starts = places[firsts[np.searchsorted(keys, openings.key)]]
    return _Quotings(starts, starts + OPENING, openings.revision)


def _peaks(quotings: _Quotings, flags: Array, top: int) -> Iterator[tuple[int, int, list[int]]]:
    """The stretches that the most works cover, as whole clauses, as wide as half of those have them.

    No two overlap.
    """
    depth = np.zeros(len(flags), np.int32)
    for _, rows in groups(quotings.revision):
        depth[np.unique(ranges(quotings.start[rows], quotings.end[rows]))] += 1
    listed = np.array([-1, len(flags)])
    for _ in range(top):
        if not len(depth) or not depth[peak := int(depth.argmax())]:
            return
        over = quotings[(quotings.start <= peak) & (peak < quotings.end)]
        widest = [(over.start[rows].min(), over.end[rows].max()) for _, rows in groups(over.revision)]
        start, end = np.median(widest, axis=0).astype(int).tolist()
        start = max(start, peak - LONGEST // 2)
        start, end = _whole_clauses(flags, start, min(max(end, peak + 1), start + LONGEST))
        start, end = (
            max(start, int(listed[listed < peak].max()) + 1),
            min(end, int(listed[listed > peak].min())),
        )
        yield start, end, np.unique(over.revision).tolist()
        listed = np.append(listed, [start, end - 1])
        depth[max(start - OPENING // 2, 0) : end + OPENING // 2] = 0


def _whole_clauses(flags: Array, start: int, end: int) -> tuple[int, int]:
    before = np.flatnonzero(flags[(low := max(start - OPENING, 0)) : start] & ENDS_CLAUSE)
    after = np.flatnonzero(flags[end - 1 : end + OPENING] & ENDS_CLAUSE)
    return low + int(before[-1]) + 1 if len(before) else start, end + int(after[0]) if len(after) else end


def _with_source(
    context: Context, works: dict[int, ServedRevision], counted: set[int], quotations: _Openings
) -> QuotedPassage | None:
    """The passage with which some quotations begin, in the work that has it as its own words and first."""
    files, (revision, start) = context.files, (int(it[0]) for it in (quotations.revision, quotations.start))
    sought = Spelling.of_span(files.text(revision).cut, files.tokens(revision)[start : start + OPENING])
    family = Language(works[revision].language).family
    places = find_occurrences(context, [sought], [it for it in works if works[it].language in family])
    quoters, ranked = set(quotations.revision.tolist()), []
    for other, rows in groups(places.revision):
        work, spans = works[other], files.tokens(other).offsets(places.start[rows], places.end[rows])
        is_quoted = context.snapshots.framing(work).is_quoted(*spans, reach_of(work))
        quoters |= {other} if is_quoted.any() else set()
        year, rate = middle_year(work.date), quoting_rate(context, work)
        ranked.append((other in quoters, year is None, year or 0, rate, other, int(places.start[rows].min())))
    if not ranked:
        return None
    *_, first, start = min(ranked)
    flags = files.tokens(first).flags
    end = min(start + _shared_length(context, quotations), len(flags))
    quoting = map(works.__getitem__, quoters & counted - {first})
    return _passage(context, works[first], *_whole_clauses(flags, start, end), quoting)


def _shared_length(context: Context, quotations: _Openings) -> int:
    """For how many tokens half of some quotations go on alike."""
    ids = np.zeros((len(quotations), LONGEST), np.int64)
    for row, (revision, start) in enumerate(
        zip(quotations.revision.tolist(), quotations.start.tolist(), strict=True)
    ):
        following = context.files.tokens(revision).ids[start : start + LONGEST]
        ids[row] = np.append(following, np.full(LONGEST - len(following), -1 - row))
    median = np.sort(ids, axis=0)[len(ids) // 2]  # a value that over half of them have is the median
    is_shared = 2 * np.logical_and.accumulate(ids == median, axis=1).sum(axis=0) > len(ids)
    return max(int(is_shared.sum()), OPENING)


def _passage(
    context: Context, source: ServedRevision, start: int, end: int, quoters: Iterable[ServedRevision]
) -> QuotedPassage:
    span = context.files.span(source, *context.files.tokens(source.revision).span(start, end))
    dated = sorted((year is None, year or 0, it.work) for it in quoters for year in [middle_year(it.date)])
    return QuotedPassage(
        source=span,
        title=source.title,
        date=source.date,
        secondhand=is_quotation(context.files, source, span.start, span.end),
        count=len(dated),
        works=[work for *_, work in dated],
    )


def _overlap(one: QuotedPassage, other: QuotedPassage) -> bool:
    ours, theirs = one.source, other.source
    return ours.work == theirs.work and ours.start < theirs.end and theirs.start < ours.end
