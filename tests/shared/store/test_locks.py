"""Writers that overlap on a real PostgreSQL. A write is stalled before its commit, with its locks."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from sqlalchemy import text, update

from tendrel.errors import ConflictError, ForbiddenError, NotFoundError, UnavailableError
from tendrel.jobs import stages, worker
from tendrel.options import ChangeKind, JobState, Pass, Stage
from tendrel.requests import Details, WebhookRequest
from tendrel.store import catalogue, database, ledger, revisions, schema, tasks
from tests.texts import EXAMPLES, literal_book, partners, prose

SUTRA, COMMENTARY = EXAMPLES["lamp-sutra"], EXAMPLES["lamp-commentary"]
RIVAL = prose(40, "a preface") + SUTRA
PATIENCE = 60
EVERYONE = frozenset({"public"})
on_postgresql = pytest.mark.parametrize("wiring", ["suite"], indirect=True)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(8) as pool:
        yield pool


@pytest.fixture
def stalled(monkeypatch, threads):
    """In `with stalled(action)`, the action's `nth` write is held before its commit."""
    real, plans = database.committing, {}
    monkeypatch.setattr(database, "IDLE_SECONDS", 10 * PATIENCE)  # so that no wait is ended by a timeout

    @contextmanager
    def committing(connection):
        with real(connection):
            yield
            if plan := plans.get(threading.get_ident()):
                plan.pop(0)()

    @contextmanager
    def stall(action, nth=1):
        reached, released = threading.Event(), threading.Event()

        def run():
            plans[threading.get_ident()] = [int] * (nth - 1) + [lambda: (reached.set(), released.wait())]
            return action()

        outcome = threads.submit(run)
        try:
            assert reached.wait(PATIENCE), outcome.result(0)
            yield outcome
        finally:
            released.set()
        outcome.exception(PATIENCE)

    monkeypatch.setattr(database, "committing", committing)
    return stall


def lease(context, stage):
    """Run the jobs until one is at a stage, and lease its task."""
    while True:
        with context.database.writing_rows() as connection:
            for queue in tasks.open_queues(connection):
                if queue.stage is stage and queue.due:
                    return tasks.claim(connection, queue, None, 1, 1)
        assert worker.run_next(context)


def until_blocked(context):
    deadline = time.monotonic() + PATIENCE
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    with context.database.autocommit() as connection:
        while not connection.scalar(text(waiting)):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def told(library, cursor):
    feed = library.changes(cursor)
    return [(change.work, change.kind) for change in feed.items], feed.next_cursor


@on_postgresql
def test_a_stalled_publication_holds_up_no_other_work_and_no_cursor_passes_it(
    wired, context, stalled, threads
):
    wired.ingest([literal_book("sutra", SUTRA)])
    wired.create_webhook(WebhookRequest(url="https://example.org/hook", events=["jobs.ended"]))
    late = wired.submit(literal_book("commentary", COMMENTARY))
    leases = lease(context, Stage.LITERAL)

    def others():
        wired.describe("sutra", Details(access="staff"))
        wired.ingest([literal_book("rival", RIVAL)])
        wired.choose_method(aliases=True)
        [message] = wired.claim_messages()
        wired.settle_message(message, None)
        return wired.changes().next_cursor

    with stalled(lambda: stages.compare_literally(context, leases)):
        cursor = threads.submit(others).result(PATIENCE)
    changed, _ = told(wired, cursor)
    assert changed == [("commentary", "updated"), ("rival", "parallels"), ("sutra", "parallels")]
    assert partners(wired, "commentary") == {"sutra", "rival"}
    assert [job.id for it in wired.claim_messages() for job in it.events.values()] == [late.id]
    assert "sutra" not in {it.work for it in wired.seen_with(EVERYONE).changes().items}


@on_postgresql
def test_the_book_whose_turn_is_committed_last_compares_the_pair(wired, context, stalled, monkeypatch):
    monkeypatch.setattr(tasks, "INDEXING", ())  # so that two batches of seeds can be under way
    wired.submit(literal_book("sutra", SUTRA))
    first = lease(context, Stage.SEEDS)
    with stalled(lambda: stages.index_seeds(context, first)):
        wired.ingest([literal_book("rival", RIVAL)])
    wired.run_jobs()
    with context.database.autocommit() as connection:
        pairs = [(it.owner, it.partner) for it in ledger.listings(connection, 2) if it.partner != it.owner]
    assert pairs == [(1, 2)]


@on_postgresql
def test_a_work_that_is_published_during_a_restriction_is_told_of_it(wired, context, stalled):
    wired.ingest([literal_book("sutra", SUTRA)])
    public = wired.seen_with(EVERYONE)
    with stalled(lambda: wired.describe("sutra", Details(access="staff"))):
        wired.ingest([literal_book("rival", RIVAL)])
        assert partners(public, "rival") == {"sutra"}
        cursor = public.changes().next_cursor
    assert told(public, cursor)[0] == [("sutra", ChangeKind.REMOVED), ("rival", ChangeKind.PARALLELS)]
    assert partners(public, "rival") == set()


@on_postgresql
def test_a_restriction_is_not_lost_to_a_writer_of_the_same_work(wired, context, stalled, threads):
    restricted = literal_book("T0251", SUTRA, access="staff")
    with stalled(lambda: wired.submit(restricted), nth=2):
        outsider = threads.submit(wired.seen_with(EVERYONE).submit, literal_book("T251", RIVAL))
        until_blocked(context)
    assert isinstance(outsider.exception(PATIENCE), ForbiddenError)
    with stalled(lambda: wired.describe("T251", Details(access="abbot"))):
        titled = threads.submit(wired.describe, "T0251", Details(title="Heart"))
        until_blocked(context)
    assert (titled.result(PATIENCE).access, titled.result().title) == ("abbot", "Heart")


@on_postgresql
def test_an_external_id_and_an_idempotency_key_are_each_taken_once(wired, context, stalled, threads):
    book = literal_book("one", SUTRA, external_id="urn:x:1")
    with stalled(lambda: wired.submit(book, "key"), nth=2):
        same_id = threads.submit(wired.submit, literal_book("two", RIVAL, external_id="urn:x:1"))
        until_blocked(context)
        same_key = threads.submit(wired.submit, literal_book("three", RIVAL), "key")
    for refused, cause in ((same_id, "has the external id"), (same_key, "came with another book")):
        with pytest.raises(ConflictError, match=cause):
            refused.result(PATIENCE)


@on_postgresql
def test_a_claim_passes_over_what_a_stalled_claim_has_locked(wired, context, stalled, threads):
    for work in ("one", "other"):
        wired.submit(literal_book(work, SUTRA))
    with stalled(lambda: lease(context, Stage.TOKENS)) as first:
        threads.submit(wired.describe, "one", Details(title="Described")).result(PATIENCE)
        [second] = threads.submit(lease, context, Stage.TOKENS).result(PATIENCE)
    assert (first.result()[0].work, second.work) == ("one", "other")


@on_postgresql
def test_a_writer_that_waits_to_be_alone_lets_others_by(wired, context, stalled, threads):
    wired.submit(literal_book("sutra", SUTRA))
    with stalled(lambda: wired.describe("sutra", Details(title="Lamp"))):
        alone = threads.submit(wired.choose_method, aliases=False)
        until_blocked(context)
        threads.submit(wired.submit, literal_book("rival", RIVAL)).result(PATIENCE)
        assert not alone.done()
    alone.result(PATIENCE)
    assert not wired.method().aliases


@on_postgresql
def test_the_server_takes_a_stalled_writers_locks_away(wired, context, stalled, threads, monkeypatch):
    wired.submit(literal_book("sutra", SUTRA))
    monkeypatch.setattr(database, "IDLE_SECONDS", 1)
    with stalled(lambda: wired.describe("sutra", Details(title="Lost"))) as lost:
        monkeypatch.setattr(database, "IDLE_SECONDS", PATIENCE)
        assert threads.submit(wired.describe, "sutra", Details(author="Kept")).result(PATIENCE).title is None
    assert isinstance(lost.exception(), UnavailableError)


@on_postgresql
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*had the label staff")
def test_writers_at_random_never_deadlock_and_leave_the_library_whole(wired, context, threads):
    works, has_ended = ["a", "b", "c"], threading.Event()

    def client(seed):
        rng = random.Random(seed)
        for _ in range(15):
            work = rng.choice(works)
            with suppress(NotFoundError, ConflictError):
                job = wired.submit(literal_book(work, SUTRA + prose(20, rng.randrange(2))))
                rng.choice([
                    lambda work=work: wired.remove(work),
                    lambda work=work: wired.describe(work, Details(access=rng.choice(["public", "staff"]))),
                    lambda job=job: wired.retry(wired.cancel(job.id).id),
                ])()  # fmt: skip

    def work():
        while not has_ended.wait(0.01):
            worker.run_next(context)

    workers = [threads.submit(work) for _ in range(2)]
    try:
        list(threads.map(client, range(4)))
    finally:
        has_ended.set()
    assert [it.result(PATIENCE) for it in workers] == [None, None]
    wired.ingest(literal_book(work, SUTRA) for work in works)
    wired.run_jobs()
    assert [partners(wired, work) - {work} for work in works] == [set(works) - {work} for work in works]
    assert not wired.jobs([JobState.QUEUED, JobState.RUNNING, JobState.FAILED]).items
    with context.database.autocommit() as connection:
        assert len(ledger.revisions_with_pass(connection, Pass.LITERAL)) == len(works)


def test_no_file_is_written_while_a_write_is_open(wired, context, monkeypatch):
    real, writing, written = database.committing, set(), []

    @contextmanager
    def committing(connection):
        writing.add(threading.get_ident())
        with real(connection):
            yield
        writing.discard(threading.get_ident())

    monkeypatch.setattr(database, "committing", committing)
    monkeypatch.setattr("os.fsync", lambda _: written.append(threading.get_ident() in writing))
    for words in (SUTRA, RIVAL):
        wired.ingest([literal_book("sutra", words)])
    wired.finish([wired.revert("sutra")])
    assert set(written) == {False}


def test_a_text_that_was_stored_before_another_came_still_replaces_it(wired, context, monkeypatch):
    write = context.files.write_text

    def overtaken(revision, stored):
        monkeypatch.setattr(context.files, "write_text", write)
        wired.ingest([literal_book("work", RIVAL)])
        write(revision, stored)

    monkeypatch.setattr(context.files, "write_text", overtaken)
    wired.ingest([literal_book("work", SUTRA)])
    assert (wired.work("work").revision, wired.work("work").characters) == (2, len(SUTRA))
    assert not context.files.folder(1).exists()


def test_a_text_that_is_refused_or_abandoned_does_not_stay(wired, context, monkeypatch):
    wired.submit(literal_book("work", SUTRA))
    with pytest.raises(ConflictError, match="another text"):
        wired.submit(literal_book("work", RIVAL), replace=False)
    assert not context.files.folder(2).exists()

    with monkeypatch.context() as patch:  # as if the process were killed
        patch.setattr(catalogue, "lock_named", lambda *_: 1 / 0)
        patch.setattr(revisions, "release", lambda *_: False)
        with pytest.raises(ZeroDivisionError):
            wired.submit(literal_book("other", RIVAL))
    worker.keep_up(context)
    assert context.files.folder(3).exists()
    with context.database.writing() as connection:
        earlier = schema.revisions.c.reserved_at - 3 * revisions.RESERVED_SECONDS
        connection.execute(update(schema.revisions).values(reserved_at=earlier))
    worker.keep_up(context)
    assert not context.files.folder(3).exists()
