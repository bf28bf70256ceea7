"""Asking for the alignment of two works, fixing pairs in it, and removing it. A job does the aligning."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError, NotFoundError, TooLargeError
from tendrel.language import Language, LanguagePair
from tendrel.options import ChangeKind
from tendrel.queries.translations import check_translated
from tendrel.records import Job
from tendrel.requests import PairFix, StoredSpan
from tendrel.runtime.model_copies import ENCODER
from tendrel.store import alignments, catalogue, changes, fixed_pairs, jobs
from tendrel.store.files import ServedRevision
from tendrel.store.properties import read_method
from tendrel.store.visible_works import VisibleWorks

LONGEST_FIX = 20_000
"""In code points, for each side."""

Pair = tuple[ServedRevision, ServedRevision]


def align(context: Context, work: str, other: str) -> Job:
    _check_languages(context, work, other)
    with context.database.writing_rows() as connection:
        pair = _locked(context, connection, work, other)
        stored = alignments.read(connection, *(it.revision for it in pair))
        encoder = read_method(connection, terms=False).models.get(ENCODER)
        return _enqueue(context, connection, pair, is_stored=stored is not None and stored.model == encoder)


def remove_alignment(context: Context, work: str, other: str) -> None:
    with context.database.writing_rows() as connection:
        pair = [it.revision for it in _locked(context, connection, work, other)]
        if not alignments.read(connection, *pair):
            raise NotFoundError(f"{work} and {other} have no stored alignment.")
        alignments.delete_pair(connection, *pair)
        for revision, cause in (pair, pair[::-1]):
            access = catalogue.access_at(connection, cause)
            changes.announce(connection, ChangeKind.ALIGNED, [revision], access)


def fix_pair(context: Context, work: str, other: str, fix: PairFix) -> Job:
    _check_languages(context, work, other)
    visible = context.visible_works()
    pair = visible.bilingual(work, other)
    for name, number in fix.revisions.items():
        if visible[name].number != number:
            raise ConflictError(
                f"{name} has been replaced since it was read. Read it again, and fix the pair then."
            )
    spans = {visible[span.work]: span for span in fix.spans}
    if len(spans) < len(fix.spans) or not spans.keys() <= set(pair):
        raise BadInputError(f"A fix has one passage of {work} and one of {other}, or only one of those.")
    sides = [_side(context, it, spans[it]) if it in spans else (0, "") for it in pair]
    revisions, works = [it.revision for it in pair], (pair[0].work, pair[1].work)
    edges = fixed_pairs.in_tokens(context.files, revisions, sides)
    with context.database.writing_rows() as connection:
        if [it.revision for it in _locked(context, connection, work, other)] != revisions:
            raise ConflictError(
                "One of the works has just been replaced. Read it again, and fix the pair then."
            )
        earlier = fixed_pairs.placed(context.files, revisions, fixed_pairs.read(connection, *works))
        is_replaced = fixed_pairs.overlapping(earlier.beads.edges.T, edges)
        fixed_pairs.remove(connection, np.array(earlier.ids, int)[is_replaced].tolist())
        fixed_pairs.add(connection, works, sides)
        return _enqueue(context, connection, pair, is_stored=False)


def undo_fix(context: Context, work: str, other: str, fix: int) -> Job:
    with context.database.writing_rows() as connection:
        pair = _locked(context, connection, work, other)
        if fix not in {
            it.id for it in fixed_pairs.read(connection, pair[0].work, pair[1].work, context.clearance)
        }:
            raise NotFoundError(f"{work} and {other} have no fix {fix}. List their fixes to see the numbers.")
        fixed_pairs.remove(connection, [fix])
        return _enqueue(context, connection, pair, is_stored=False)


def _check_languages(context: Context, work: str, other: str) -> None:
    pair = context.visible_works().bilingual(work, other)
    with context.database.autocommit() as connection:
        method = read_method(connection, terms=False)
    check_translated(context, method, LanguagePair(*(Language(it.language) for it in pair)))


def _locked(context: Context, connection: Connection, work: str, other: str) -> Pair:
    catalogue.lock_named(connection, work, other)
    return VisibleWorks(connection, context.clearance).bilingual(work, other)


def _enqueue(
    context: Context, connection: Connection, pair: Sequence[ServedRevision], *, is_stored: bool
) -> Job:
    job = jobs.enqueue_alignment(connection, pair[0].revision, pair[1].revision, is_stored=is_stored)
    return jobs.read_job(connection, job, context.clearance)


def _side(context: Context, work: ServedRevision, span: StoredSpan) -> tuple[int, str]:
    """The start and the text of the whole tokens or words that a span touches."""
    if not span.start < span.end <= work.characters:
        raise BadInputError(
            f"{work.work} has no range {span.start} to {span.end}: it has {work.characters:,} code points."
        )
    if span.end - span.start > LONGEST_FIX:
        raise TooLargeError(f"A side of a fixed pair may have {LONGEST_FIX:,} code points. Fix it in parts.")
    tokens = context.files.tokens(work.revision)
    first, last = map(int, tokens.within(np.array(span.start), np.array(span.end)))
    if first >= last:
        raise BadInputError(
            f"{work.work} has only punctuation from {span.start} to {span.end}. Choose some words."
        )
    start, end = tokens.span(first, last)
    return start, context.files.text(work.revision).cut(start, end)
