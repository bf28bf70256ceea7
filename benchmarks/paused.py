"""Whether a worker that stops in the middle of a write holds up the writers of other works."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg

from benchmarks.driving import running_suite
from benchmarks.measuring import report
from deploy.local import Suite
from tendrel.client import RemoteLibrary
from tendrel.options import JobState, Pass
from tendrel.requests import Book, Details

CLIENTS = 8
PAUSES = 5
PAUSE_SECONDS = 3
BOOK_CHARACTERS = 5000
CATCH_SECONDS = 120
IN_WRITE = (
    "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL"
)
"""A transaction has an id once it has locked or changed a row."""


def paused() -> None:
    """Eight clients submit and describe works of their own, while the worker is stopped inside a write."""
    numbers = itertools.count()

    def new_book() -> Book:
        rng = random.Random(number := next(numbers))
        text = "".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(BOOK_CHARACTERS))
        return Book(id=f"book-{number}", text=text, passes=[Pass.LITERAL])

    def write(url: str) -> list[float]:
        waits, deadline = [], time.monotonic() + PAUSE_SECONDS
        with RemoteLibrary(url) as own:
            while time.monotonic() < deadline:
                book, started = new_book(), time.monotonic()
                own.submit(book)
                submitted = time.monotonic()
                own.describe(book.id, Details(title="A title", access="staff"))
                waits += [submitted - started, time.monotonic() - submitted]
        return waits

    with running_suite() as (suite, client), ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(write, [suite.url] * CLIENTS))  # warms the gateway, and gives the worker its tasks
        usual = list(itertools.chain(*clients.map(write, [suite.url] * CLIENTS)))
        waits: list[float] = []
        outlasted = 0
        for _ in range(PAUSES):
            with _stopped_in_write(suite) as is_in_write:
                waits += itertools.chain(*clients.map(write, [suite.url] * CLIENTS))
                outlasted += is_in_write()
        while client.jobs([JobState.QUEUED, JobState.RUNNING], limit=1).total:
            time.sleep(0.5)
        undone = client.jobs(limit=1).total - client.jobs([JobState.DONE], limit=1).total
    report(
        f"Longest of {len(waits)} writes of {CLIENTS} clients beside a paused worker", max(waits), "s", most=1
    )
    report(f"Longest of {len(usual)} beside a worker that runs", max(usual), "s")
    report("Pauses in which all writes ended while the worker still held its locks", outlasted, least=PAUSES)
    report("Jobs that are not done once the worker has gone on", undone, most=0)


@contextmanager
def _stopped_in_write(suite: Suite) -> Iterator[Callable[[], bool]]:
    """Stop the worker at random moments, until one is inside a write. Nobody else may be writing."""
    deadline = time.monotonic() + CATCH_SECONDS
    with psycopg.connect(suite.environment["TENDREL_DATABASE_URL"], autocommit=True) as watcher:

        def is_in_write() -> bool:
            return watcher.execute(IN_WRITE).fetchone() != (0,)

        while time.monotonic() < deadline:
            with suite.frozen(*suite.workers):
                time.sleep(0.05)  # for PostgreSQL to finish what it has been sent
                if is_in_write():
                    yield is_in_write
                    return
            time.sleep(random.uniform(0.005, 0.03))
    raise RuntimeError(f"The worker was not caught inside a write in {CATCH_SECONDS} s.")


if __name__ == "__main__":
    paused()
