"""Going on when a file cannot be read, because its work has just been removed or because it is damaged."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TypeVar

from tendrel.context import Context
from tendrel.errors import DamagedError, IndexBehindError
from tendrel.store import catalogue, faults, ledger, revisions
from tendrel.store.access import is_cleared
from tendrel.store.faults import INDEX, Damage
from tendrel.store.files import TEXT, TOKENS, file_name, revision_of
from tendrel.store.properties import read_method
from tendrel.store.revisions import Revision
from tendrel.upkeep.inspecting import salvage_text, stored_problem

log = logging.getLogger(__name__)

T = TypeVar("T")

TRIES = 3
"""How often one file, or the index, may stop an action. Each try reads the tables again."""
SEND_AGAIN = "Send the book again to repair it."


def recovering(context: Context, action: Callable[[], T]) -> T:
    """Run an action that can be repeated.

    If a file stops it, rebuild or report the file, and run it again.
    """
    failures: Counter[str] = Counter()
    while True:
        try:
            return action()
        except IndexBehindError:
            failures[INDEX] += 1
            if failures[INDEX] > TRIES:
                report(context, Damage(INDEX, None, "lacks works, or is damaged"))
                raise
        except DamagedError as error:
            if error.file is None:
                raise
            failures[error.file] += 1
            if failures[error.file] >= TRIES:
                raise _explained(context, error.file) from error
            _recover(context, error.file)


def rebuild(context: Context, file: str, owner: Revision | None) -> bool:
    """Write a text, tokens or a model again from what is left. Say whether the file is sound now."""
    digest = owner.digest if owner else None
    if not (problem := stored_problem(context.files, file, digest)):
        return True
    if context.database.is_read_only:
        return False
    with suppress(OSError, DamagedError):
        if not owner:
            context.services.embedder.models()  # which copies its models into the library again
        elif file.endswith(TOKENS):
            text = recovering(context, lambda: context.files.text(owner.id))
            with context.database.autocommit() as connection:
                terms = read_method(connection).terms
            [tokens] = context.services.tokenizer.tokenize([text.cut()], terms, text.language)
            context.files.write_tokens(owner.id, tokens)
        elif salvaged := salvage_text(context.files, file, digest):
            context.files.write_text(owner.id, salvaged)
    if stored_problem(context.files, file, digest):
        return False
    log.warning("The library's file %s %s, and has been rebuilt.", file, problem)
    return True


def report(context: Context, damage: Damage) -> None:
    with context.database.writing(even_if_read_only=True) as connection:
        faults.record(connection, damage)


def _recover(context: Context, file: str) -> None:
    revision, name = revision_of(file), PurePosixPath(file).name
    with context.database.reading() as connection:
        owner = revisions.read(connection, revision) if revision else None
        if revision and not (owner and (owner.is_live or name == TEXT)):
            return
        is_block = name.endswith(".parquet")
        if is_block and (revision, name) not in ledger.listed_blocks(connection, revision):
            return
    if not (problem := stored_problem(context.files, file, owner.digest if owner else None)):
        return
    from tendrel.runtime import metrics  # every query imports this module, and few find damage

    metrics.DAMAGED_FILES.inc()
    if is_block or not rebuild(context, file, owner):
        report(context, Damage(file, revision, problem, is_lost=name in (TEXT, TOKENS)))


def _explained(context: Context, file: str) -> DamagedError:
    """The error for a file that stays unreadable. It names the work only to those who may see it."""
    if not (revision := revision_of(file)):
        problem = stored_problem(context.files, file) or "cannot be read by a service"
        return DamagedError(f"The library's file {file} {problem}. Verify the library to see what to do.")
    with context.database.reading() as connection:
        if not (owner := revisions.read(connection, revision)):
            return DamagedError("A work was removed or replaced while it was being read. Ask again.")
        is_shown = is_cleared(context.clearance, catalogue.access_at(connection, revision))
    name, text = owner.work if is_shown else "a work", file_name(revision, TEXT)
    if damage := stored_problem(context.files, text, owner.digest):
        if not owner.is_live:
            return DamagedError(f"The previous text of {name} is damaged: {text} {damage}.")
        return DamagedError(f"The stored text of {name} is damaged: {text} {damage}. {SEND_AGAIN}")
    return DamagedError(f"The file {file} of {name} cannot be read. Verify the library to see what to do.")
