"""Jobs and their tasks, in both wirings."""

import time
from dataclasses import replace
from unittest.mock import Mock

import pytest
from sqlalchemy import select, update

from tendrel.errors import ConflictError, UnavailableError
from tendrel.jobs import stages, worker
from tendrel.library import Library
from tendrel.options import JobState, Kind, Pass, Stage
from tendrel.requests import Book
from tendrel.store import schema, tasks
from tendrel.store.tasks import MAX_ATTEMPTS, LeaseLostError
from tests.texts import EXAMPLES, everything, literal_book, partners, quoting_books

SUTRA, COMMENTARY, RIVAL = (EXAMPLES[f"lamp-{name}"] for name in ("sutra", "commentary", "retranslation"))


@pytest.fixture
def spoil(monkeypatch):
    """Make a stage raise an error for one work, as often as there are errors."""
    monkeypatch.setattr(tasks, "BACK_OFF_SECONDS", 0)
    monkeypatch.setattr(tasks, "OUTAGE_SECONDS", 0)

    def spoiled(stage, work, errors):
        def run(context, leases, real=stages.STAGES[stage]):
            if errors and work in [lease.work for lease in leases]:
                raise errors.pop()
            real(context, leases)

        monkeypatch.setitem(stages.STAGES, stage, run)

    return spoiled


def claim_and_die(context):
    with context.database.writing() as connection:
        leases = tasks.claim(connection, tasks.open_queues(connection)[0], None, 1, 1)
        connection.execute(update(schema.tasks).values(due=0))
    return leases


def test_a_job_shows_its_stages_and_progress(wired, context):
    job, seen = wired.submit(Book(id="sutra", text=SUTRA)), []
    while worker.run_next(context):
        seen.append(((job := wired.job(job.id)).stage, job.progress, len(job.passes_done)))
    assert seen == [
        ("seeds", 0.2, 0),
        ("literal", 0.4, 0),
        ("vectors", 0.6, 1),
        ("semantic", 0.8, 2),
        (None, 1, 3),
    ]


@pytest.mark.parametrize("stage", [Stage.LITERAL, Stage.SEEDS])
def test_a_book_that_keeps_failing_is_parked_and_blocks_no_other(wired, spoil, stage):
    spoil(stage, "rival", [MemoryError("too much")] * MAX_ATTEMPTS)
    texts = {"sutra": SUTRA, "rival": RIVAL, "commentary": COMMENTARY}
    ended = wired.ingest(literal_book(work, text) for work, text in texts.items())
    assert [job.state for job in ended] == ["done", "failed", "done"]
    assert (ended[1].stage, ended[1].attempts, ended[1].error) == (
        stage,
        MAX_ATTEMPTS,
        "MemoryError: too much",
    )
    assert wired.jobs([JobState.FAILED]).items == [ended[1]]
    assert partners(wired, "sutra") == {"commentary"}

    [job] = wired.finish([wired.retry(ended[1].id)])
    assert (job.state, job.attempts, job.error, len(wired.works())) == ("done", 1, None, 3)


@pytest.mark.parametrize("wiring", ["suite"], indirect=True)
@pytest.mark.parametrize("skew", [-3600, 3600])
def test_a_lease_holds_between_machines_whose_clocks_differ(wired, context, monkeypatch, skew):
    wired.submit(Book(id="sutra", text=SUTRA))
    real = time.time
    with context.database.writing() as connection:
        [queue] = tasks.open_queues(connection)
        monkeypatch.setattr(time, "time", lambda: real() - skew)
        assert len(tasks.claim(connection, queue, None, 1, 1)) == 1
        monkeypatch.setattr(time, "time", lambda: real() + skew)
        assert tasks.claim(connection, queue, None, 1, 1) == []
        due = connection.scalar(select(schema.tasks.c.due))
    assert due == pytest.approx(real() + tasks.LEASE_SECONDS, abs=60)


def test_an_outage_costs_no_attempt(wired, spoil):
    spoil(Stage.TOKENS, "sutra", [UnavailableError("down")] * 3 * MAX_ATTEMPTS)
    [job] = wired.ingest([literal_book("sutra", SUTRA)])
    assert (job.state, job.attempts) == ("done", 1)


def test_a_book_that_keeps_killing_its_worker_is_parked(wired, context):
    job = wired.submit(literal_book("sutra", SUTRA))
    assert [len(claim_and_die(context)) for _ in range(MAX_ATTEMPTS + 1)] == [1] * MAX_ATTEMPTS + [0]
    assert "died 5 times" in wired.job(job.id).error


def test_tasks_that_failed_twice_run_one_at_a_time(wired, context):
    for work in ("one", "other"):
        wired.submit(literal_book(work, SUTRA))
    with context.database.writing() as connection:
        connection.execute(update(schema.tasks).values(attempts=tasks.ISOLATE_AFTER_ATTEMPTS))
        [line] = tasks.open_queues(connection)
        assert [len(tasks.claim(connection, line, None, 1, 1)) for _ in range(2)] == [1, 0]


def test_a_worker_that_lost_its_lease_can_write_nothing_at_any_stage(wired, context):
    def stored():
        files = {path: path.stat().st_mtime_ns for path in context.files.root.glob("[ri]*/**/*.arrow")}
        return wired.job(job.id), wired.changes(), files, sorted(context.files.root.rglob("*.parquet"))

    wired.ingest([Book(id="verses", text=EXAMPLES["ferry-verses"])])
    job, seen = wired.submit(Book(id="commentary", text=EXAMPLES["ferry-commentary"])), []
    while stage := wired.job(job.id).stage:
        stale, current = claim_and_die(context), claim_and_die(context)
        before = stored()
        with pytest.raises(LeaseLostError):
            stages.STAGES[stage](context, stale)
        assert stored() == before
        stages.STAGES[stage](context, current)
        seen.append(stage)
    assert seen == [stage for stage in Stage if stage is not Stage.ALIGNMENT]


def test_tokens_that_are_written_after_the_lease_is_lost_change_nothing(wired, context, monkeypatch):
    job = wired.submit(literal_book("sutra", SUTRA))
    stale, write, seen = claim_and_die(context), context.files.write_tokens, []

    def overtaken(revision, tokens):
        monkeypatch.setattr(context.files, "write_tokens", write)
        stages.tokenize(context, claim_and_die(context))
        seen.extend((wired.job(job.id), (context.files.folder(1) / "tokens.arrow").read_bytes()))
        write(revision, tokens)

    monkeypatch.setattr(context.files, "write_tokens", overtaken)
    with pytest.raises(LeaseLostError):
        stages.tokenize(context, stale)
    assert seen == [wired.job(job.id), (context.files.folder(1) / "tokens.arrow").read_bytes()]


def test_a_cancelled_job_keeps_its_finished_passes_and_can_be_retried(wired):
    wired.ingest([Book(id="rival", text=RIVAL)])
    job = wired.submit(Book(id="sutra", text=SUTRA))
    [job] = wired.finish(
        [job], lambda stage, done, _: (stage, done) == ("semantic", 0) and wired.cancel(job.id)
    )
    assert (job.state, wired.work("sutra").passes) == ("cancelled", [Pass.LITERAL, Pass.VECTORS])
    assert partners(wired, "sutra") == set()

    wired.finish([wired.retry(job.id)])
    assert partners(wired, "sutra") == {"rival"}
    for action in (wired.cancel, wired.retry):
        with pytest.raises(ConflictError, match="is done"):
            action(job.id)


def test_the_job_of_a_removed_work_cannot_be_retried(wired):
    job = wired.submit(literal_book("sutra", SUTRA))
    wired.remove("sutra")
    with pytest.raises(ConflictError, match="removed or replaced"):
        wired.retry(job.id)


def test_jobs_are_paged_newest_first(wired):
    ids = [wired.submit(literal_book(f"work-{number}", SUTRA)).id for number in range(5)]
    first = wired.jobs(limit=3)
    rest = wired.jobs(cursor=first.next_cursor)
    assert ([job.id for job in first.items + rest.items], first.total, rest.next_cursor) == (
        ids[::-1],
        5,
        None,
    )
    assert [job.id for job in wired.jobs(work="work-1").items] == [ids[1]]


def test_a_late_repeat_of_a_submission_does_not_undo_a_newer_text(wired):
    [first] = wired.finish([wired.submit(literal_book("work", SUTRA), "once")])
    wired.ingest([literal_book("work", RIVAL)])
    assert wired.submit(literal_book("work", SUTRA), "once") == first
    assert not wired.run_jobs()
    with pytest.raises(ConflictError, match="another book"):
        wired.submit(literal_book("work", COMMENTARY), "once")


@pytest.mark.slow_in_the_suite
def test_a_large_book_is_compared_in_chunks_with_the_same_results(context, library_elsewhere, monkeypatch):
    texts = quoting_books(6) | {"sutra": SUTRA, "rival": RIVAL}
    books = [Book(id=work, text=text) for work, text in texts.items()]
    library_elsewhere.ingest(books)
    spies = {stage: Mock(wraps=stages.STAGES[stage]) for stage in (Stage.LITERAL, Stage.SEMANTIC)}
    for stage, spy in spies.items():
        monkeypatch.setitem(stages.STAGES, stage, spy)
    (chunked := Library(replace(context, chunk_tokens=90))).ingest(books)
    assert spies[Stage.LITERAL].call_count == spies[Stage.SEMANTIC].call_count > 4 * len(books)
    ours, theirs = everything(chunked), everything(library_elsewhere)
    assert sum(row["kind"] is Kind.SEMANTIC for row in ours) > 50
    assert ours == theirs
    assert {row["kind"] for row in ours} == set(Kind)
