"""What each stage does for a task. All of it can be repeated after an interruption."""

import math
from collections.abc import Callable, Collection

from sqlalchemy import Connection

from tendrel.access import PUBLIC
from tendrel.compare import find_literal, find_semantic
from tendrel.context import Context
from tendrel.ingest.reprocess import method_with_models, switch_when_ready
from tendrel.layers.carrying import Carrier
from tendrel.layers.spans import LayerSpans, pieces, united
from tendrel.matches import Alignments
from tendrel.models import ENCODER
from tendrel.options import ChangeKind, Kind, Layer, Pass, Stage
from tendrel.records import Method
from tendrel.store import alignments, catalogue, changes, jobs, ledger, spans, tasks
from tendrel.store.blocks import blocks_on_disk, read_parallels, write_block
from tendrel.store.ledger import Result
from tendrel.store.properties import read_method
from tendrel.store.tasks import Lease


def tokenize(context: Context, leases: list[Lease]) -> None:
    [lease] = leases
    with context.database.glancing() as connection:
        terms = read_method(connection).terms
    [tokens] = context.services.tokenizer.tokenize([context.files.text(lease.revision).cut()], terms)
    context.files.write_tokens(lease.revision, tokens)
    with context.database.writing() as connection:
        tasks.finish(connection, lease, Result())
        catalogue.measure(connection, lease.revision, tokens, math.ceil(len(tokens) / context.chunk_tokens))
        jobs.advance(connection, lease.job)


def index_seeds(context: Context, leases: list[Lease]) -> None:
    context.services.seeds.add({lease.revision: context.files.tokens(lease.revision) for lease in leases})
    with context.database.writing() as connection:
        for lease in tasks.still_held(connection, leases):
            jobs.advance(connection, lease.job)


def compare_literally(context: Context, leases: list[Lease]) -> None:
    """Chunks share out the other works, so that every pair is compared whole, whichever came first."""
    [lease] = leases
    with context.database.glancing() as connection:
        rivals = ledger.rivals(connection, lease.work, lease.revision, Pass.LITERAL)
    found = Alignments.empty()
    if among := [rival for rival in rivals if rival % lease.chunks == lease.chunk]:
        found = find_literal(context.services, context.files.tokens(lease.revision), lease.revision, among)
    _store(context, lease, found, None)


def index_vectors(context: Context, leases: list[Lease]) -> None:
    method = method_with_models(context)
    embed(context, method, [lease.revision for lease in leases])
    newest = " ".join((method.next_models or method.models).values())
    carrier = Carrier(context, leases)
    with context.database.writing() as connection:
        for lease in tasks.still_held(connection, leases):
            _publish(connection, carrier, lease, [], newest)
        switch_when_ready(connection)


def embed(context: Context, method: Method, revisions: Collection[int]) -> None:
    """Add the revisions to the collections in use, and to those that are to follow them."""
    texts = {revision: context.files.tokens(revision) for revision in revisions}
    for name, language, model in sorted(method.collections()):
        if ours := {r: tokens for r, tokens in texts.items() if language in tokens.languages_used()}:
            passages = context.services.embedder.passages(
                list(ours.values()), language, model, method.profile
            )
            context.services.vectors.add(name, dict(zip(ours, passages, strict=True)))


def compare_by_meaning(context: Context, leases: list[Lease]) -> None:
    """Chunks share out the book itself, since the cost lies in asking about each of its passages."""
    [lease] = leases
    with context.database.reading() as connection:
        method = read_method(connection, terms=False)
        among = ledger.rivals(connection, lease.work, lease.revision, Pass.SEMANTIC)
        listed, asked = ledger.listings(connection, lease.revision), set(among)
    listings = [it for it in listed if it.kind is Kind.LITERAL and {it.owner, it.partner} <= asked]
    context.services.seeds.require(among)  # a lost index would otherwise just find nothing
    tokens = context.files.tokens(lease.revision)
    literal = read_parallels(context.files, lease.revision, listings)
    chunk = range(*(len(tokens) * edge // lease.chunks for edge in (lease.chunk, lease.chunk + 1)))
    found = find_semantic(context.services, method, tokens, lease.revision, among, literal, chunk)
    _store(context, lease, found, method.semantic_models(tokens.language))


def align_sentences(context: Context, leases: list[Lease]) -> None:
    [lease] = leases
    with context.database.glancing() as connection:
        if (partner := jobs.partner_of(connection, lease.job)) is None:
            raise tasks.LeaseLostError(lease.job)
    encoder = method_with_models(context).models[ENCODER]
    beads = context.services.cross_aligner.align(lease.revision, partner, encoder)
    with context.database.writing() as connection:
        tasks.finish(connection, lease, Result())
        alignments.write(connection, lease.revision, partner, encoder, beads)
        for revision, other in ((lease.revision, partner), (partner, lease.revision)):
            changes.announce(
                connection, ChangeKind.ALIGNED, [revision], catalogue.access_at(connection, other)
            )
        jobs.advance(connection, lease.job)


def tag_layers(context: Context, leases: list[Lease]) -> None:
    """Each chunk is a piece of the book. The last to finish stores the spans of all."""
    [lease] = leases
    with context.database.glancing() as connection:
        may_leave = catalogue.access_of(connection, lease.work) == PUBLIC
    text = context.files.text(lease.revision)
    piece = pieces(len(text.points))[lease.chunk]
    tagging = context.services.tagger.tag(
        [text.cut(piece.start, piece.end)], [piece.start], list(Layer), may_leave
    )
    result, carrier = Result(spans=piece.keep(tagging.spans[0]).rows()), Carrier(context, leases)
    with context.database.writing() as connection:
        if results := tasks.finish(connection, lease, result):
            found = united(LayerSpans.of_rows(result.spans) for result in results)
            spans.write_predicted(connection, lease.revision, found, tagging.models)
            _publish(connection, carrier, lease, [], " ".join(dict.fromkeys(tagging.models.values())))


STAGES: dict[Stage, Callable[[Context, list[Lease]], None]] = {
    Stage.TOKENS: tokenize,
    Stage.SEEDS: index_seeds,
    Stage.LITERAL: compare_literally,
    Stage.VECTORS: index_vectors,
    Stage.SEMANTIC: compare_by_meaning,
    Stage.ALIGNMENT: align_sentences,
    Stage.LAYERS: tag_layers,
}
"""Those of `tasks.INDEXING` take a whole batch, and the others one task."""


def _store(context: Context, lease: Lease, found: Alignments, model: str | None) -> None:
    kind = Kind(lease.stage)
    result = write_block(context.files, lease.revision, kind, found)
    on_disk, carrier = blocks_on_disk(context.files, lease.revision, kind), Carrier(context, [lease])
    with context.database.writing() as connection:
        if not (results := tasks.finish(connection, lease, result)):
            return
        _publish(connection, carrier, lease, results, model)
    listed = {result.block for result in results}
    for path in on_disk:  # of an earlier run of the pass, or of an attempt that was cut off
        if path.name not in listed:
            path.unlink(missing_ok=True)


def _publish(
    connection: Connection, carrier: Carrier, lease: Lease, results: list[Result], model: str | None
) -> None:
    """List a pass's parallels and show the book in one transaction, so that it is never half there."""
    touched = ledger.complete(connection, lease.revision, Pass(lease.stage), results, model)
    if (former := catalogue.served_revision(connection, lease.work)) != lease.revision:
        touched |= ledger.neighbours(connection, lease.revision) | ledger.neighbours(connection, former)
        catalogue.serve(connection, lease.work, lease.revision)
        carrier.carry(connection, lease.work, former, lease.revision)
        jobs.cancel_withdrawn(connection)
    access = catalogue.access_of(connection, lease.work)
    assert access, "the lease is held, so the work exists"
    changes.announce(connection, ChangeKind.UPDATED, [lease.revision], access)
    changes.announce(connection, ChangeKind.PARALLELS, touched - {lease.revision}, access)
    jobs.advance(connection, lease.job)
