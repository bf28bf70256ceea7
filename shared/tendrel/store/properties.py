"""What holds for a whole library: its method, and the name that ties its tables to its folder."""

import uuid

from sqlalchemy import Connection, delete, insert, select

from tendrel.records import Method
from tendrel.store.schema import properties

IDENTITY = "identity"


def read_method(connection: Connection, *, terms: bool = True) -> Method:
    """Without `terms`, a long term list is spared the reading."""
    names = Method.model_fields.keys() - (set() if terms else {"terms"})
    rows = connection.execute(select(properties).where(properties.c.name.in_(names)))
    return Method.model_validate({row.name: row.value for row in rows})


def change_method(connection: Connection, **changes: object) -> None:
    values = Method.model_validate(changes).model_dump(mode="json", exclude_unset=True)
    connection.execute(delete(properties).where(properties.c.name.in_(values)))
    connection.execute(insert(properties), [{"name": name, "value": value} for name, value in values.items()])


def read_identity(connection: Connection) -> str | None:
    identity: str | None = connection.scalar(select(properties.c.value).where(properties.c.name == IDENTITY))
    return identity


def new_identity(connection: Connection) -> str:
    identity = uuid.uuid4().hex
    connection.execute(insert(properties).values(name=IDENTITY, value=identity))
    return identity
