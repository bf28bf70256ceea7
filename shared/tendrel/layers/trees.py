"""The tree of sabche that fits their numbers best.

A heading gives its ordinal, and often how many parts it has and their names. Each way to hang it on the path
to the heading before it has a cost: for the parts that it skips, for the parts still owed by the sections
that it closes, and for a name other than the announced one. A beam search finds the cheapest tree, and a
heading is unsure if a tree nearly as cheap gives it another parent.

The costs are in rough units of surprise, and were set by reading the outlines of training books.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from tendrel.requests.layers import DEEPEST_LEVEL

BOOK = -1
BEAM, MARGIN = 16, 7.0
"""So many trees are kept, of those that cost at most this much more than the cheapest."""
CLOSE_CALL = 0.5

MISSING, NEXT_MISSING = 2.0, 0.5
"""A part that is not found, and each further one beside it."""
UNHEADED = 1.0
"""A first part often has no heading. So may all parts, or the sibling of an unannounced first."""
SURPLUS = 3.0
"""A part beyond the announced count."""
RESTART = 4.0
"""A number that is no higher than the one before it."""
UNANNOUNCED = 0.6
UNNUMBERED = 1.2
OTHER_CHAPTER = 0.4
SAME_NAME, OTHER_NAME = -2.0, 1.0
DISOBEYED = 50.0
"""For each level between a heading and where an editor has put it."""


class Entry(NamedTuple):
    """A heading, as the search sees it."""

    number: int | None
    name: frozenset[str]
    parts: int | None = None
    part_names: tuple[frozenset[str], ...] = ()
    follows_on: bool = False
    """Whether it is in the same span as the heading before it."""
    chapter: int = 0
    level: int | None = None
    """Its depth under its chapter, from 1, if an editor has set it."""
    may_have_no_parts: bool = False
    """Whether its count may be of something other than sections."""


class Placement(NamedTuple):
    parent: int
    """The place of its parent among the entries, or `BOOK`."""
    number: int | None
    """Its own ordinal, or the one that its name or its place gives it."""
    has_rival: bool = False


Path = tuple[tuple[int, int], ...]
"""The open sections from the book down, each with the number of its latest part."""


class _Move(NamedTuple):
    before: Path
    after: Path
    cost: float
    placement: Placement


@lru_cache(16)
def fit_tree(entries: tuple[Entry, ...]) -> list[Placement]:
    costs: list[dict[Path, float]] = [{((BOOK, 0),): 0}]
    moves: list[list[_Move]] = []
    for at in range(len(entries)):
        options = [move for path in costs[-1] for move in _moves(entries, at, path)]
        reached: dict[Path, float] = {}
        for move in options:
            reached[move.after] = min(reached.get(move.after, inf), costs[-1][move.before] + move.cost)
        best = sorted(reached.items(), key=lambda it: it[1])[:BEAM]
        costs.append({path: cost for path, cost in best if cost <= best[0][1] + MARGIN})
        moves.append([move for move in options if move.after in costs[-1]])

    rest = {path: sum(_owed(entries, *it) for it in path[1:]) for path in costs[-1]}
    path = min(rest, key=lambda it: costs[-1][it] + rest[it])
    placements = []
    for before, options in zip(reversed(costs[:-1]), reversed(moves), strict=True):
        totals = {it: before[it.before] + it.cost + rest[it.after] for it in options if it.after in rest}
        chosen = min((it for it in totals if it.after == path), key=totals.__getitem__)
        rivals = (total for it, total in totals.items() if it.placement.parent != chosen.placement.parent)
        placements.append(
            chosen.placement._replace(has_rival=min(rivals, default=inf) < totals[chosen] + CLOSE_CALL)
        )
        path, later, rest = chosen.before, rest, {}
        for it in totals:
            rest[it.before] = min(rest.get(it.before, inf), it.cost + later[it.after])
    return placements[::-1]


def _moves(entries: Sequence[Entry], at: int, path: Path) -> Iterator[_Move]:
    entry, closing = entries[at], 0.0
    # What an editor has decided is no reason to move the headings before it.
    weight = 0.01 if entry.level else 1
    is_new_chapter = at == 0 or entries[at - 1].chapter != entry.chapter
    level = 1 + sum(entries[it].chapter == entry.chapter for it, _ in path[1:])
    for depth in reversed(range(len(path))):
        parent, last = path[depth]
        is_near = parent != BOOK and entries[parent].chapter == entry.chapter
        if depth < DEEPEST_LEVEL:
            disobedience = DISOBEYED * abs(level - (entry.level or level))
            extra = closing + OTHER_CHAPTER * (not is_near and parent != BOOK)
            extra += RESTART * (entry.follows_on and entry.number in (None, 1) and parent != at - 1)
            for number, cost in _fits(
                entry, entries[parent] if parent != BOOK else None, last, is_new_chapter
            ):
                after = (*path[:depth], (parent, number or last), (at, 0))
                yield _Move(path, after, weight * (cost + extra) + disobedience, Placement(parent, number))
        if depth:
            closing += _owed(entries, parent, last)
        level -= is_near
        if closing > 2 * MARGIN and entry.level is None and depth < DEEPEST_LEVEL:
            return


def _fits(
    entry: Entry, parent: Entry | None, last: int, is_new_chapter: bool
) -> Iterator[tuple[int | None, float]]:
    """The numbers that a heading may have under a parent whose latest part is `last`, each with its cost."""
    parts, names = (parent.parts, parent.part_names) if parent else (None, ())

    def cost(number: int) -> float:
        if number <= last:
            is_new_series = not parent and number == 1
            return (0 if is_new_chapter else UNHEADED) if is_new_series else RESTART + MISSING * (number > 1)
        skipped = number - last - 1
        total = _missing(skipped) - (MISSING - UNHEADED) * bool(skipped and not last and parts)
        total += SURPLUS * bool(parts and number > parts) + UNANNOUNCED * bool(
            parent and not parts and not last
        )
        if entry.name and number <= len(names) and names[number - 1]:
            likeness = _likeness(entry.name, names[number - 1])
            total += SAME_NAME * likeness if likeness >= 0.5 else OTHER_NAME * (1 - 2 * likeness)
        return total

    if entry.number:
        yield entry.number, cost(entry.number)
        return
    for number in range(last + 1, (parts or 0) + 1):
        is_named = number <= len(names) and _likeness(entry.name, names[number - 1]) >= 0.7
        if is_named or number == last + 1:
            yield number, cost(number) + UNNUMBERED * (number > 1 or not entry.follows_on)
    # Without a number it is an aside in a numbered section, or stands at the top beside its like.
    is_aside = parent and (parent.number or parent.parts)
    yield None, UNNUMBERED + (0 if not parent else 0.1 if is_aside and entry.parts is None else CLOSE_CALL)


def _owed(entries: Sequence[Entry], section: int, last: int) -> float:
    """The cost of closing a section whose latest part is `last`."""
    if not (parts := entries[section].parts):
        return UNHEADED * (last == 1)
    return _missing(parts - last) if last else UNHEADED * (not entries[section].may_have_no_parts)


def _missing(count: int) -> float:
    return MISSING + NEXT_MISSING * min(count - 1, 6) if count > 0 else 0


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """A heading may shorten the announced name or add to it."""
    shared = len(one & other)
    return shared and (shared / min(len(one), len(other)) + shared / max(len(one), len(other)) / 2) / 1.5
