"""Running a pass again over the whole library, at low priority, while the old results are served.

A revision keeps its turn, so each pair stays with its owner, who replaces the old parallels with the new in
one step. New vectors are first indexed for every work. Then the library switches to them, and compares again.
"""

from collections.abc import Iterator, Set
from contextlib import contextmanager

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import ConflictError
from tendrel.options import JobState, Pass, Rerun, Stage
from tendrel.records import Collection, Job, Method
from tendrel.store import jobs, ledger, locks, tasks
from tendrel.store.properties import change_method, read_method


def reprocess(context: Context, kind: Rerun) -> list[Job]:
    """Queue the reruns, unless they are under way, and return all that are open."""
    models = context.services.embedder.models() if kind is Rerun.SEMANTIC else {}
    with context.database.writing() as connection:
        method = read_method(connection, terms=False)
        if models and method.models and models != (method.next_models or method.models):
            _aim_at(connection, method, models)
            method = read_method(connection, terms=False)
        if models and method.next_models:
            _queue(connection, Pass.VECTORS, ledger.lacking_next_models(connection))
            _switch_when_ready(connection)
        elif not any(Pass(kind) in job.passes for job in jobs.reruns(connection, *jobs.OPEN)):
            _queue(connection, Pass(kind), ledger.revisions_with_pass(connection, Pass(kind)))
        return jobs.reruns(connection, *jobs.OPEN, clearance=context.clearance)


def method_with_models(context: Context) -> Method:
    """The first job to need models settles which the library uses."""
    with context.database.autocommit() as connection:
        method = read_method(connection, terms=False)
    if method.models:
        return method
    models = context.services.embedder.models()
    with context.database.writing_rows() as connection:
        locks.lock_name(connection, "models")
        if not read_method(connection, terms=False).models:
            change_method(connection, models=models)
        return read_method(connection, terms=False)


@contextmanager
def writing_and_switching(context: Context, written: Set[Collection] = frozenset()) -> Iterator[Connection]:
    """A transaction after which every work may have the next models, or that has `written` collections.

    It writes rows beside other writers, except while the library is changing its models.
    """
    with context.database.writing_rows() as connection:
        method = read_method(connection, terms=False)
        if not method.next_models and written <= method.collections():
            yield connection
            return
    with context.database.writing() as connection:
        _drop_unwanted(connection, written)
        yield connection
        _switch_when_ready(connection)


def _switch_when_ready(connection: Connection) -> None:
    method = read_method(connection, terms=False)
    if method.next_models and not ledger.lacking_next_models(connection):
        _keep_only(connection, method, method.next_models)
        change_method(connection, models=method.next_models, next_models={})
        tasks.restart(connection, Stage.VECTORS, Stage.SEMANTIC)
        _queue(connection, Pass.SEMANTIC, ledger.revisions_with_pass(connection, Pass.SEMANTIC))


def _drop_unwanted(connection: Connection, written: Set[Collection]) -> None:
    """Have the sweep delete any of these collections whose models the library has given up meanwhile."""
    method = read_method(connection, terms=False)
    if unwanted := {it.name for it in written - method.collections()}:
        change_method(connection, dropped_collections=sorted(unwanted.union(method.dropped_collections)))


def _aim_at(connection: Connection, method: Method, models: dict[str, str]) -> None:
    if any(it.name in method.dropped_collections for it in method.collections(models)):
        raise ConflictError("The index of these vectors is still being deleted. Try again in a minute.")
    _keep_only(connection, method, method.models, models)
    change_method(connection, next_models={} if models == method.models else models)
    ledger.outdate_vectors(connection)
    tasks.restart(connection, Stage.VECTORS)
    for job in jobs.reruns(connection, *jobs.OPEN, JobState.FAILED):
        if Pass.VECTORS in job.passes:
            jobs.end(connection, job.id, JobState.CANCELLED, "Other vectors have been chosen since.")


def _keep_only(connection: Connection, method: Method, *kept: dict[str, str]) -> None:
    unwanted = {it.name for it in method.collections() - method.collections(*kept)}
    change_method(connection, dropped_collections=sorted(unwanted.union(method.dropped_collections)))


def _queue(connection: Connection, name: Pass, revisions: list[int]) -> None:
    for revision in revisions:
        jobs.enqueue(connection, revision, [name], reprocess=True)
