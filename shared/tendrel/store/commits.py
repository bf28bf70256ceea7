"""Rows whose ids must be committed in order: the change feed, the endings of jobs, and the turns of passes.

Whoever has seen one of these ids relies on having seen every lower one. So such rows are written last, under
one lock that the commit releases. PostgreSQL is sent the lock, the statements and the commit in a single
message, and runs them without waiting for the sender. A process that is paused can thus never hold that lock.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.sql.dml import UpdateBase

ORDER_LOCK = 0x6F72646572
IDS_AT_ONCE = 5000
"""The most ids in one statement, which is well under what either database allows."""
_DEFERRED = "deferred"

Writer = Callable[..., list[UpdateBase]]


def defer(connection: Connection, writer: Writer, items: Iterable[Hashable], *arguments: Hashable) -> None:
    """At the commit, run the statements that `writer(items, *arguments)` returns.

    Calls that differ only in their items are joined, so a batch of books holds the lock for few statements.
    These see all that was committed before them. They must not wait for a row that another writer has locked.
    """
    connection.info[_DEFERRED].setdefault((writer, arguments), {}).update(dict.fromkeys(items))


@contextmanager
def committing(connection: Connection) -> Iterator[None]:
    """Gather what a transaction defers, and write that at its end, unless it has been rolled back."""
    deferred: dict[tuple[Writer, tuple[Hashable, ...]], dict[Hashable, None]] = {}
    connection.info[_DEFERRED] = deferred
    yield
    statements = [
        statement
        for (writer, arguments), items in deferred.items()
        for first in range(0, len(items), IDS_AT_ONCE)
        for statement in writer(list(items)[first : first + IDS_AT_ONCE], *arguments)
    ]
    if not (statements and connection.in_transaction()):
        return
    if connection.dialect.name == "sqlite":
        for statement in statements:
            connection.execute(statement)
    else:
        script = [f"SELECT pg_advisory_xact_lock({ORDER_LOCK})", *_as_sql(connection, statements), "COMMIT"]
        connection.exec_driver_sql("; ".join(script), execution_options={"no_parameters": True})


def _as_sql(connection: Connection, statements: list[UpdateBase]) -> Iterator[str]:
    """A message with several statements can have no parameters, so psycopg quotes the values into each."""
    from psycopg import ClientCursor

    driver: Any = connection.connection.driver_connection
    with ClientCursor(driver) as cursor:
        for statement in statements:
            compiled = statement.compile(connection, compile_kwargs={"render_postcompile": True})
            yield cursor.mogrify(compiled.string, compiled.params)
