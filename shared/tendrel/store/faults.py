"""The damage that has been found and not yet repaired."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from tendrel.options import ChangeKind
from tendrel.store import changes, clock, locks
from tendrel.store.files import TOKENS
from tendrel.store.schema import faults, revisions, works

INDEX = "index"
"""Stands for any file of the indexes, which are checked and repaired as a whole."""


class Damage(NamedTuple):
    file: str
    """Its path in the library's folder."""
    revision: int | None
    problem: str
    is_lost: bool = False
    """Whether it cannot be rebuilt for now, so that its work must be left out."""


def record(connection: Connection, damage: Damage) -> None:
    is_orphan = not connection.scalar(select(revisions.c.id).where(revisions.c.id == damage.revision))
    if damage.revision and is_orphan:
        return
    known = connection.execute(select(faults).where(faults.c.file == damage.file)).first()
    if not known:
        connection.execute(insert(faults).values(**damage._asdict(), due=0))
    elif damage.is_lost and not known.is_lost:
        connection.execute(update(faults).where(faults.c.file == damage.file).values(is_lost=True))
    else:
        return
    _announce(connection, [damage.revision])


def clear(connection: Connection, sound: Collection[str]) -> None:
    cleared = connection.scalars(delete(faults).where(faults.c.file.in_(sound)).returning(faults.c.revision))
    _announce(connection, cleared.all())


def read(connection: Connection, revision: int | None = None) -> list[Damage]:
    query = select(*(faults.c[name] for name in Damage._fields)).order_by(faults.c.file)
    chosen = query if revision is None else query.where(faults.c.revision == revision)
    return list(map(Damage._make, connection.execute(chosen)))


def files(connection: Connection) -> set[str]:
    return set(connection.scalars(select(faults.c.file)))


def lost_revisions(connection: Connection) -> set[int]:
    return set(connection.scalars(select(faults.c.revision).where(faults.c.is_lost)))


def without_tokens(connection: Connection) -> set[int]:
    """The revisions that nothing can be compared with, since their tokens cannot be rebuilt."""
    query = select(faults.c.revision).where(faults.c.is_lost, faults.c.file.endswith(TOKENS))
    return set(connection.scalars(query))


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(faults)).scalar_one()


def due(connection: Connection) -> list[str]:
    return list(connection.scalars(select(faults.c.file).where(faults.c.due <= clock.now(connection))))


def put_off(connection: Connection, damaged: Collection[str], seconds: float) -> None:
    """Nobody else tries to repair these files for so long."""
    rows = update(faults).where(locks.unlocked(faults.c.file, faults.c.file.in_(damaged)))
    connection.execute(rows.values(due=clock.now(connection) + seconds))


def make_due(connection: Connection) -> None:
    connection.execute(
        update(faults).where(locks.unlocked(faults.c.file, faults.c.file != INDEX)).values(due=0)
    )


def _announce(connection: Connection, changed: Collection[int | None]) -> None:
    """Readers' snapshots hold the faults, and are made again only when the feed moves on."""
    labels = select(revisions.c.id, works.c.access).join(works).where(revisions.c.id.in_(changed))
    for revision, access in connection.execute(labels).all():
        changes.announce(connection, ChangeKind.UPDATED, [revision], access)
