"""How long a stage will still take.

Each task has a cost, which follows the size of its book, and in a pass that of the library before it.
Each stage has a pace: the seconds that a unit of cost has lately taken here, with all workers together.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from tendrel.options import JobState, Stage
from tendrel.records import Job
from tendrel.store import clock, locks
from tendrel.store.commits import IDS_AT_ONCE
from tendrel.store.ledger import LIVE
from tendrel.store.schema import paces, revisions, tasks


class Rates(NamedTuple):
    """A task's cost, in CPU seconds of the machine that docs/figures.md names."""

    task: float
    million_tokens: float
    each_earlier_million: float = 0
    """What a million tokens cost more, for each million that they are compared with."""


RATES = {
    Stage.TOKENS: Rates(0.03, 0.35),  # its book has no tokens yet, so code points count
    Stage.SEEDS: Rates(0.004, 0.2),
    Stage.LITERAL: Rates(0.04, 1.0, 0.06),
    Stage.VECTORS: Rates(0.01, 16),
    Stage.SEMANTIC: Rates(0.1, 14, 0.5),
    Stage.ALIGNMENT: Rates(1, 100),
    Stage.LAYERS: Rates(0.05, 20),
}
FIRST_PACE = 0.6
"""The pace of a library that has run nothing yet, which is that of two cores."""
TRUSTED_COST = 2.0
"""Until a stage has finished about this much, the pace of the other stages counts for more than its own."""
MEMORY_SECONDS = 600
"""A pace follows about so much of the latest work."""
OVERDUE_SHARE = 0.1
"""Work that has outlasted its estimate is expected to need this share of its time so far."""


def cost_of(connection: Connection, stage: Stage, revision: int, tokens: int, chunks: int) -> float:
    """The cost of each of a book's tasks. Books take their turns in about the order of their revisions."""
    rates, earlier = RATES[stage], 0
    if rates.each_earlier_million:
        before = select(func.sum(revisions.c.tokens)).where(revisions.c.id < revision, LIVE)
        earlier = int(connection.scalar(before) or 0) + tokens // 2
    repeats = chunks if stage is Stage.LITERAL else 1  # each of its chunks looks up the whole book
    per_million = repeats * rates.million_tokens + rates.each_earlier_million * earlier / 1e6
    return rates.task + per_million * tokens / 1e6 / chunks


def note_start(connection: Connection, stage: Stage) -> None:
    """Begin to time a stage that had no running task."""
    _change_pace(connection, stage, None)


def note_finish(connection: Connection, stage: Stage, cost: float) -> None:
    _change_pace(connection, stage, cost)


def seconds_left(connection: Connection, jobs: Collection[str]) -> dict[str, float]:
    """For each of the jobs that has tasks, the time until its present stage ends, with the wait before it.

    The tasks before it are those of its own queue that are older, and those of the more urgent queues.
    """
    undone = tasks.c.result.is_(None)
    last = select(tasks.c.job, tasks.c.reprocess, tasks.c.stage, func.max(tasks.c.id).label("task"))
    last = last.where(undone, tasks.c.job.in_(jobs)).group_by(tasks.c.job, tasks.c.reprocess, tasks.c.stage)
    if not (asked := connection.execute(last).all()):
        return {}
    now, queue = clock.now(connection), (tasks.c.reprocess, tasks.c.stage)
    pace, since = _paces(connection)
    running = func.max(tasks.c.id).filter(tasks.c.held, tasks.c.due > now)
    queues = connection.execute(
        select(*queue, func.sum(tasks.c.cost), running).where(undone).group_by(*queue)
    )
    totals = {(reprocess, stage): (cost, newest) for reprocess, stage, cost, newest in queues}
    ahead = func.sum(tasks.c.cost).over(partition_by=queue, order_by=tasks.c.id).label("cost")
    sums = select(tasks.c.id, ahead).where(undone).subquery()
    wanted = sums.c.id.in_([it.task for it in asked] + [newest for _, newest in totals.values() if newest])
    cost_up_to = {row.id: row.cost for row in connection.execute(select(sums).where(wanted))}

    def time_for(stage: str, cost: float, is_running: bool) -> float:
        spent = now - since.get(stage, now) if is_running else 0
        return max(cost * pace[stage] - spent, OVERDUE_SHARE * spent)

    left = {}
    for job, reprocess, stage, task in asked:
        cost, newest = cost_up_to.get(task, 0), totals.get((reprocess, stage), (0, None))[1]
        if newest and stage in (Stage.SEEDS, Stage.VECTORS):  # the tasks of a batch end together
            cost = max(cost, cost_up_to.get(newest, 0))
        left[job] = time_for(stage, cost, bool(newest)) + sum(
            time_for(other[1], total, bool(running_task))
            for other, (total, running_task) in totals.items()
            if _goes_before(other, (reprocess, stage))
        )
    return left


def with_estimates(connection: Connection, jobs: Sequence[Job]) -> list[Job]:
    """A job that an outage holds up gets no estimate."""
    going = [it.id for it in jobs if it.state in (JobState.QUEUED, JobState.RUNNING) and not it.error]
    left = seconds_left(connection, going[:IDS_AT_ONCE]) if going else {}
    return [
        it.model_copy(update={"seconds_left": math.ceil(left[it.id])}) if it.id in left else it for it in jobs
    ]


def present_stage(connection: Connection, among: Collection[int]) -> tuple[Stage, float] | None:
    """The stage that some revisions are being taken through, and the seconds until all are through it."""
    newest, held = func.max(tasks.c.id), func.count().filter(tasks.c.held)
    query = select(tasks.c.reprocess, tasks.c.stage, newest.label("task"), held.label("held"))
    query = query.where(tasks.c.result.is_(None), tasks.c.revision.in_(among))
    if not (queues := connection.execute(query.group_by(tasks.c.reprocess, tasks.c.stage)).all()):
        return None
    first = min(queues, key=lambda it: (not it.held, it.reprocess, list(Stage).index(it.stage)))
    last_job = connection.scalars(select(tasks.c.job).where(tasks.c.id == first.task)).all()
    return next(((Stage(first.stage), it) for it in seconds_left(connection, last_job).values()), None)


def _goes_before(one: tuple[bool, str], other: tuple[bool, str]) -> bool:
    """Tagging has machines of its own."""
    ranks = [(reprocess, list(Stage).index(Stage(stage))) for reprocess, stage in (one, other)]
    return ranks[0] < ranks[1] and (one[1] == Stage.LAYERS) == (other[1] == Stage.LAYERS)


def _paces(connection: Connection) -> tuple[dict[str, float], dict[str, float]]:
    """Each stage's pace, and since when its tasks in hand have been timed."""
    rows = connection.execute(select(paces)).all()
    seconds, cost = sum(row.seconds for row in rows), sum(row.cost for row in rows)
    overall = (seconds + FIRST_PACE * TRUSTED_COST) / (cost + TRUSTED_COST)
    own = {row.stage: (row.seconds + overall * TRUSTED_COST) / (row.cost + TRUSTED_COST) for row in rows}
    return defaultdict(lambda: overall, own), {row.stage: row.since for row in rows}


def _change_pace(connection: Connection, stage: Stage, finished: float | None) -> None:
    """No worker waits for another here. A sample that is passed over only makes the pace a little slower."""
    if not locks.try_name(connection, "pace", stage):
        return
    now, ours = clock.now(connection), paces.c.stage == stage
    if not (row := connection.execute(select(paces).where(ours)).first()):
        connection.execute(insert(paces).values(stage=stage, cost=0, seconds=0, since=now))
    elif finished is None:
        connection.execute(update(paces).where(ours).values(since=now))
    else:
        elapsed = max(0, now - row.since)
        kept = MEMORY_SECONDS / (MEMORY_SECONDS + elapsed)
        sums = {"cost": kept * row.cost + finished, "seconds": kept * row.seconds + elapsed}
        connection.execute(update(paces).where(ours).values(**sums, since=now))
