"""Taking tasks and running them, in the process of a command or of a Celery worker."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from tendrel.context import Context
from tendrel.errors import CutOffError, DamagedError, TendrelError, UnavailableError
from tendrel.jobs.stages import STAGES
from tendrel.jobs.timing import Stopwatch, Watch
from tendrel.options import Stage
from tendrel.runtime import metrics
from tendrel.runtime.logs import on_behalf_of
from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import parallel_map
from tendrel.store import estimates, jobs, revisions, tasks
from tendrel.store.properties import has_old_tokens
from tendrel.store.tasks import BATCH_BOOKS, INDEXING, Lease, LeaseLostError
from tendrel.upkeep.heartbeat import heartbeat
from tendrel.upkeep.recovery import recovering
from tendrel.upkeep.repairing import needs_repair, repair
from tendrel.upkeep.sweeping import needs_sweep, sweep

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2


def run_next(
    context: Context,
    *,
    queue: str | None = None,
    only: Collection[int] | None = None,
    on_start: Callable[[], None] | None = None,
) -> bool:
    """Run the most urgent tasks that nobody holds, and say whether there were any.

    For a `queue`, that is one task or one batch for an index, and the rest is left to other workers.
    """
    with context.database.autocommit() as connection:
        if has_old_tokens(connection):
            return False
        ready = [
            ready_queue
            for ready_queue in tasks.ready(tasks.open_queues(connection, only))
            if queue in (None, ready_queue.name)
        ]
    for ready_queue in ready:
        most = 1 if queue and ready_queue.stage not in INDEXING else BATCH_BOOKS
        with context.database.writing_rows() as connection:
            leases = tasks.claim(connection, ready_queue, only, most, context.batch_tokens)
            if leases and not ready_queue.running:
                estimates.note_start(connection, ready_queue.stage)
        if leases:
            with _holding(context, leases):
                if on_start:
                    on_start()
                _run(context, leases)
            return True
    return False


def finish(context: Context, awaited: Collection[str], progress: Progress) -> None:
    """Return when these jobs have ended. Run them here, with any repairs, unless other processes do."""
    awaited, watch = set(awaited), Watch(context.database, progress)
    with watch.ticking():
        while True:
            if not context.has_workers:
                awaited.update(repair(context, progress))
            with context.database.autocommit() as connection:
                waiting = jobs.unfinished(connection, awaited)
            if not waiting:
                break
            watch.revisions = only = jobs.first_revisions(waiting)
            if context.has_workers or not run_next(context, only=only, on_start=watch.tell):
                time.sleep(POLL_SECONDS)
    if not context.has_workers:
        sweep(context)


def keep_up(context: Context) -> bool:
    """Do what is done between tasks: clear up, and repair. Say whether that has queued any job."""
    sweep(context)
    return bool(repair(context))


def needs_upkeep(context: Context) -> bool:
    return needs_sweep(context) or needs_repair(context)


def _run(context: Context, leases: list[Lease]) -> None:
    stopwatch = Stopwatch(context.database, stage := leases[0].stage)
    groups = [_readable(context, leases)] if stage in INDEXING else [[lease] for lease in leases]

    def run(group: list[Lease]) -> None:
        if _attempt(context, group):
            stopwatch.add(sum(lease.cost for lease in group))

    parallel_map(run, filter(None, groups))
    stopwatch.note()
    with context.database.autocommit() as connection:
        overtaken = revisions.withdrawn(connection, [lease.revision for lease in leases])
    if overtaken:
        sweep(context, sorted(overtaken))


def _readable(context: Context, leases: list[Lease]) -> list[Lease]:
    """A damaged book fails by itself, and the rest of its batch goes on."""
    readable = []
    for lease in leases:
        try:
            recovering(context, partial(context.files.tokens, lease.revision))
        except UnavailableError as error:
            _defer_or_fail(context, [lease], error)
        else:
            readable.append(lease)
    return readable


def _attempt(context: Context, leases: list[Lease]) -> bool:
    """Say whether the tasks are done. An error touches them alone.

    The calls of a batch carry the request id of its first book.
    """
    stage, started, outcome, message = leases[0].stage, time.perf_counter(), "done", None
    with on_behalf_of(leases[0].request_id):
        try:
            recovering(context, partial(STAGES[stage], context, leases))
        except LeaseLostError:
            outcome = "overtaken"
        except Exception as error:
            outcome, message = _defer_or_fail(context, leases, error)
    seconds = time.perf_counter() - started
    metrics.STAGE_SECONDS.labels(stage).observe(seconds)
    metrics.TASKS.labels(stage, outcome).inc(len(leases))
    if outcome == "done":
        metrics.STAGE_TOKENS.labels(stage).inc(sum(_tokens(context, lease) for lease in leases))
    for lease in leases:
        about = {"job": lease.job, "work": lease.work, "stage": stage, "chunk": lease.chunk, "error": message}
        with on_behalf_of(lease.request_id):
            log.info(
                "Task %s", outcome, extra=about | {"attempt": lease.attempt, "seconds": round(seconds, 3)}
            )
    return outcome == "done"


def _defer_or_fail(context: Context, leases: list[Lease], error: Exception) -> tuple[str, str]:
    """Put the tasks off if a service is down. Else count the attempt, which bad input makes the last."""
    is_known = isinstance(error, TendrelError)
    message = str(error) if is_known else f"{type(error).__name__}: {error}"
    if not is_known and not isinstance(error, OSError) and leases[0].attempt == 1:
        log.exception("The %s stage failed", leases[0].stage)
    is_transient = isinstance(error, UnavailableError) and not isinstance(error, DamagedError)
    is_outage = is_transient and not isinstance(error, CutOffError)
    is_final = is_known and not is_transient and len(leases) == 1
    with context.database.writing_rows() as connection:
        for lease in tasks.lock(connection, leases):
            if is_outage:
                tasks.give_back(connection, lease, message)
            else:
                tasks.fail(connection, lease, message, for_good=is_final)
        if is_outage and leases[0].stage is Stage.LAYERS:
            tasks.postpone(connection, Stage.LAYERS, message)
    return "deferred" if is_outage else "failed", message


def _tokens(context: Context, lease: Lease) -> int:
    with suppress(UnavailableError):
        return len(context.files.tokens(lease.revision)) // lease.chunks
    return 0


@contextmanager
def _holding(context: Context, leases: list[Lease]) -> Iterator[None]:
    """Keep the leases alive, and give back any that an interruption leaves unfinished."""
    try:
        with heartbeat(context.database, partial(tasks.renew, leases=leases)):
            yield
    except BaseException:
        with suppress(UnavailableError), context.database.writing_rows() as connection:
            for lease in tasks.lock(connection, leases):
                tasks.give_back(connection, lease)
        raise
