"""Reading a stored work's layers."""

from collections.abc import Sequence
from functools import cache, partial

from tendrel.context import Context
from tendrel.errors import BadInputError, DamagedError
from tendrel.layers.inferred import Inferred, infer
from tendrel.layers.lemmas import Explained
from tendrel.layers.review import ReviewedSpan, reviewed_spans
from tendrel.layers.sources import BORROWED, Sources
from tendrel.options import Layer, LayerSort, Origin
from tendrel.queries.cursors import LazyList
from tendrel.records import LayerSpan, Source
from tendrel.requests import LayerFilter
from tendrel.store import spans
from tendrel.store.files import ServedRevision
from tendrel.upkeep.recovery import recovering


def list_layers(context: Context, work: str, where: LayerFilter) -> Sequence[LayerSpan]:
    """Texts are cut, and sources sought, only for the spans that are read."""
    served = context.visible_works()[work]
    inferred = infer(context, served)
    origins = set(where.origin) or set(Origin) - {Origin.REJECTED}
    chosen = [
        it
        for it in _standing(context, served, where, inferred)
        if it.origin in origins and where.min_confidence <= _confidence(it) <= where.max_confidence
    ]
    if where.sort is LayerSort.CONFIDENCE:
        chosen.sort(key=_confidence)
    context.files.text(served.revision)  # held from now on, so that no removal stops the reading
    sources = cache(lambda: Sources(context, served))

    def find_sources(it: ReviewedSpan) -> list[Source]:
        if it.layer == Layer.TSAWA and (explained := inferred.explained.get(it.start)):
            return [_explained_source(context, explained)]
        try:
            return sources().of(it.start, it.end)[: where.sources]
        except DamagedError:
            sources.cache_clear()  # so that the next try leaves out a work that has gone
            raise

    def span(row: int) -> LayerSpan:
        it = chosen[row]
        is_linked = where.sources and it.layer in BORROWED
        return LayerSpan(
            **context.files.span_fields(served, it.start, it.end) | it._asdict(),
            sources=recovering(context, partial(find_sources, it)) if is_linked else None,
        )

    return LazyList(len(chosen), span)


def _standing(
    context: Context, work: ServedRevision, where: LayerFilter, inferred: Inferred
) -> list[ReviewedSpan]:
    with context.database.reading() as connection:
        found = reviewed_spans(connection, work, where.start, where.end, inferred)
        known = {*map(str, Layer), *spans.imported_layers(connection, work.revision)}
    for layer in set(where.layer) - known:
        raise BadInputError(f"{work.work} has no layer {layer!r}. Choose from {', '.join(sorted(known))}.")
    return [it for it in found if not where.layer or it.layer in where.layer]


def _explained_source(context: Context, it: Explained) -> Source:
    """A lemma gives only the ends of its passage, which no parallel would show."""
    target = context.files.span(it.root, it.root_start, it.root_end)
    return Source(
        target=target,
        title=it.root.title,
        date=it.root.date,
        share=1,
        named=False,
        secondhand=False,
        differences=[],
        reasons=["lemma"],
    )


def _confidence(span: ReviewedSpan) -> float:
    return 1 if span.confidence is None else span.confidence
