"""Keeping the indexes in step with the store: noticing what they lack, and adding it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from tendrel import records
from tendrel.context import Context
from tendrel.errors import DamagedError, IndexBehindError
from tendrel.language import Language
from tendrel.options import Pass
from tendrel.records import Method
from tendrel.runtime.progress import Progress
from tendrel.store import ledger, revisions
from tendrel.store.properties import note_new_tokens, read_method
from tendrel.text.tokens import Tokens
from tendrel.upkeep.old_tokens import replace_old_tokens
from tendrel.upkeep.recovery import recovering
from tendrel.upkeep.sweeping import sweep

PROBE_TOKENS = 1000
"""Nearly every text has a passage within so many tokens, which spares embedding the rest."""


def require_vectors(
    context: Context, method: Method, languages: Iterable[Language], among: Collection[int]
) -> None:
    """An index that has lost works would otherwise just find less."""
    for language in filter(method.knows, languages):
        with context.database.autocommit() as connection:
            expected = ledger.with_vectors(connection, language).intersection(among)
        if next(lacking_vectors(context, method, method.collection(language), expected), None):
            raise IndexBehindError(
                "The vector index lacks some of the library's works. Run `tendrel verify --repair`."
            )


def lacking_vectors(
    context: Context, method: Method, collection: records.Collection, expected: set[int]
) -> Iterator[int]:
    """A text with no passage that the model knows is rightly absent."""
    name, language, model = collection
    for revision in sorted(expected.difference(context.services.vectors.held(name)) if expected else ()):
        tokens = context.files.tokens(revision)
        first = int((tokens.languages == language.number).argmax())
        for part in (tokens[first : first + PROBE_TOKENS], tokens):
            if len(context.services.embedder.passages([part], language, model, method.profile)[0]):
                yield revision
                break


def embed(context: Context, method: Method, texts: dict[int, Tokens]) -> dict[int, set[Language]]:
    """Add texts to the collections in use, and to those that are to follow them.

    Return for each text the languages in which it has passages.
    """
    languages = defaultdict(set)
    for name, language, model in sorted(method.collections()):
        held = set(context.services.vectors.held(name))
        for revision in held.intersection(texts):
            languages[revision].add(language)
        if ours := {r: it for r, it in texts.items() if r not in held and language in it.languages_used()}:
            found = context.services.embedder.passages(list(ours.values()), language, model, method.profile)
            passages = dict(zip(ours, found, strict=True))
            context.services.vectors.add(name, passages)
            for revision in (revision for revision in ours if len(passages[revision])):
                languages[revision].add(language)
    return languages


def reindex(context: Context, progress: Progress, *, fresh: bool = False) -> int:
    """Drop the indexes' damaged parts, or all of them. Add what they lack, and return how many texts they
    hold.

    A work whose tokens cannot be rebuilt is recorded as damaged, and left out.
    """
    context.database.check_writable()
    replace_old_tokens(context, progress)
    if fresh:
        context.services.seeds.clear()
        context.services.vectors.clear(None)
    else:
        context.services.seeds.verify(True)
        context.services.vectors.verify(True)
    with context.database.reading() as connection:
        sizes = revisions.tokenized(connection)
    done = 0
    for batch in _batches(sizes, context.batch_tokens):
        progress("indexing", done, sum(sizes.values()))
        add_to_indexes(context, batch)
        done += sum(map(sizes.__getitem__, batch))
    held = context.services.seeds.held()
    with context.database.reading() as connection:
        strays = sorted(revisions.swept(connection, held))
    if strays:  # which a worker added too late, and did not live to delete
        context.services.seeds.remove(strays)
        context.services.vectors.remove(strays)
    with context.database.writing() as connection:
        note_new_tokens(connection)
    return len(sizes.keys() & held)


def add_to_indexes(context: Context, batch: Collection[int]) -> None:
    texts = {}
    for revision in batch:
        try:
            texts[revision] = recovering(context, partial(context.files.tokens, revision))
        except DamagedError:
            continue
    with context.database.reading() as connection:
        with_vectors = texts.keys() & ledger.revisions_with_pass(connection, Pass.VECTORS, begun=True)
        method = read_method(connection, terms=False)
    recovering(context, lambda: embed(context, method, {it: texts[it] for it in sorted(with_vectors)}))
    held = set(context.services.seeds.held())
    context.services.seeds.add({revision: it for revision, it in texts.items() if revision not in held})
    sweep(context, batch)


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
