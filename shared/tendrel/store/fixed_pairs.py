"""The pairs that people have fixed in the alignments of works.

They belong to works and not to revisions. Each side has its text, by which it is found in a later revision.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from tendrel.contracts.bilingual import Beads
from tendrel.runtime.arrays import Array
from tendrel.store.files import Files
from tendrel.store.schema import fixed_pairs
from tendrel.store.text import StoredText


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


class PlacedFixes(NamedTuple):
    """The fixes that have a place in two revisions. They overlap in neither."""

    ids: list[int]
    beads: Beads
    starts: list[tuple[int, int]]
    """In code points."""


def add(connection: Connection, works: Sequence[str], sides: Sequence[tuple[int, str]]) -> None:
    values = dict(zip(("first", "second", *Fix._fields[1:]), (*works, *sides[0], *sides[1]), strict=True))
    connection.execute(insert(fixed_pairs).values(values))


def read(connection: Connection, first: str, second: str) -> list[Fix]:
    query = select(*fixed_pairs.c[Fix._fields]).where(
        fixed_pairs.c.first == first, fixed_pairs.c.second == second
    )
    return list(map(Fix._make, connection.execute(query.order_by(fixed_pairs.c.id))))


def remove(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(delete(fixed_pairs).where(fixed_pairs.c.id.in_(ids)))


def placed(files: Files, revisions: Sequence[int], fixes: Sequence[Fix]) -> PlacedFixes:
    """If a new revision has brought two fixes together, the later holds."""
    ids, starts, edges = [], [], np.empty((0, 4), np.int32)
    for fix in reversed(fixes):
        found = [_find(files.text(it), *side) for it, side in zip(revisions, fix.sides, strict=True)]
        if min(found) >= 0:
            own = in_tokens(
                files, revisions, [(at, text) for at, (_, text) in zip(found, fix.sides, strict=True)]
            )
            if not overlapping(edges, own).any():
                ids.append(fix.id)
                starts.append((found[0], found[1]))
                edges = np.vstack([edges, own])
    return PlacedFixes(ids, Beads.of(edges.T, np.ones(len(ids))), starts)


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


def _find(stored: StoredText, start: int, text: str) -> int:
    """The place of the text that is nearest to where it was, or -1."""
    if stored.cut(start, start + len(text)) == text:
        return start
    whole = stored.cut()
    places = [it for it in (whole.rfind(text, 0, start + len(text)), whole.find(text, start)) if it >= 0]
    return min(places, key=lambda place: abs(place - start), default=-1)
