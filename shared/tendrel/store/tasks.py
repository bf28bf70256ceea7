"""Tasks: rows with a lease, a heartbeat and a fencing token. A queue only wakes those who take them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, true, tuple_, update

from tendrel.options import JobState, Stage
from tendrel.store import clock, jobs, locks
from tendrel.store.ledger import TaskResult
from tendrel.store.schema import jobs as job_rows
from tendrel.store.schema import revisions, tasks

LEASE_SECONDS = 10.0
"""How long after its worker dies a task waits to be taken over."""
MAX_ATTEMPTS = 5
ISOLATE_AFTER_ATTEMPTS = 2
"""Tasks that have failed so often run one at a time, so that one which kills a service fails alone."""
BACK_OFF_SECONDS = 0.5
"""The wait before the second attempt. It doubles with each further attempt."""
OUTAGE_SECONDS = 2.0
"""The wait between two tries at a service that is down. Such tries do not count as attempts."""

BATCH_CHARACTERS = 8_000_000
"""What a worker takes at a time, outside the stages that write an index."""
BATCH_BOOKS = 2000
INDEXING = (Stage.SEEDS, Stage.VECTORS)
"""An index has one writer, and takes many books at a time far more cheaply than one by one."""
LINGER_SECONDS = 20.0
"""How long a batch for the vector index waits for the books behind it."""

REPROCESS_QUEUE = "reprocess"
QUEUES = (*map(str, Stage), REPROCESS_QUEUE)

_UNDONE = tasks.c.result.is_(None)


class LeaseLostError(Exception):
    """Another worker has the task now, or its job has ended. Nothing more may be written for it."""


@dataclass(frozen=True)
class Lease:
    task: int
    fence: int
    attempt: int
    job: str
    work: str
    revision: int
    cost: float
    stage: Stage
    chunk: int
    chunks: int
    request_id: str | None


class Queue(NamedTuple):
    """The open tasks of one stage at one priority. Queues sort by urgency."""

    reprocess: bool
    rank: int
    waiting: int
    running: int
    due: int
    """How many of its tasks could be taken now."""
    characters: int
    longest_wait: float
    """In seconds, of the tasks that are waiting."""

    @property
    def stage(self) -> Stage:
        return list(Stage)[self.rank]

    @property
    def is_tagging(self) -> bool:
        """Tagging has its own machines, and so neither waits for other work nor holds it up."""
        return self.stage is Stage.LAYERS

    @property
    def name(self) -> str:
        return REPROCESS_QUEUE if self.reprocess and not self.is_tagging else str(self.stage)


def open_queues(connection: Connection, only: Collection[int] | None = None) -> list[Queue]:
    """The queues that have open tasks, the most urgent first, for all revisions or `only` for some."""
    now = clock.now(connection)
    running = _running(now)
    query = select(
        tasks.c.reprocess,
        tasks.c.stage,
        func.count().filter(~running),
        func.count().filter(running),
        func.count().filter(tasks.c.due <= now),
        func.sum(tasks.c.characters),
        now - func.coalesce(func.min(tasks.c.queued_at).filter(~running), now),
    )
    rows = connection.execute(query.where(_UNDONE, _among(only)).group_by(tasks.c.reprocess, tasks.c.stage))
    return sorted(Queue(reprocess, list(Stage).index(stage), *rest) for reprocess, stage, *rest in rows)


def ready(queues: list[Queue]) -> list[Queue]:
    """The queues from which a worker should take now."""

    def is_ready(queue: Queue) -> bool:
        rivals = (other for other in queues if other.is_tagging == queue.is_tagging)
        if not queue.due or (queue.reprocess and any(other.due and not other.reprocess for other in rivals)):
            return False
        if queue.stage in INDEXING and any(other.running and other.rank == queue.rank for other in queues):
            return False
        if (
            queue.stage is Stage.VECTORS
            and queue.waiting < BATCH_BOOKS
            and queue.characters < BATCH_CHARACTERS
        ):
            behind = any(other.rank < queue.rank and not other.reprocess for other in queues)
            return not behind or queue.longest_wait > LINGER_SECONDS
        return True

    return list(filter(is_ready, queues))


def claim(
    connection: Connection, queue: Queue, only: Collection[int] | None, most: int, batch_tokens: int
) -> list[Lease]:
    """Lease the oldest tasks of a queue that nobody holds, as many as make a batch."""
    if queue.stage in INDEXING and not locks.try_name(connection, "claiming", queue.stage):
        return []
    may_isolate, now = locks.try_name(connection, "isolating"), clock.now(connection)
    size, full = (
        (revisions.c.tokens, batch_tokens)
        if queue.stage in INDEXING
        else (tasks.c.characters, BATCH_CHARACTERS)
    )
    in_stage = _UNDONE & (tasks.c.stage == queue.stage)
    if queue.stage in INDEXING and connection.scalar(
        select(tasks.c.id).where(in_stage, _running(now)).limit(1)
    ):
        return []
    query = select(tasks, job_rows.c.work, job_rows.c.request_id, size.label("size")).order_by(tasks.c.id)
    query = query.select_from(tasks.join(job_rows).join(revisions, revisions.c.id == tasks.c.revision))
    query = query.where(in_stage, tasks.c.reprocess == queue.reprocess, tasks.c.due <= now, _among(only))
    query = query.with_for_update(of=tasks, key_share=True, skip_locked=True)
    if not may_isolate or connection.scalar(
        select(tasks.c.id).where(_running(now), tasks.c.attempts > ISOLATE_AFTER_ATTEMPTS).limit(1)
    ):
        query = query.where(tasks.c.attempts < ISOLATE_AFTER_ATTEMPTS)
    leases: list[Lease] = []
    filled, room, spent = 0, full, {}
    for task in connection.execute(query.limit(most)).all():
        if task.attempts >= MAX_ATTEMPTS:
            spent[task.job] = task.work
            continue
        if (
            queue.stage not in INDEXING
            and task.attempts >= ISOLATE_AFTER_ATTEMPTS
            and any(it.attempt > ISOLATE_AFTER_ATTEMPTS for it in leases)
        ):
            continue
        # Batches shrink with each attempt, so that a book which kills its worker is left alone in the end.
        most, room = min(most, BATCH_BOOKS >> 3 * task.attempts), min(room, full >> task.attempts)
        filled += task.size
        if leases and (len(leases) >= most or filled > room):
            break
        place = task.job, task.work, task.revision, task.cost, queue.stage, task.chunk, task.chunks
        leases.append(Lease(task.id, task.fence + 1, task.attempts + 1, *place, task.request_id))

    for job, work in spent.items():
        if locks.try_work(connection, work) and _try_tasks(connection, job):
            error = f"Its worker died {MAX_ATTEMPTS} times, perhaps for want of memory."
            jobs.end(connection, job, JobState.FAILED, error)
    leases = [lease for lease in leases if lease.job not in spent]
    taken = update(tasks).where(tasks.c.id.in_([lease.task for lease in leases]))
    counted = {"fence": tasks.c.fence + 1, "attempts": tasks.c.attempts + 1}
    connection.execute(taken.values(held=True, due=now + LEASE_SECONDS, **counted))
    for attempt in {lease.attempt for lease in leases}:
        jobs.note_start(connection, [lease.job for lease in leases if lease.attempt == attempt], attempt)
    return leases


def renew(connection: Connection, leases: Iterable[Lease]) -> None:
    """A task that is locked is being finished or cancelled, and nobody can take it meanwhile."""
    held = update(tasks).where(locks.unlocked(tasks.c.id, _held(*leases)))
    connection.execute(held.values(due=clock.now(connection) + LEASE_SECONDS))


def still_held(connection: Connection, leases: list[Lease]) -> list[Lease]:
    held = set(connection.scalars(select(tasks.c.id).where(_held(*leases))))
    return [lease for lease in leases if lease.task in held]


def lock(connection: Connection, leases: list[Lease]) -> list[Lease]:
    """Lock the leases' works. Return the leases that are still held, which stay so until the commit."""
    locks.lock_works(connection, {lease.work for lease in leases})
    held = set(connection.scalars(select(tasks.c.id).where(_held(*leases)).with_for_update()))
    return [lease for lease in leases if lease.task in held]


def finish(connection: Connection, lease: Lease, result: TaskResult) -> list[TaskResult] | None:
    """Lock a task's work, and close the task. If it was the last of its stage, return the results of all."""
    locks.lock_works(connection, [lease.work])
    if not connection.execute(update(tasks).where(_held(lease)).values(held=False, result=result)).rowcount:
        raise LeaseLostError(lease.job)
    results = connection.scalars(select(tasks.c.result).where(tasks.c.job == lease.job, ~_UNDONE)).all()
    if len(results) < lease.chunks:
        jobs.note_progress(connection, lease.job, len(results) / lease.chunks)
        return None
    return [TaskResult(*result) for result in results]


def give_back(connection: Connection, lease: Lease, outage: str | None = None) -> None:
    """Return a task that `lock` has found to be held, without counting the attempt."""
    _requeue(connection, lease, lease.attempt - 1, OUTAGE_SECONDS if outage else 0, outage)


def postpone(connection: Connection, stage: Stage, outage: str) -> None:
    """Put off a whole stage, or its tasks would keep every worker busy finding the same service down."""
    now = clock.now(connection)
    waiting = locks.unlocked(tasks.c.id, _UNDONE, tasks.c.stage == stage, tasks.c.due <= now)
    connection.execute(update(tasks).where(waiting).values(held=False, due=now + OUTAGE_SECONDS))
    put_off = select(tasks.c.job).where(tasks.c.stage == stage, tasks.c.due == now + OUTAGE_SECONDS)
    waiters = locks.unlocked(job_rows.c.id, job_rows.c.id.in_(put_off), job_rows.c.error.is_(None))
    connection.execute(update(job_rows).where(waiters).values(state=JobState.QUEUED, error=outage))


def fail(connection: Connection, lease: Lease, error: str, *, for_good: bool) -> None:
    """Try a task again after a while, or park its job. `lock` must have been called for it."""
    was_held = _requeue(connection, lease, lease.attempt, BACK_OFF_SECONDS * 2 ** (lease.attempt - 1), error)
    if was_held and (for_good or lease.attempt >= MAX_ATTEMPTS):
        jobs.end(connection, lease.job, JobState.FAILED, error)


def restart(connection: Connection, *stages: Stage) -> None:
    """Fence off whoever is at these stages, and forget their finished chunks."""
    afresh = {"held": False, "due": 0, "attempts": 0, "result": None, "fence": tasks.c.fence + 1}
    connection.execute(update(tasks).where(tasks.c.stage.in_(stages)).values(afresh))


def unlisted_blocks(connection: Connection) -> list[tuple[int, str]]:
    """The revision and the block of each finished chunk whose stage is still open."""
    rows = connection.execute(select(tasks.c.revision, tasks.c.result).where(~_UNDONE))
    return [(revision, block) for revision, (block, *_) in rows if block]


def _requeue(connection: Connection, lease: Lease, attempts: int, delay: float, error: str | None) -> bool:
    row = update(tasks).where(_held(lease))
    if not connection.execute(
        row.values(held=False, attempts=attempts, due=clock.now(connection) + delay)
    ).rowcount:
        return False
    jobs.note_wait(connection, lease.job, error)
    return True


def _try_tasks(connection: Connection, job: str) -> bool:
    """Lock all the tasks of a job, or return False at once if another writer has one."""
    count, own = select(func.count()).select_from(tasks), tasks.c.job == job
    return connection.scalar(count.where(locks.unlocked(tasks.c.id, own))) == connection.scalar(
        count.where(own)
    )


def _held(*leases: Lease) -> ColumnElement[bool]:
    return tasks.c.held & tuple_(tasks.c.id, tasks.c.fence).in_([(it.task, it.fence) for it in leases])


def _running(now: float) -> ColumnElement[bool]:
    return tasks.c.held & (tasks.c.due > now)


def _among(only: Collection[int] | None) -> ColumnElement[bool]:
    return true() if only is None else tasks.c.revision.in_(only)
