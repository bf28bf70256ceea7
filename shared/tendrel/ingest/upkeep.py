"""Keeping the indexes and the files in step with the store."""

from collections.abc import Iterator, Sequence
from functools import partial

from tendrel.context import Context
from tendrel.ingest.stages import embed
from tendrel.options import Pass
from tendrel.progress import Progress
from tendrel.store import catalogue, ledger
from tendrel.store.files import retrying
from tendrel.store.properties import change_method, read_method
from tendrel.store.schema import RevisionState


def needs_sweep(context: Context) -> bool:
    with context.database.reading() as connection:
        retired = catalogue.revisions_in(connection, RevisionState.RETIRED)
        return bool(retired or read_method(connection, terms=False).dropped_collections)


def sweep(context: Context, touched: Sequence[int] = ()) -> None:
    """Delete what retired revisions and models left, and what `touched` ones got after their removal."""
    with context.database.reading() as connection:
        gone = set(catalogue.revisions_in(connection, RevisionState.RETIRED))
        gone |= catalogue.forgotten(connection, touched)
        method = read_method(connection, terms=False)
    if gone:
        context.services.seeds.remove(sorted(gone))
        context.services.vectors.remove(sorted(gone))
        for revision in gone:
            context.files.delete(revision)
        with context.database.writing() as connection:
            catalogue.forget(connection, sorted(gone))
    for collection in method.dropped_collections:
        context.services.vectors.clear(collection)
        with context.database.writing() as connection:
            left = read_method(connection, terms=False).dropped_collections
            change_method(connection, dropped_collections=[other for other in left if other != collection])


def reindex(context: Context, progress: Progress, *, fresh: bool) -> int:
    """Add to the indexes whatever they lack, and return how many revisions they hold.

    A revision's seeds come last, so while anything is missing the seed index holds searches and jobs back.
    """
    if fresh:
        context.services.seeds.clear()
        context.services.vectors.clear(None)
    with context.database.reading() as connection:
        sizes = catalogue.tokenized(connection)
    done = 0
    for batch in _batches(sizes, context.batch_tokens):
        progress("indexing", done, len(sizes))
        retrying(partial(_index, context, batch))
        sweep(context, batch)
        done += len(batch)
    return done


def _index(context: Context, batch: list[int]) -> None:
    with context.database.reading() as connection:
        live = catalogue.tokenized(connection).keys() & batch
        with_vectors = live.intersection(ledger.having(connection, Pass.VECTORS, begun=True))
        method = read_method(connection, terms=False)
    embed(context, method, sorted(with_vectors))
    context.services.seeds.add({revision: context.files.tokens(revision) for revision in live})


def _batches(sizes: dict[int, int], room: int) -> Iterator[list[int]]:
    batch: list[int] = []
    filled = 0
    for revision, size in sizes.items():
        if batch and filled + size > room:
            yield batch
            batch, filled = [], 0
        batch.append(revision)
        filled += size
    if batch:
        yield batch
