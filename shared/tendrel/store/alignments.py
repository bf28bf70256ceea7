"""Sentence alignments of two revisions, in the order of their languages.

Each goes when either revision does. Its edges are stored as offsets, which outlast any change of the tokens.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from sqlalchemy import ColumnElement, Connection, delete, insert, select

from tendrel.contracts.bilingual import Beads
from tendrel.runtime.arrays import Array
from tendrel.store.schema import alignments
from tendrel.text.tokens import Tokens

_BY_OFFSET = {b"edges": b"offsets"}
_PAST_THE_END = np.iinfo(np.int32).max


class StoredAlignment(NamedTuple):
    model: str
    beads: Beads
    is_by_offset: bool
    """Whether an edge is the offset of the token after it. In format 0001 it is that token's number."""

    def in_tokens(self, tokens: Sequence[Tokens]) -> Beads:
        """The beads, counted in the tokens of the two revisions."""
        if not self.is_by_offset:
            return self.beads
        beads = _moved(self.beads, tokens, lambda text, offsets: np.searchsorted(text.starts, offsets))
        return beads[(beads.first_start < beads.first_end) | (beads.second_start < beads.second_end)]


def write(
    connection: Connection, first: int, second: int, model: str, beads: Beads, tokens: Sequence[Tokens]
) -> None:
    """The `beads` count the `tokens` of the two revisions."""
    beads = _moved(beads, tokens, lambda text, edges: np.append(text.starts, _PAST_THE_END)[edges])
    table, sink = beads.to_table().replace_schema_metadata(_BY_OFFSET), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    delete_pair(connection, first, second)
    row = {"first": first, "second": second, "model": model, "beads": sink.getvalue().to_pybytes()}
    connection.execute(insert(alignments).values(row))


def read(connection: Connection, first: int, second: int) -> StoredAlignment | None:
    if not (row := connection.execute(select(alignments).where(_between(first, second))).first()):
        return None
    table = pa.ipc.open_stream(row.beads).read_all()
    return StoredAlignment(row.model, Beads.from_table(table), table.schema.metadata == _BY_OFFSET)


def delete_pair(connection: Connection, first: int, second: int) -> None:
    connection.execute(delete(alignments).where(_between(first, second)))


def pairs(connection: Connection, *where: ColumnElement[bool]) -> list[tuple[int, int]]:
    rows = connection.execute(select(alignments.c.first, alignments.c.second).where(*where))
    return [(first, second) for first, second in rows]


def pairs_with(connection: Connection, revision: int) -> list[tuple[int, int]]:
    return pairs(connection, (alignments.c.first == revision) | (alignments.c.second == revision))


def _moved(beads: Beads, tokens: Sequence[Tokens], move: Callable[[Tokens, Array], Array]) -> Beads:
    edges = {
        name: move(text, getattr(beads, name)).astype(np.int32)
        for side, text in zip(("first", "second"), tokens, strict=True)
        for name in (f"{side}_start", f"{side}_end")
    }
    return replace(beads, **edges)


def _between(first: int, second: int) -> ColumnElement[bool]:
    return (alignments.c.first == first) & (alignments.c.second == second)
