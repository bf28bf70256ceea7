"""The root texts that editors have named for commentaries."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.store.schema import root_texts, works


def read(connection: Connection, work: str, visible: Collection[str]) -> list[str] | None:
    """None if no editor has spoken, or has named only works that the caller may not see."""
    query = select(root_texts.c.root).where(root_texts.c.work == work).order_by(root_texts.c.id)
    named = [root for root in connection.scalars(query) if root is None or root in visible]
    return list(filter(None, named)) if named else None


def write(connection: Connection, work: str, roots: Sequence[str] | None, visible: Collection[str]) -> None:
    """Roots that the library has, and the caller may not see, are kept."""
    query = select(root_texts.c.id, works.c.id).outerjoin(works, works.c.id == root_texts.c.root)
    rows = connection.execute(query.where(root_texts.c.work == work))
    replaced = [row for row, root in rows if root is None or root in visible]
    connection.execute(delete(root_texts).where(root_texts.c.id.in_(replaced)))
    if roots is not None:
        named: Sequence[str | None] = roots or [None]
        connection.execute(insert(root_texts), [{"work": work, "root": it} for it in named])


def rename(connection: Connection, former: str, work: str) -> None:
    for column in (root_texts.c.work, root_texts.c.root):
        connection.execute(update(root_texts).where(column == former).values({column: work}))


def purge(connection: Connection, work: str) -> None:
    connection.execute(delete(root_texts).where((root_texts.c.work == work) | (root_texts.c.root == work)))
