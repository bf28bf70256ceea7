"""Repairing the damage that has been recorded. Workers do this by themselves, and `verify` on request."""

from pathlib import PurePosixPath

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.options import Pass
from tendrel.runtime.progress import Progress, no_progress
from tendrel.store import faults, jobs, ledger, revisions
from tendrel.store.faults import INDEX, Damage
from tendrel.store.files import TEXT, TOKENS
from tendrel.store.tasks import LEASE_SECONDS
from tendrel.upkeep.heartbeat import heartbeat
from tendrel.upkeep.indexes import add_to_indexes, reindex
from tendrel.upkeep.inspecting import stored_problem
from tendrel.upkeep.recovery import rebuild, report

RETRY_SECONDS = 600
"""A repair that has failed is tried again after so long, in case somebody has put the file back."""


def needs_repair(context: Context) -> bool:
    with context.database.autocommit() as connection:
        return bool(faults.due(connection))


def repair(context: Context, progress: Progress = no_progress, *, everything: bool = False) -> list[str]:
    """Repair what is due, or `everything`. Return the ids of the jobs that find lost parallels again."""
    if not (everything or needs_repair(context)):
        return []
    with context.database.writing() as connection:
        due = set(faults.due(connection))
        taken = {it.file: it for it in faults.read(connection) if everything or it.file in due}
        faults.put_off(connection, taken, LEASE_SECONDS)
    blocks = [it for it in taken.values() if it.file.endswith(".parquet")]
    with heartbeat(context.database, lambda connection: faults.put_off(connection, taken, LEASE_SECONDS)):
        for damage in taken.values():  # in the order of their paths, so a text comes before its tokens
            if damage.file != INDEX and not damage.file.endswith(".parquet"):
                _repair_file(context, damage)
        if INDEX in taken:
            reindex(context, progress)
            _clear(context, INDEX)
    sound = [it.file for it in blocks if not stored_problem(context.files, it.file)]
    with context.database.writing() as connection:
        faults.clear(connection, sound)
        queued = [_find_again(connection, it) for it in blocks if it.file not in sound]
        faults.put_off(connection, taken.keys() - {INDEX}, RETRY_SECONDS)
    return [job for job in dict.fromkeys(queued) if job]


def _repair_file(context: Context, damage: Damage) -> None:
    name = PurePosixPath(damage.file).name
    with context.database.autocommit() as connection:
        owner = revisions.read(connection, damage.revision) if damage.revision else None
    if name.startswith("view-"):  # the next reader makes it again
        context.files.blobs.delete([damage.file])
    elif damage.revision and not (owner and (owner.is_live or name == TEXT)):
        pass
    elif not rebuild(context, damage.file, owner):
        return report(context, damage._replace(is_lost=name in (TEXT, TOKENS)))
    elif owner and name == TOKENS and damage.is_lost:
        add_to_indexes(context, [owner.id])
    return _clear(context, damage.file)


def _find_again(connection: Connection, block: Damage) -> str | None:
    """Queue the pass that wrote a block, unless a work that it compares cannot be read."""
    name, owner = PurePosixPath(block.file).name, block.revision or 0
    partners = {
        it.partner for it in ledger.listings(connection, owner) if (it.owner, it.block) == (owner, name)
    }
    if not partners or (owner, name) not in ledger.listed_blocks(connection, owner):
        faults.clear(connection, [block.file])
        return None
    lost = faults.without_tokens(connection)
    if owner in lost or partners <= lost:
        return None
    return jobs.enqueue(connection, owner, [Pass(name.partition("-")[0])], reprocess=True)


def _clear(context: Context, file: str) -> None:
    with context.database.writing() as connection:
        faults.clear(connection, [file])
