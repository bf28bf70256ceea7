"""The time that a stage will still take."""

import pytest
from sqlalchemy import delete, select, update

from tendrel.jobs import worker
from tendrel.options import Stage
from tendrel.store import clock, estimates, schema, tasks
from tests.texts import literal_book, prose


def test_an_estimate_follows_the_queue_and_the_measured_pace(wired, context):
    jobs = [wired.submit(literal_book(f"book-{n}", prose(200, n))) for n in range(3)]

    def left():
        listed = wired.jobs(limit=3).items[::-1]
        assert wired.job(jobs[-1].id).seconds_left == pytest.approx(listed[-1].seconds_left, abs=5)
        return [job.seconds_left for job in listed]

    with context.database.writing() as connection:
        connection.execute(delete(schema.paces))
        connection.execute(update(schema.tasks).values(cost=100))
    assert left() == pytest.approx([n * 100 * estimates.FIRST_PACE for n in (1, 2, 3)], abs=1)

    def pass_time(connection, seconds):
        connection.execute(update(schema.paces).values(since=clock.now(connection) - seconds))

    with context.database.writing() as connection:  # a slow machine has taken 5 s for each unit of cost
        estimates.note_start(connection, Stage.TOKENS)
        pass_time(connection, 5000)
        estimates.note_finish(connection, Stage.TOKENS, 1000)
    assert left() == pytest.approx([500, 1000, 1500], abs=2)

    with context.database.writing() as connection:
        [lease] = tasks.claim(connection, tasks.open_queues(connection)[0], None, 1, 1)
        pass_time(connection, 300)
    assert left() == pytest.approx([200, 700, 1200], abs=10)

    with context.database.writing() as connection:
        tasks.give_back(connection, lease, "The tokeniser does not answer.")
    assert left()[0] is None


def test_a_later_book_costs_more_and_a_caller_hears_each_stage_from_start_to_end(wired, context):
    jobs = [wired.submit(literal_book(f"book-{n}", prose(200, n))) for n in range(2)]
    heard = []
    worker.run_next(context)
    worker.run_next(context)
    with context.database.reading() as connection:
        first, second = connection.scalars(select(schema.tasks.c.cost).order_by(schema.tasks.c.revision))
    assert first < second
    worker.finish(context, [job.id for job in jobs], lambda *report: heard.append(report))
    assert {stage for stage, _, _ in heard} == {"literal"}
    assert 0 == heard[0][1] < heard[0][2]
    assert heard[-1][1] == heard[-1][2]
    assert wired.job(jobs[0].id).seconds_left is None
