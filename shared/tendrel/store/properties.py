"""What holds for a whole library: its method, and the name that ties its tables to its folder or bucket."""

import uuid

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.records import Method
from tendrel.store.schema import properties

IDENTITY = "identity"
UNTIED = "untied"
FILES_FORMAT = "files_format"
"""It is there only while the files are of an older format than the tables."""
RETOKENIZED = "retokenized"
"""It is there only while tokens or indexes are of format 0001, and has the last revision with new tokens."""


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


def retokenized_up_to(connection: Connection) -> int | None:
    """The last revision whose old tokens have been replaced, or None if nothing of the kind is left to do."""
    last = connection.scalar(select(properties.c.value).where(properties.c.name == RETOKENIZED))
    return None if last is None else int(last)


def has_old_tokens(connection: Connection) -> bool:
    return retokenized_up_to(connection) is not None


def note_retokenized(connection: Connection, revision: int) -> None:
    connection.execute(update(properties).where(properties.c.name == RETOKENIZED).values(value=revision))


def note_new_tokens(connection: Connection) -> None:
    connection.execute(delete(properties).where(properties.c.name == RETOKENIZED))


def read_identity(connection: Connection, *, create: bool) -> tuple[str | None, bool]:
    """The name of a library in PostgreSQL, and whether a folder or bucket has been given that name."""
    query = select(properties.c.name, properties.c.value).where(properties.c.name.in_((IDENTITY, UNTIED)))
    if create and not connection.execute(query).first():
        from sqlalchemy.dialects import postgresql  # which an embedded library need not load

        first = postgresql.insert(properties).values(name=IDENTITY, value=uuid.uuid4().hex)
        if connection.scalar(first.on_conflict_do_nothing().returning(properties.c.name)):
            connection.execute(insert(properties).values(name=UNTIED, value=True))
    found = {row.name: row.value for row in connection.execute(query)}
    return found.get(IDENTITY), UNTIED not in found


def note_tied(connection: Connection) -> None:
    connection.execute(delete(properties).where(properties.c.name == UNTIED))
