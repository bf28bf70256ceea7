"""The pairs that people have fixed in the alignments of works.

They belong to works and not to revisions, and are carried over to a new text as corrections are.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from tendrel.contracts.bilingual import Beads
from tendrel.runtime.arrays import Array
from tendrel.store.access import UNRESTRICTED, Clearance
from tendrel.store.files import Files
from tendrel.store.schema import fixed_pairs, is_shown

SIDES = "first", "second"


class Fix(NamedTuple):
    """The sides are in the order of the works' languages. A side without a partner has an empty text."""

    id: int
    first_start: int
    first_text: str
    second_start: int
    second_text: str

    @property
    def sides(self) -> tuple[tuple[int, str], tuple[int, str]]:
        return (self.first_start, self.first_text), (self.second_start, self.second_text)


class FixedSide(NamedTuple):
    """What a fix has of one work."""

    fix: int
    side: str
    start: int
    text: str
    access: str | None
    """None while it has a place in the work."""


class PlacedFixes(NamedTuple):
    """The fixes that have a place in two revisions. They overlap in neither."""

    ids: list[int]
    beads: Beads


def add(connection: Connection, works: Sequence[str], sides: Sequence[tuple[int, str]]) -> None:
    values = dict(zip(("first", "second", *Fix._fields[1:]), (*works, *sides[0], *sides[1]), strict=True))
    connection.execute(insert(fixed_pairs).values(values))


def read(connection: Connection, first: str, second: str, clearance: Clearance = UNRESTRICTED) -> list[Fix]:
    """One that has lost its place quotes an earlier text, and is only for the readers of that text."""
    query = select(*fixed_pairs.c[Fix._fields]).where(
        fixed_pairs.c.first == first,
        fixed_pairs.c.second == second,
        *(_is_shown(it, clearance) for it in SIDES),
    )
    return list(map(Fix._make, connection.execute(query.order_by(fixed_pairs.c.id))))


def remove(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(delete(fixed_pairs).where(fixed_pairs.c.id.in_(ids)))


def sides_in(connection: Connection, works: Collection[str]) -> dict[str, list[FixedSide]]:
    """For those of the works that have any."""
    found: dict[str, list[FixedSide]] = {}
    for side in SIDES:
        work, start, text, access = fixed_pairs.c[side, f"{side}_start", f"{side}_text", f"{side}_access"]
        query = select(work, fixed_pairs.c.id, start, text, access).where(work.in_(works))
        for name, fix, *values in connection.execute(query):
            found.setdefault(name, []).append(FixedSide(fix, side, *values))
    return found


def change_side(connection: Connection, it: FixedSide) -> None:
    values = {f"{it.side}_{name}": getattr(it, name) for name in ("start", "text", "access")}
    connection.execute(update(fixed_pairs).where(fixed_pairs.c.id == it.fix).values(values))


def rename(connection: Connection, former: str, work: str) -> None:
    for side in SIDES:
        connection.execute(update(fixed_pairs).where(fixed_pairs.c[side] == former).values({side: work}))


def purge(connection: Connection, work: str, clearance: Clearance) -> None:
    for side in SIDES:
        connection.execute(delete(fixed_pairs).where(fixed_pairs.c[side] == work, _is_shown(side, clearance)))


def _is_shown(side: str, clearance: Clearance) -> ColumnElement[bool]:
    return is_shown(fixed_pairs.c[f"{side}_access"], clearance)


def placed(files: Files, revisions: Sequence[int], fixes: Sequence[Fix]) -> PlacedFixes:
    """If a new revision has brought two fixes together, the later holds."""
    ids, edges = [], np.empty((0, 4), np.int32)
    for fix in reversed(fixes):
        sides = zip(map(files.text, revisions), fix.sides, strict=True)
        is_there = all(stored.cut(start, start + len(text)) == text for stored, (start, text) in sides)
        if is_there and not overlapping(edges, own := in_tokens(files, revisions, fix.sides)).any():
            ids.append(fix.id)
            edges = np.vstack([edges, own])
    return PlacedFixes(ids, Beads.of(edges.T, np.ones(len(ids))))


def in_tokens(files: Files, revisions: Sequence[int], sides: Sequence[tuple[int, str]]) -> Array:
    """int32[4]: the start and end of each side. Both are 0 for an empty side."""
    spans = (
        files.tokens(revision).within(np.array(start), np.array(start + len(text))) if text else (0, 0)
        for revision, (start, text) in zip(revisions, sides, strict=True)
    )
    return np.array([edge for span in spans for edge in span], np.int32)


def overlapping(edges: Array, own: Array) -> Array:
    """Which rows of int[n, 4] share a token with `own`, on either side."""
    return np.asarray(
        (np.maximum(edges[:, ::2], own[::2]) < np.minimum(edges[:, 1::2], own[1::2])).any(axis=1)
    )
