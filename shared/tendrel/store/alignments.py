"""Sentence alignments of two revisions, in the order of their languages.

Each goes when either revision does.
"""

from typing import NamedTuple

import pyarrow as pa
from sqlalchemy import ColumnElement, Connection, delete, insert, select

from tendrel.contracts.bilingual import Beads
from tendrel.store.schema import alignments


class StoredAlignment(NamedTuple):
    model: str
    beads: Beads


def write(connection: Connection, first: int, second: int, model: str, beads: Beads) -> None:
    table, sink = beads.to_table(), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    connection.execute(delete(alignments).where(_between(first, second)))
    row = {"first": first, "second": second, "model": model, "beads": sink.getvalue().to_pybytes()}
    connection.execute(insert(alignments).values(row))


def read(connection: Connection, first: int, second: int) -> StoredAlignment | None:
    if not (row := connection.execute(select(alignments).where(_between(first, second))).first()):
        return None
    return StoredAlignment(row.model, Beads.from_table(pa.ipc.open_stream(row.beads).read_all()))


def pairs_with(connection: Connection, revision: int) -> list[tuple[int, int]]:
    query = select(alignments.c.first, alignments.c.second)
    rows = connection.execute(
        query.where((alignments.c.first == revision) | (alignments.c.second == revision))
    )
    return [(first, second) for first, second in rows]


def _between(first: int, second: int) -> ColumnElement[bool]:
    return (alignments.c.first == first) & (alignments.c.second == second)
