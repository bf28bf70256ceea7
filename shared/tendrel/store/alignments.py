"""Sentence alignments of a Chinese revision with a Tibetan one. Each goes when either revision does."""

from typing import NamedTuple

import pyarrow as pa
from sqlalchemy import ColumnElement, Connection, delete, insert, select

from tendrel.contracts.bilingual import Beads
from tendrel.store.schema import alignments


class StoredAlignment(NamedTuple):
    model: str
    beads: Beads


def write(connection: Connection, chinese: int, tibetan: int, model: str, beads: Beads) -> None:
    table, sink = pa.table(beads.arrays()), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    connection.execute(delete(alignments).where(_between(chinese, tibetan)))
    row = {"chinese": chinese, "tibetan": tibetan, "model": model, "beads": sink.getvalue().to_pybytes()}
    connection.execute(insert(alignments).values(row))


def read(connection: Connection, chinese: int, tibetan: int) -> StoredAlignment | None:
    if not (row := connection.execute(select(alignments).where(_between(chinese, tibetan))).first()):
        return None
    table = pa.ipc.open_stream(row.beads).read_all()
    return StoredAlignment(row.model, Beads(**{name: table[name].to_numpy() for name in table.column_names}))


def pairs_with(connection: Connection, revision: int) -> list[tuple[int, int]]:
    query = select(alignments.c.chinese, alignments.c.tibetan)
    rows = connection.execute(
        query.where((alignments.c.chinese == revision) | (alignments.c.tibetan == revision))
    )
    return [(chinese, tibetan) for chinese, tibetan in rows]


def _between(chinese: int, tibetan: int) -> ColumnElement[bool]:
    return (alignments.c.chinese == chinese) & (alignments.c.tibetan == tibetan)
