"""What holds for a whole library: its method, and the name that ties its tables to its folder."""

import uuid

from sqlalchemy import Connection, delete, insert, select

from tendrel.records import Method
from tendrel.store.schema import properties

IDENTITY = "identity"
FILES_FORMAT = "files_format"
"""It is there only while the files are of an older format than the tables."""


def read_method(connection: Connection, *, terms: bool = True) -> Method:
    """The library's method. Without `terms`, the list of terms is not read, since it may be long."""
    names = Method.model_fields.keys() - (set() if terms else {"terms"})
    rows = connection.execute(select(properties).where(properties.c.name.in_(names)))
    return Method.model_validate({row.name: row.value for row in rows})


def change_method(connection: Connection, **changes: object) -> None:
    values = Method.model_validate(changes).model_dump(mode="json", exclude_unset=True)
    connection.execute(delete(properties).where(properties.c.name.in_(values)))
    connection.execute(insert(properties), [{"name": name, "value": value} for name, value in values.items()])


def has_aliases(connection: Connection) -> bool:
    return connection.scalar(select(properties.c.value).where(properties.c.name == "aliases")) is not False


def has_old_files(connection: Connection) -> bool:
    return connection.scalar(select(properties.c.name).where(properties.c.name == FILES_FORMAT)) is not None


def note_upgraded_files(connection: Connection) -> None:
    connection.execute(delete(properties).where(properties.c.name == FILES_FORMAT))


def read_identity(connection: Connection) -> str | None:
    identity: str | None = connection.scalar(select(properties.c.value).where(properties.c.name == IDENTITY))
    return identity


def new_identity(connection: Connection) -> str:
    identity = uuid.uuid4().hex
    connection.execute(insert(properties).values(name=IDENTITY, value=identity))
    return identity
