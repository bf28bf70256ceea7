"""The root texts that editors have named for commentaries."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from tendrel.options import PUBLIC
from tendrel.store.access import Clearance
from tendrel.store.schema import is_shown, root_texts, works


def read(
    connection: Connection, work: str, visible: Collection[str], clearance: Clearance
) -> list[str] | None:
    """None if no editor has spoken, or has named only works that the caller may not see."""
    query = select(root_texts.c.root).where(
        root_texts.c.work == work, is_shown(root_texts.c.access, clearance)
    )
    roots = connection.scalars(query.order_by(root_texts.c.id))
    named = [root for root in roots if root is None or root in visible]
    return list(filter(None, named)) if named else None


def write(
    connection: Connection,
    work: str,
    roots: Sequence[str] | None,
    visible: Collection[str],
    clearance: Clearance,
) -> None:
    """Roots that the caller may not see are kept."""
    query = select(root_texts.c.id, works.c.id).outerjoin(works, works.c.id == root_texts.c.root)
    rows = connection.execute(
        query.where(root_texts.c.work == work, is_shown(root_texts.c.access, clearance))
    )
    replaced = [row for row, root in rows if root is None or root in visible]
    connection.execute(delete(root_texts).where(root_texts.c.id.in_(replaced)))
    if roots is not None:
        named: Sequence[str | None] = roots or [None]
        connection.execute(insert(root_texts), [{"work": work, "root": it} for it in named])


def set_aside(connection: Connection, work: str, access: str) -> None:
    """Another key may use a removed work's id, and must not learn what was said of a restricted one."""
    if access != PUBLIC:
        connection.execute(update(root_texts).where(_names(work)).values(access=access))


def restore(connection: Connection, work: str, access: str | None) -> None:
    connection.execute(
        update(root_texts).where(_names(work), root_texts.c.access == access).values(access=None)
    )


def rename(connection: Connection, former: str, work: str) -> None:
    for column in (root_texts.c.work, root_texts.c.root):
        connection.execute(update(root_texts).where(column == former).values({column: work}))


def purge(connection: Connection, work: str, clearance: Clearance) -> None:
    connection.execute(delete(root_texts).where(_names(work), is_shown(root_texts.c.access, clearance)))


def _names(work: str) -> ColumnElement[bool]:
    return (root_texts.c.work == work) | (root_texts.c.root == work)
