"""Reading every stored file again, and saying what is wrong."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from tendrel.context import Context
from tendrel.errors import DamagedError
from tendrel.language import Language
from tendrel.records import Fault
from tendrel.runtime import checksums, metrics
from tendrel.runtime.progress import Progress
from tendrel.store import faults, ledger, revisions
from tendrel.store.database import RESTORE
from tendrel.store.faults import INDEX, Damage
from tendrel.store.files import TEXT, TOKENS, revision_of
from tendrel.store.properties import has_old_files, has_old_tokens, read_method
from tendrel.store.revisions import Revision
from tendrel.upkeep.indexes import lacking_vectors
from tendrel.upkeep.inspecting import NO_CHECKSUM, find_problem, needed_files, salvage_text, stored_problem
from tendrel.upkeep.recovery import SEND_AGAIN
from tendrel.upkeep.repairing import repair
from tendrel.upkeep.upgrade import rebuild_tokens

TABLES = "library.sqlite"
LACKS_WORK = "lacks this work"


class Finding(NamedTuple):
    file: str
    problem: str
    owner: Revision | None
    is_lost: bool = False
    """Whether it is a text that cannot be rebuilt."""


def verify(context: Context, progress: Progress) -> list[Fault]:
    if problem := context.database.problem():
        return [Fault(work=None, file=TABLES, problem=problem, remedy=RESTORE, repaired=False)]
    return [_fault(finding, repaired=False) for finding in _inspect(context, progress)]


def verify_and_repair(
    context: Context, progress: Progress, finish: Callable[[list[str]], None]
) -> list[Fault]:
    """`finish` returns when the jobs with these ids have ended."""
    context.database.check_writable()
    if context.database.problem():
        return verify(context, progress)
    if not (found := _inspect(context, progress)):
        return []
    with context.database.writing() as connection:
        for finding in found:
            if finding.owner and finding.is_lost and not finding.owner.is_live:
                revisions.give_up_previous(connection, finding.owner.id)
    finish(repair(context, progress, everything=True))
    left = {_identity(finding): finding for finding in _inspect(context, progress)}
    mended = [_fault(finding, repaired=True) for finding in found if _identity(finding) not in left]
    return mended + [_fault(finding, repaired=False) for finding in left.values()]


def _inspect(context: Context, progress: Progress) -> list[Finding]:
    """The record of faults is brought into line with what is found."""
    rebuild_tokens(context, progress)
    in_files = _inspect_files(context, progress)
    progress("checking the indexes", 0, 0)
    lost = {it.owner.id for it in in_files if it.owner and it.is_lost}
    unreadable = lost.intersection(revision_of(it.file) for it in in_files if it.file.endswith(TOKENS))
    in_indexes = list(_inspect_indexes(context, unreadable))
    damages = [Damage(it.file, it.owner.id if it.owner else None, it.problem, it.is_lost) for it in in_files]
    damages += [Damage(INDEX, None, it.problem) for it in in_indexes[:1]]
    with context.database.writing(even_if_read_only=True) as connection:
        known, found = faults.files(connection), {it.file for it in damages}
        faults.clear(connection, known - found)
        for damage in damages:
            faults.record(connection, damage)
    metrics.DAMAGED_FILES.inc(len(found - known))
    return in_files + in_indexes


def _inspect_files(context: Context, progress: Progress) -> list[Finding]:
    root = context.files.root
    with context.database.reading() as connection:
        needed, is_old = needed_files(connection), has_old_files(connection)
    views = [path.relative_to(root).as_posix() for path in root.glob("revisions/*/view-*.arrow")]
    problems = {}
    for done, file in enumerate([*needed, *views]):
        progress("checking", done, len(needed) + len(views))
        problem = (
            stored_problem(context.files, file, needed[file]) if file in needed else find_problem(root / file)
        )
        is_harmless = (
            is_old if problem == NO_CHECKSUM else problem == checksums.MISSING and file not in needed
        )
        if problem and not is_harmless:
            problems[file] = problem
    with context.database.reading() as connection:  # works may have been removed or reprocessed meanwhile
        still_needed = {*needed_files(connection), *views} if problems else set()
        owners = {it.id: it for it in revisions.with_texts(connection)}
    return [
        Finding(
            file,
            "was never written, since another work was damaged" if "-skipped." in file else problem,
            owners.get(revision_of(file) or 0),
            is_lost=file.endswith(TEXT) and not salvage_text(context.files, file, needed[file]),
        )
        for file, problem in problems.items()
        if file in still_needed
    ]


def _inspect_indexes(context: Context, unreadable: set[int]) -> Iterator[Finding]:
    """What is expected is read first, since a work is in an index before the tables say so."""
    with context.database.reading() as connection:
        method, with_seeds = read_method(connection, terms=False), ledger.with_seeds(connection)
        with_vectors = {
            language: ledger.with_vectors(connection, language) for language in filter(method.knows, Language)
        }
        is_old = has_old_tokens(connection) and not context.database.is_read_only
    if is_old:
        yield Finding(INDEX, "is of format 0001, and has not been rebuilt yet", None)
        return
    lacking = {"index/seeds": with_seeds.difference(context.services.seeds.held())}
    for language, expected in with_vectors.items():
        collection = method.collection(language)
        absent = expected.difference(context.services.vectors.held(collection.name))
        is_lacking = partial(_yields, partial(lacking_vectors, context, method, collection))
        lacking[f"index/{collection.name}"] = set(filter(is_lacking, absent))
    damaged = [*context.services.seeds.verify(False), *context.services.vectors.verify(False)]
    with context.database.reading() as connection:
        live = {it.id: it for it in revisions.with_texts(connection) if it.is_live}
    for fault in damaged:
        yield Finding(
            fault.file, fault.problem, live.get(fault.revisions[0]) if len(fault.revisions) == 1 else None
        )
    for index, absent in lacking.items():
        yield from (Finding(index, LACKS_WORK, live[it]) for it in sorted(absent - unreadable) if it in live)


def _yields(lacking: Callable[[set[int]], Iterator[int]], revision: int) -> bool:
    try:
        return any(lacking({revision}))
    except DamagedError:  # without its tokens, nothing shows that it is rightly absent
        return True


def _identity(finding: Finding) -> tuple[str, int | None]:
    return finding.file, finding.owner.id if finding.owner else None


def _fault(finding: Finding, *, repaired: bool) -> Fault:
    owner, problem, name = finding.owner, finding.problem, PurePosixPath(finding.file).name
    if owner and not owner.is_live and name == TEXT:
        problem = f"holds the work's previous text, and {problem}"
        problem += ", so that text has been given up" * (repaired and finding.is_lost)
    if name.endswith(".safetensors"):
        remedy = "A repair copies it again if the embedder has this model. Else copy it from a backup."
    elif not finding.is_lost:
        remedy = "A repair rebuilds it, once the texts that it is made from are sound."
    elif owner and owner.is_live:
        remedy = SEND_AGAIN
    else:
        remedy = "Copy the file from a backup. Otherwise a repair gives that text up."
    return Fault(
        work=owner.work if owner else None,
        file=finding.file,
        problem=problem,
        remedy=None if repaired else remedy,
        repaired=repaired,
    )
