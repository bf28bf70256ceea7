"""Replacing the tokens of format 0001, whose ids and places differ from today's.

Until `note_new_tokens`, no task is claimed and no query uses an index. Each step can be repeated.
"""

import logging
from contextlib import suppress
from functools import partial

from tendrel.context import Context
from tendrel.errors import DamagedError
from tendrel.options import ChangeKind
from tendrel.runtime.progress import Progress
from tendrel.store import alignments, catalogue, changes, revisions
from tendrel.store.properties import note_retokenized, read_method, retokenized_up_to
from tendrel.upkeep.recovery import recovering

log = logging.getLogger(__name__)


def replace_old_tokens(context: Context, progress: Progress) -> None:
    """Empty the indexes, and tokenise every text again, from where that was interrupted."""
    with context.database.reading() as connection:
        if (last := retokenized_up_to(connection)) is None:
            return
        sizes, terms = revisions.tokenized(connection), read_method(connection).terms
    if not last:
        _store_alignments_by_offset(context, sizes)
        context.services.seeds.clear()
        context.services.vectors.clear(None)
    for done, revision in enumerate(sizes):
        if revision > last:
            progress("tokenising", done, len(sizes))
            _retokenize(context, revision, sizes[revision], terms)


def _retokenize(context: Context, revision: int, old_count: int, terms: list[str]) -> None:
    """A text that is damaged keeps its old tokens, and one that is removed meanwhile needs none."""
    count = None
    with suppress(DamagedError):
        text = recovering(context, partial(context.files.text, revision))
        [tokens] = context.services.tokenizer.tokenize([text.cut()], terms, text.language)
        with suppress(FileNotFoundError):
            context.files.write_tokens(revision, tokens)
            count = len(tokens)
    with context.database.writing() as connection:
        if count is not None:
            revisions.note_token_count(connection, revision, count)
        if count not in (None, old_count) and revisions.read(connection, revision):
            changes.announce(
                connection, ChangeKind.UPDATED, [revision], catalogue.access_at(connection, revision)
            )
        note_retokenized(connection, revision)


def _store_alignments_by_offset(context: Context, sizes: dict[int, int]) -> None:
    """Format 0001 counts an alignment's sentences in tokens, so this comes before any tokens change."""
    with context.database.reading() as connection:
        pairs = alignments.pairs(connection)
    for pair in pairs:
        with context.database.autocommit() as connection:
            stored = alignments.read(connection, *pair)
        if not stored or stored.is_by_offset:
            continue
        tokens = []
        with suppress(DamagedError):
            tokens = [recovering(context, partial(context.files.tokens, it)) for it in pair]
        with context.database.writing() as connection:
            if not (now := alignments.read(connection, *pair)) or now.is_by_offset:
                continue
            if [len(it) for it in tokens] == [sizes.get(it) for it in pair]:
                alignments.write(connection, *pair, stored.model, stored.beads, tokens)
            else:
                log.warning("The alignment of revisions %d and %d is lost with their tokens.", *pair)
                alignments.delete_pair(connection, *pair)
