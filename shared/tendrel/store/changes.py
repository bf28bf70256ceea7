"""The change feed. Its newest id is the library's generation, since all that readers see is announced."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, func, insert, literal, select

from tendrel.options import ChangeKind
from tendrel.records import Change
from tendrel.store.access import Clearance
from tendrel.store.schema import RevisionState, changes, is_in_known_language, label_is_in, revisions, works

_NEWEST = select(func.max(changes.c.id))


def generation(connection: Connection) -> int:
    return connection.scalar(_NEWEST) or 0


def announce(connection: Connection, kind: ChangeKind, changed: Collection[int], cause: str) -> None:
    """Record a change of each served revision's work, in place of its earlier entry of this kind."""
    if not changed:
        return
    served = revisions.c.id.in_(changed), revisions.c.state == RevisionState.CURRENT
    earlier = changes.c.work.in_(select(revisions.c.work).where(*served))
    connection.execute(delete(changes).where(earlier, changes.c.kind == kind, changes.c.cause == cause))
    values = (literal(value) for value in (kind.value, cause, time.time()))
    rows = select(works.c.id, works.c.access, *values).join(revisions).where(*served).order_by(works.c.id)
    connection.execute(insert(changes).from_select(["work", "access", "kind", "cause", "at"], rows))


def announce_removal(connection: Connection, work: str, access: str) -> None:
    """Tell the readers of a label that a work has left it, and leave no other word of the work."""
    outdated = (changes.c.kind != ChangeKind.REMOVED) | (changes.c.access == access)
    connection.execute(delete(changes).where(changes.c.work == work, outdated))
    connection.execute(
        insert(changes).values(
            work=work, kind=ChangeKind.REMOVED, access=access, cause=access, at=time.time()
        )
    )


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
