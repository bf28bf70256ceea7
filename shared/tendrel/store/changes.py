"""The change feed. Its newest id is the library's generation, since all that readers see is announced."""

import time
from collections.abc import Collection

from sqlalchemy import CompoundSelect, Connection, delete, func, insert, literal, select
from sqlalchemy.sql.dml import UpdateBase

from tendrel.options import ChangeKind
from tendrel.records import Change
from tendrel.store import ledger
from tendrel.store.access import Clearance
from tendrel.store.commits import defer
from tendrel.store.schema import RevisionState, changes, is_in_known_language, label_is_in, revisions, works

_NEWEST = select(func.max(changes.c.id))


def generation(connection: Connection) -> int:
    return connection.scalar(_NEWEST) or 0


def announce(connection: Connection, kind: ChangeKind, changed: Collection[int], cause: str) -> None:
    """Record a change of each served revision's work, in place of its earlier entry of this kind.

    Which revisions are served, and under which labels, is read at the commit.
    """
    defer(connection, _entries, changed, kind, cause)


def announce_to_neighbours(connection: Connection, revision: int, cause: str) -> None:
    """Record a change of the parallels of every work that has any with this revision at the commit."""
    defer(connection, _entries_of_neighbours, [revision], cause)


def announce_removal(connection: Connection, work: str, access: str) -> None:
    """Tell the readers of a label that a work has left it, and leave no other word of the work."""
    defer(connection, _removal_entries, [work], access)


def read_changes(
    connection: Connection, clearance: Clearance, after: int, joined: int, limit: int
) -> dict[int, Change]:
    """The changes by their ids. A reader who `joined` after a removal is not told of the removed work."""
    query = select(changes).where(
        changes.c.id > after,
        (changes.c.kind != ChangeKind.REMOVED) | (changes.c.id > joined),
        label_is_in(changes.c.access, clearance),
        label_is_in(changes.c.cause, clearance),
        is_in_known_language(changes.c.work, clearance),
    )
    rows = connection.execute(query.order_by(changes.c.id).limit(limit)).mappings()
    return {row["id"]: Change(**row) for row in rows}


def _entries(changed: list[int] | CompoundSelect[int], kind: ChangeKind, cause: str) -> list[UpdateBase]:
    served = revisions.c.id.in_(changed), revisions.c.state == RevisionState.CURRENT
    earlier = changes.c.work.in_(select(revisions.c.work).where(*served))
    values = (literal(value) for value in (kind.value, cause, time.time()))
    rows = select(works.c.id, works.c.access, *values).join(revisions).where(*served).order_by(works.c.id)
    return [
        delete(changes).where(earlier, changes.c.kind == kind, changes.c.cause == cause),
        insert(changes).from_select(["work", "access", "kind", "cause", "at"], rows),
    ]


def _entries_of_neighbours(changed: list[int], cause: str) -> list[UpdateBase]:
    return _entries(ledger.neighbours(changed), ChangeKind.PARALLELS, cause)


def _removal_entries(removed: list[str], access: str) -> list[UpdateBase]:
    outdated = (changes.c.kind != ChangeKind.REMOVED) | (changes.c.access == access)
    entry = {"kind": ChangeKind.REMOVED, "access": access, "cause": access, "at": time.time()}
    return [
        delete(changes).where(changes.c.work.in_(removed), outdated),
        insert(changes).values([entry | {"work": work} for work in removed]),
    ]
