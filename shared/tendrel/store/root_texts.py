"""The root texts that editors have named for commentaries."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, insert, select

from tendrel.store.schema import root_texts


def read(connection: Connection, work: str, visible: Collection[str]) -> list[str] | None:
    """None if no editor has spoken, or has named only works that the caller may not see."""
    query = select(root_texts.c.root).where(root_texts.c.work == work).order_by(root_texts.c.id)
    named = [root for root in connection.scalars(query) if root is None or root in visible]
    return list(filter(None, named)) if named else None


def write(connection: Connection, work: str, roots: Sequence[str] | None, visible: Collection[str]) -> None:
    """Roots that the caller may not see are kept."""
    rows = connection.execute(select(root_texts).where(root_texts.c.work == work))
    replaced = [row.id for row in rows if row.root is None or row.root in visible]
    connection.execute(delete(root_texts).where(root_texts.c.id.in_(replaced)))
    if roots is not None:
        named: Sequence[str | None] = roots or [None]
        connection.execute(insert(root_texts), [{"work": work, "root": it} for it in named])
