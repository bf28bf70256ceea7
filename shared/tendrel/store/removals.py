"""What outlives a work's removal: its count of revisions for good, and its corrections until a purge."""

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.store.access import Clearance, is_cleared
from tendrel.store.properties import has_aliases
from tendrel.store.schema import corrections, removed_works, works
from tendrel.text.ids import work_key


def keep(connection: Connection, work: str) -> None:
    about = connection.execute(select(works).where(works.c.id == work)).one()
    rows = connection.execute(select(corrections).where(corrections.c.work == work)).mappings()
    kept = [{**row, "placed": False, "access": row["access"] or about.access} for row in rows]
    key = work_key(work, has_aliases(connection))
    connection.execute(
        insert(removed_works).values(id=work, key=key, last_revision=about.last_revision, corrections=kept)
    )


def bring_back(connection: Connection, work: str, key: str) -> None:
    """The corrections find their places when the work's text is served."""
    found = connection.execute(
        delete(removed_works).where(removed_works.c.key == key).returning(removed_works)
    ).all()
    if found:
        last_revision = max(row.last_revision for row in found)
        connection.execute(update(works).where(works.c.id == work).values(last_revision=last_revision))
    if kept := [correction | {"work": work} for row in found for correction in row.corrections]:
        connection.execute(insert(corrections), kept)


def purge(connection: Connection, work: str, clearance: Clearance) -> int:
    """Delete those of a removed work's corrections that the caller may see, and return how many."""
    key, count = work_key(work, has_aliases(connection)), 0
    for row in connection.execute(select(removed_works).where(removed_works.c.key == key)).all():
        left = [it for it in row.corrections if not is_cleared(clearance, it["access"])]
        connection.execute(update(removed_works).where(removed_works.c.id == row.id).values(corrections=left))
        count += len(row.corrections) - len(left)
    return count


def use_aliases(connection: Connection, aliases: bool) -> None:
    for work in connection.scalars(select(removed_works.c.id)).all():
        row = update(removed_works).where(removed_works.c.id == work)
        connection.execute(row.values(key=work_key(work, aliases)))
