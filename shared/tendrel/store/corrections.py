"""People's corrections of a work's layers. They belong to the work, and outlive its revisions."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.records import Correction
from tendrel.requests import Edit
from tendrel.store.access import UNRESTRICTED, Clearance
from tendrel.store.schema import corrections, is_shown


def read(connection: Connection, work: str, clearance: Clearance = UNRESTRICTED) -> list[Correction]:
    """One that has lost its place quotes an earlier text, and is only for the readers of that text."""
    query = select(corrections).where(corrections.c.work == work, is_shown(corrections.c.access, clearance))
    rows = connection.execute(query.order_by(corrections.c.id)).mappings()
    return [Correction(**row, revision=row["number"]) for row in rows]


def add(connection: Connection, work: str, edit: Edit, text: str, by: str | None) -> Correction:
    values = edit.model_dump(mode="json", exclude={"revision", "seen"})
    values |= {"work": work, "text": text, "by": by}
    values |= {"number": edit.revision, "placed": True, "created_at": time.time()}
    number = connection.execute(insert(corrections).values(values).returning(corrections.c.id)).scalar_one()
    return Correction(**values, id=number, revision=edit.revision)


def change(connection: Connection, identifier: int, **values: object) -> None:
    connection.execute(update(corrections).where(corrections.c.id == identifier).values(values))


def remove(connection: Connection, identifier: int) -> None:
    connection.execute(delete(corrections).where(corrections.c.id == identifier))


def corrected(connection: Connection, works: Collection[str]) -> list[str]:
    query = select(corrections.c.work).where(corrections.c.work.in_(works))
    return list(connection.scalars(query.distinct()))
