"""What outlives a work's removal: its count of revisions for good, and until a purge its label, its
corrections, its fixed pairs and its named root texts.
"""

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.options import PUBLIC
from tendrel.store import fixed_pairs, root_texts
from tendrel.store.access import Clearance, is_cleared
from tendrel.store.properties import has_aliases
from tendrel.store.schema import corrections, removed_works, works
from tendrel.text.ids import work_key


def keep(connection: Connection, work: str) -> None:
    about = connection.execute(select(works).where(works.c.id == work)).one()
    rows = connection.execute(select(corrections).where(corrections.c.work == work)).mappings()
    kept = [{**row, "placed": False, "access": row["access"] or about.access} for row in rows]
    root_texts.set_aside(connection, work, about.access)
    for side in fixed_pairs.sides_in(connection, [work]).get(work, ()):
        fixed_pairs.change_side(connection, side._replace(access=side.access or about.access))
    key = work_key(work, has_aliases(connection))
    connection.execute(
        insert(removed_works).values(
            id=work, key=key, last_revision=about.last_revision, access=about.access, corrections=kept
        )
    )


def bring_back(connection: Connection, work: str, key: str) -> list[str]:
    """Return the restrictions that the work had.

    Its corrections find their places when its text is served.
    """
    found = connection.execute(
        delete(removed_works).where(removed_works.c.key == key).returning(removed_works)
    ).all()
    if found:
        last_revision = max(row.last_revision for row in found)
        connection.execute(update(works).where(works.c.id == work).values(last_revision=last_revision))
    for row in found:
        fixed_pairs.rename(connection, row.id, work)
        root_texts.rename(connection, row.id, work)
    if kept := [correction | {"work": work} for row in found for correction in row.corrections]:
        connection.execute(insert(corrections), kept)
    return [row.access for row in found if row.access != PUBLIC]


def purge(connection: Connection, work: str, clearance: Clearance) -> bool:
    """Forget a removed work's label and corrections, as far as the caller may see them.

    Return whether the caller could see any such work.
    """
    key, is_known = work_key(work, has_aliases(connection)), False
    for row in connection.execute(select(removed_works).where(removed_works.c.key == key)).all():
        if is_cleared(clearance, row.access):
            left = [it for it in row.corrections if not is_cleared(clearance, it["access"])]
            own = update(removed_works).where(removed_works.c.id == row.id)
            connection.execute(own.values(corrections=left, access=PUBLIC))
            fixed_pairs.purge(connection, row.id, clearance)
            root_texts.purge(connection, row.id, clearance)
            is_known = True
    return is_known


def use_aliases(connection: Connection, aliases: bool) -> None:
    for work in connection.scalars(select(removed_works.c.id)).all():
        row = update(removed_works).where(removed_works.c.id == work)
        connection.execute(row.values(key=work_key(work, aliases)))
