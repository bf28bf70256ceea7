"""The spans of a revision's layers, as the tagger predicted them and as they came with the book."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from tendrel.store.schema import spans
from tendrel.text.layer_spans import LayerSpans

_IMPORTED = spans.c.model.is_(None)


class SpanRow(NamedTuple):
    layer: str
    start: int
    end: int
    confidence: float | None = None
    model: str | None = None


_COLUMNS = [spans.c[name] for name in SpanRow._fields]


def write_predicted(
    connection: Connection, revision: int, found: LayerSpans, models: Mapping[str, str]
) -> None:
    connection.execute(delete(spans).where(spans.c.revision == revision, ~_IMPORTED))
    _insert(connection, revision, (SpanRow(*row, models[row[0]]) for row in found.rows()))


def write_imported(
    connection: Connection, revision: int, layers: Mapping[str, list[tuple[int, int]]]
) -> bool:
    """Store the spans that came with a book, and say whether that changed anything."""
    given = sorted(SpanRow(layer, *span) for layer, marked in layers.items() for span in marked)
    ours = spans.c.revision == revision, _IMPORTED
    if given == sorted(map(SpanRow._make, connection.execute(select(*_COLUMNS).where(*ours)))):
        return False
    connection.execute(delete(spans).where(*ours))
    _insert(connection, revision, given)
    return True


def read(
    connection: Connection,
    revision: int,
    start: int | None = None,
    end: int | None = None,
    layer: str | None = None,
) -> list[SpanRow]:
    """The spans that overlap a range. A layer that came with the book hides the tagger's."""
    shown = _IMPORTED | spans.c.layer.not_in(imported_layers(connection, revision))
    query = select(*_COLUMNS).where(spans.c.revision == revision, shown)
    if layer:
        query = query.where(spans.c.layer == str(layer))
    if start is not None:
        query = query.where(spans.c.end > start)
    if end is not None:
        query = query.where(spans.c.start < end)
    return list(map(SpanRow._make, connection.execute(query)))


def fingerprint(connection: Connection, revision: int) -> tuple[object, ...]:
    """A value that changes when the revision's spans do."""
    sums = (func.sum(column) for column in (spans.c.start, spans.c.end, func.length(spans.c.layer)))
    query = select(func.count(), func.count(spans.c.model), func.max(spans.c.model), *sums)
    return tuple(connection.execute(query.where(spans.c.revision == revision)).one())


def read_imported(connection: Connection, revision: int) -> dict[str, list[tuple[int, int]]]:
    layers = defaultdict(list)
    for row in connection.execute(select(spans).where(spans.c.revision == revision, _IMPORTED)):
        layers[row.layer].append((row.start, row.end))
    return dict(layers)


def imported_layers(connection: Connection, revision: int) -> list[str]:
    return list(
        connection.scalars(select(spans.c.layer).where(spans.c.revision == revision, _IMPORTED).distinct())
    )


def _insert(connection: Connection, revision: int, rows: Iterable[SpanRow]) -> None:
    if values := [row._asdict() | {"revision": revision, "layer": str(row.layer)} for row in rows]:
        connection.execute(insert(spans), values)
