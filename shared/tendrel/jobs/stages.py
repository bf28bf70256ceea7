"""What each stage does for a task. All of it can be repeated after an interruption.

A worker that has lost its lease changes no row. Files and indexes cannot join a transaction, so the lease is
checked just before one is written. If it is lost after that, the tokens or entries are those that any other
worker would write, and the sweep deletes any that have come too late.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.contracts.matches import SpanMatches, SpanPairs
from tendrel.ingest.reprocess import method_with_models, writing_and_switching
from tendrel.layers.carrying import CorrectionMover
from tendrel.options import PUBLIC, ChangeKind, Kind, Layer, Pass, Stage
from tendrel.queries.compare import find_literal, find_semantic
from tendrel.runtime import checksums
from tendrel.runtime.model_copies import ENCODER
from tendrel.store import (
    alignments,
    catalogue,
    changes,
    faults,
    fixed_pairs,
    jobs,
    ledger,
    revisions,
    spans,
    tasks,
)
from tendrel.store.blocks import read_parallels, stored_blocks, write_block
from tendrel.store.files import file_name
from tendrel.store.ledger import TaskResult
from tendrel.store.properties import read_method
from tendrel.store.tasks import Lease
from tendrel.text.layer_spans import LayerSpans, pieces, united
from tendrel.upkeep.indexes import embed, require_vectors


def tokenize(context: Context, leases: list[Lease]) -> None:
    [lease] = leases
    with context.database.autocommit() as connection:
        terms = read_method(connection).terms
    text = context.files.text(lease.revision)
    [tokens] = context.services.tokenizer.tokenize([text.cut()], terms, text.language)
    _require_leases(context, leases)
    context.files.write_tokens(lease.revision, tokens)
    with context.database.writing_rows() as connection:
        tasks.finish(connection, lease, TaskResult())
        chunks = math.ceil(len(tokens) / context.chunk_tokens)
        revisions.measure(connection, lease.revision, len(tokens), text.language or tokens.language, chunks)
        jobs.advance(connection, lease.job)


def index_seeds(context: Context, leases: list[Lease]) -> None:
    context.services.seeds.add(
        {it.revision: context.files.tokens(it.revision) for it in _require_leases(context, leases)}
    )
    with context.database.writing_rows() as connection:
        for lease in tasks.lock(connection, leases):
            jobs.advance(connection, lease.job)


def compare_literally(context: Context, leases: list[Lease]) -> None:
    """Chunks share out the other works, so that every pair is compared whole, whichever came first."""
    [lease] = leases
    with context.database.reading() as connection:
        others = ledger.to_compare_with(connection, lease.work, lease.revision, Pass.LITERAL)
        ours = {other: label for other, label in others.items() if other % lease.chunks == lease.chunk}
        groups, skipped = _by_label(connection, ours)
        peers = _peers(connection, lease, groups)
    tokens = context.files.tokens(lease.revision)
    found = [find_literal(context.services, tokens, lease.revision, groups[it], peers[it]) for it in groups]
    _store(context, lease, SpanMatches.concatenate(found), skipped, None)


def index_vectors(context: Context, leases: list[Lease]) -> None:
    method = method_with_models(context)
    texts = {
        lease.revision: context.files.tokens(lease.revision) for lease in _require_leases(context, leases)
    }
    languages = embed(context, method, texts)
    newest = " ".join((method.next_models or method.models).values())
    mover = CorrectionMover(context, leases)
    with writing_and_switching(context, method.collections()) as connection:
        for lease in tasks.lock(connection, leases):
            revisions.note_languages(connection, lease.revision, sorted(languages[lease.revision]))
            _publish(connection, mover, lease, [], newest)


def compare_by_meaning(context: Context, leases: list[Lease]) -> None:
    """Chunks share out the book itself, since the cost lies in asking about each of its passages."""
    [lease] = leases
    with context.database.reading() as connection:
        method = read_method(connection, terms=False)
        others = ledger.to_compare_with(connection, lease.work, lease.revision, Pass.SEMANTIC)
        groups, skipped = _by_label(connection, others)
        peers = _peers(connection, lease, groups)
        listed, damaged = ledger.listings(connection, lease.revision), faults.files(connection)
    tokens, found = context.files.tokens(lease.revision), []
    chunk = range(*(len(tokens) * edge // lease.chunks for edge in (lease.chunk, lease.chunk + 1)))
    for label, among in groups.items():
        require_vectors(context, method, tokens.languages_used(), among)
        asked = {*among, lease.revision}
        listings = [it for it in listed if it.kind is Kind.LITERAL and {it.owner, it.partner} <= asked]
        literal: SpanPairs
        if any(it.file in damaged for it in listings):
            literal = find_literal(context.services, tokens, lease.revision, among)
        else:
            literal = read_parallels(context.files, lease.revision, listings).counted_in(
                tokens, context.files
            )
        found.append(
            find_semantic(
                context.services, method, tokens, lease.revision, among, literal, chunk, peers[label]
            )
        )
    _store(context, lease, SpanMatches.concatenate(found), skipped, method.semantic_models(tokens.language))


def align_sentences(context: Context, leases: list[Lease]) -> None:
    [lease] = leases
    with context.database.autocommit() as connection:
        if (partner := jobs.partner_of(connection, lease.job)) is None:
            raise tasks.LeaseLostError(lease.job)
    encoder = method_with_models(context).models[ENCODER]
    pair = lease.revision, partner
    tokens = [context.files.tokens(it) for it in pair]
    while True:  # again only if a person has fixed a pair meanwhile, and has been given this job for it
        with context.database.autocommit() as connection:
            works = lease.work, jobs.read_job(connection, lease.job).partner or ""
            fixes = fixed_pairs.read(connection, *works)
        fixed = fixed_pairs.placed(context.files, pair, fixes).beads
        beads = context.services.cross_aligner.align(*pair, encoder, fixed)
        with context.database.writing_rows() as connection:
            if tasks.lock(connection, leases) and fixed_pairs.read(connection, *works) != fixes:
                continue
            tasks.finish(connection, lease, TaskResult())
            alignments.write(connection, *pair, encoder, beads, tokens)
            for revision, other in (pair, pair[::-1]):
                changes.announce(
                    connection, ChangeKind.ALIGNED, [revision], catalogue.access_at(connection, other)
                )
            jobs.advance(connection, lease.job)
            return


def tag_layers(context: Context, leases: list[Lease]) -> None:
    """Each chunk is a piece of the book. The last to finish stores the spans of all."""
    [lease] = leases
    with context.database.autocommit() as connection:
        may_leave = catalogue.access_of(connection, lease.work) == PUBLIC
    text = context.files.text(lease.revision)
    piece = pieces(len(text.points))[lease.chunk]
    tagging = context.services.tagger.tag(
        [text.cut(piece.start, piece.end)], [piece.start], list(Layer), may_leave
    )
    result, mover = TaskResult(spans=piece.keep(tagging.spans[0]).rows()), CorrectionMover(context, leases)
    with context.database.writing_rows() as connection:
        if results := tasks.finish(connection, lease, result):
            found = united(LayerSpans.of_rows(result.spans) for result in results)
            spans.write_predicted(connection, lease.revision, found, tagging.models)
            _publish(connection, mover, lease, [], " ".join(dict.fromkeys(tagging.models.values())))


STAGES: dict[Stage, Callable[[Context, list[Lease]], None]] = {
    Stage.TOKENS: tokenize,
    Stage.SEEDS: index_seeds,
    Stage.LITERAL: compare_literally,
    Stage.VECTORS: index_vectors,
    Stage.SEMANTIC: compare_by_meaning,
    Stage.ALIGNMENT: align_sentences,
    Stage.LAYERS: tag_layers,
}
"""The function of each stage. A stage in `tasks.INDEXING` takes a whole batch, and any other one task."""


def _require_leases(context: Context, leases: list[Lease]) -> list[Lease]:
    """The leases that are still held. If there is none, raise `LeaseLostError`."""
    with context.database.autocommit() as connection:
        if not (held := tasks.still_held(connection, leases)):
            raise tasks.LeaseLostError(leases[0].job)
    return held


def _by_label(connection: Connection, others: dict[int, str]) -> tuple[dict[str, list[int]], list[int]]:
    """The other works of each access label, and those that are too damaged to compare with.

    Wording that is frequent among the other works is passed over. Each label is compared apart, so that works
    which a reader cannot see cost that reader no parallel.
    """
    lost, groups = faults.without_tokens(connection), defaultdict(list)
    for other in sorted(others.keys() - lost):
        groups[others[other]].append(other)
    return groups, sorted(others.keys() & lost)


def _peers(connection: Connection, lease: Lease, labels: Iterable[str]) -> dict[str, list[int]]:
    """For each label, the revisions that count towards what is frequent."""
    return {label: revisions.labelled(connection, {PUBLIC, label}, besides=lease.work) for label in labels}


def _store(context: Context, lease: Lease, found: SpanMatches, skipped: list[int], model: str | None) -> None:
    kind, mover = Kind(lease.stage), CorrectionMover(context, _require_leases(context, [lease]))
    result = write_block(context.files, lease.revision, kind, found)._replace(skipped=skipped)
    stored = stored_blocks(context.files, lease.revision, kind)
    with context.database.writing_rows() as connection:
        if not (results := tasks.finish(connection, lease, result)):
            return
        _publish(connection, mover, lease, results, model)
        _note_repair(connection, lease, results)
    listed = {file_name(lease.revision, result.block) for result in results if result.block}
    context.files.blobs.delete(set(stored) - listed)  # of an earlier run, or of an attempt that was cut off


def _note_repair(connection: Connection, lease: Lease, results: list[TaskResult]) -> None:
    """The new blocks take the place of any damaged ones, but the works that were skipped are still owed."""
    of_pass = file_name(lease.revision, f"{lease.stage}-")
    faults.clear(connection, [file for file in faults.files(connection) if file.startswith(of_pass)])
    if any(result.skipped for result in results):
        owed = file_name(lease.revision, ledger.skipped_block(Pass(lease.stage)))
        faults.record(connection, faults.Damage(owed, lease.revision, checksums.MISSING))


def _publish(
    connection: Connection, mover: CorrectionMover, lease: Lease, results: list[TaskResult], model: str | None
) -> None:
    """List a pass's parallels and show the book in one transaction, so that it is never half there."""
    touched = ledger.complete(connection, lease.revision, Pass(lease.stage), results, model)
    access = catalogue.access_at(connection, lease.revision)
    changes.announce(connection, ChangeKind.UPDATED, [lease.revision], access)
    if (former := revisions.served_id(connection, lease.work)) == lease.revision:
        changes.announce(connection, ChangeKind.PARALLELS, touched - {lease.revision}, access)
    else:
        for revision in filter(None, (former, lease.revision)):
            changes.announce_to_neighbours(connection, revision, access)
        revisions.serve(connection, lease.work, lease.revision, access)
        mover.carry(connection, lease.work, former, lease.revision)
        jobs.cancel_withdrawn(connection)
    jobs.advance(connection, lease.job)
