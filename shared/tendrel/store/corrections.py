"""People's corrections of a work's layers. They belong to the work, and outlive its revisions."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.records import Correction
from tendrel.requests import Edit
from tendrel.store.schema import corrections


def read(connection: Connection, work: str) -> list[Correction]:
    rows = connection.execute(
        select(corrections).where(corrections.c.work == work).order_by(corrections.c.id)
    )
    return [Correction(**row, revision=row["number"]) for row in rows.mappings()]


def add(connection: Connection, work: str, edit: Edit, text: str, by: str | None) -> Correction:
    values = edit.model_dump(mode="json", exclude={"revision"}) | {"work": work, "text": text, "by": by}
    values |= {"number": edit.revision, "placed": True, "created_at": time.time()}
    number = connection.execute(insert(corrections).values(values).returning(corrections.c.id)).scalar_one()
    return Correction(**values, id=number, revision=edit.revision)


def change(connection: Connection, identifier: int, **values: object) -> None:
    connection.execute(update(corrections).where(corrections.c.id == identifier).values(values))


def remove(connection: Connection, work: str, identifier: int) -> bool:
    chosen = corrections.c.work == work, corrections.c.id == identifier
    return 0 < identifier < 2**31 and bool(connection.execute(delete(corrections).where(*chosen)).rowcount)


def corrected(connection: Connection, works: Collection[str]) -> list[str]:
    query = select(corrections.c.work).where(corrections.c.work.in_(works), corrections.c.placed)
    return list(connection.scalars(query.distinct()))
