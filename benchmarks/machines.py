"""`make machines`: the suite on groups of processes that share no folder, with a bucket and PostgreSQL."""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks import reference
from benchmarks.chaos import short_books
from benchmarks.driving import compare, open_folder, until_answered
from benchmarks.measuring import report, run_parts, scratch
from benchmarks.paused import paused
from deploy.machines import Machines
from tendrel.client import RemoteLibrary
from tendrel.options import JobState
from tendrel.records import Job
from tendrel.requests import Book, Query
from tendrel_cli.wiring import open_library

RESUME_SECONDS = 10
QUERIES = 20
PAGE = 200


class Loss(NamedTuple):
    faults: list[str]
    open_jobs: int
    """When the group was killed."""
    seconds_without_search: float


@contextmanager
def running(groups: int, cores: list[int] | None = None) -> Iterator[tuple[Machines, RemoteLibrary]]:
    with (
        open_folder() as folder,
        Machines(folder, groups, cores=cores) as machines,
        RemoteLibrary(machines.url) as client,
    ):
        yield machines, client


def answers() -> None:
    """The bench set on two groups against the embedded library, and then with small caches."""
    books = list(map(reference.book, reference.bench_set()))
    with scratch() as folder, open_library(folder) as embedded, running(2) as (machines, client):
        embedded.ingest(books)
        client.ingest(books)
        agreement = compare(embedded, client)
        differing = len(agreement.differing) + agreement.formulaic
        report(f"Literal parallels that differ, of {agreement.literal:,}", differing, most=0)
        same = 100 * agreement.same_share
        report(f"Semantic parallels that are the same, of {agreement.semantic:,}", same, "%", least=97)
        _with_small_caches(machines, client, books, disk_use(folder) // 4)


def scaling() -> None:
    """The same books on one group and on two, each group on a core of its own."""
    books, seconds = short_books(120), []
    for count in (1, 2):
        with running(count, sorted(os.sched_getaffinity(0))[:count]) as (_, client):
            client.ingest(reference.ROOT / "examples")  # so that every part has loaded its models
            started = time.perf_counter()
            client.ingest(books)
            seconds.append(time.perf_counter() - started)
        report(f"{len(books)} books on {count} of the groups", seconds[-1], "s")
    report("Two groups against one", seconds[0] / seconds[1], "x", least=1.5)


def loss() -> None:
    """One of two groups is killed while books go in, and its folder is deleted."""
    with running(2) as (machines, client):
        outcome = lose_a_group(machines, client, short_books(60))
    report("Jobs that were open at the kill", outcome.open_jobs)
    report("The longest wait for a search after it", outcome.seconds_without_search, "s", most=RESUME_SECONDS)
    report("Faults", len(outcome.faults), most=0)
    print(*outcome.faults, sep="\n")


def lose_a_group(machines: Machines, client: RemoteLibrary, books: list[Book]) -> Loss:
    """The first book is served before the others are sent, so that there is something to search."""
    client.ingest(books[:1])
    query = Query(text=books[0].text[20:60])
    for _ in machines.groups:  # each replica loads its models
        client.search(query)
    with RemoteLibrary(machines.url_of(2)) as doomed:
        queued = [doomed.submit(book) for book in books[1:]]
    while not any(job.progress for job in _open_jobs(client)) and _open_jobs(client):
        time.sleep(0.02)
    open_jobs, waits = len(_open_jobs(client)), []
    machines.destroy(2)
    while not waits or _open_jobs(client):
        started = time.monotonic()
        until_answered(lambda: client.search(query))
        waits.append(time.monotonic() - started)
        time.sleep(1)
    faults = [f"{it.work} is {it.state}: {it.error}" for it in client.finish(queued) if it.state != "done"]
    faults += [
        f"{book.id} was not done once"
        for book in books
        if (client.jobs(work=book.id).total, client.work(book.id).revision) != (1, 1)
    ]
    faults += [f"{fault.file} {fault.problem}" for fault in client.verify()]
    with scratch() as folder, open_library(folder) as undisturbed:
        undisturbed.ingest(books)
        differing = compare(undisturbed, client).differing
    faults += [f"only one run has {it.source.ref} with {it.target.ref}" for it in differing]
    return Loss(faults, open_jobs, max(waits))


def disk_use(folder: Path) -> int:
    """Files may come and go meanwhile."""
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(place, name).stat().st_blocks * 512
    return total


def _with_small_caches(machines: Machines, client: RemoteLibrary, books: list[Book], limit: int) -> None:
    rng = random.Random(0)
    places = [(book.text, rng.randrange(len(book.text) - 40)) for book in rng.choices(books, k=QUERIES)]

    def ask() -> list[object]:
        pages = [client.parallels(book.id, limit=PAGE).items for book in books]
        return [*pages, *(list(client.search(Query(text=text[at : at + 40]))) for text, at in places)]

    def fullest() -> int:
        return max(map(disk_use, machines.folder.glob("machine-*/cache/*/")), default=0)

    ask()
    started = time.perf_counter()
    expected, roomy_seconds = ask(), time.perf_counter() - started
    for group in machines.groups:
        machines.destroy(group)
    machines.settings["TENDREL_CACHE_SIZE"] = str(limit)
    machines.up()
    started, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        while not asking.done():
            peak = max(peak, fullest())
            time.sleep(0.1)
    changed = sum(one != other for one, other in zip(expected, asking.result(), strict=True))
    report(f"Answers that differ with caches of {limit / 1e6:.0f} MB, of {len(expected)}", changed, most=0)
    report("The fullest cache at its peak", 100 * peak / limit, "%", most=100)
    report("The fullest cache afterwards", 100 * fullest() / limit, "%", most=100)
    report(
        "Their time over that with warm and ample caches",
        (time.perf_counter() - started) / roomy_seconds,
        "x",
    )


def _open_jobs(client: RemoteLibrary) -> list[Job]:
    return until_answered(lambda: client.jobs([JobState.QUEUED, JobState.RUNNING], limit=1000).items)


if __name__ == "__main__":
    run_parts(answers, scaling, loss, paused)
