"""The fault run, `make chaos`: real books go in while the suite's processes are killed."""

import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice

from benchmarks import reference
from benchmarks.driving import Agreement, compare, running_suite, submit_until_accepted
from benchmarks.measuring import report, scratch
from deploy.local import SERVICES
from tendrel.client import RemoteLibrary
from tendrel.errors import UnavailableError
from tendrel.options import JobState
from tendrel.requests import Book, LayerFilter
from tendrel_cli.wiring import open_library

VICTIMS = ("worker-1", *SERVICES, "redis", "gateway")
DOWN_SECONDS = 1
RESUME_SECONDS = 60
SPANS = LayerFilter(sources=0)
TOKENS = range(1500, 12_000)


@dataclass(frozen=True)
class Outcome:
    faults: list[str]
    """Empty if the suite kept its promises."""
    slowest_resumption: float
    slowest_victim: str
    repeated_tasks: int
    agreement: Agreement


def short_books(count: int) -> list[Book]:
    """Neighbours in their canons, which share much: four in five are Chinese."""
    chosen = []
    for prefix, share in (("T", count - count // 5), ("D", count // 5)):
        works = (work for work, size in reference.sizes().items() if work[0] == prefix and size in TOKENS)
        chosen += islice(works, share)
    return [Book(id=work, text=text) for work, text in reference.texts(chosen).items()]


def run(books: list[Book], kills: int, seed: int = 0) -> Outcome:
    chance, waits = random.Random(seed), []
    arriving = chance.sample(books, len(books))
    victims = islice(cycle(chance.sample(VICTIMS, len(VICTIMS))), kills)
    # One worker, so that killing it stops all work, and its successor has to take over its tasks.
    with running_suite() as (suite, client), ThreadPoolExecutor(2) as pool, scratch() as folder:
        accepted = []
        for turn, victim in enumerate(victims):
            accepted += [pool.submit(submit_until_accepted, client, book) for book in arriving[turn::kills]]
            time.sleep(chance.uniform(0.05, 1.5))
            suite.stop(victim, how=signal.SIGKILL)
            time.sleep(DOWN_SECONDS)
            restarted = time.monotonic()
            suite.start(victim)
            _await_progress(client)
            waits.append((time.monotonic() - restarted, victim))
        ended = client.finish(future.result() for future in accepted)

        faults = [
            f"{job.work} is {job.state}: {job.error}" for job in ended if job.state is not JobState.DONE
        ]
        if (total := client.jobs().total) != len(books) or any(work.revision != 1 for work in client.works()):
            faults.append(f"{len(books)} books have {total} jobs, or a second revision")
        faults += [f"work took {s:.0f} s to resume after {name}" for s, name in waits if s > RESUME_SECONDS]
        with open_library(folder) as undisturbed:
            undisturbed.ingest(books)
            agreement = compare(undisturbed, client)
            faults += [
                f"{book.id} has other layers"
                for book in books
                if list(undisturbed.layers(book.id, SPANS)) != list(client.layers(book.id, SPANS))
            ]
    faults += [f"only one run has {it.source.ref} with {it.target.ref}" for it in agreement.differing]
    if agreement.same_share < 0.9:
        faults.append(f"only {agreement.same_share:.1%} of the semantic parallels are the same")
    return Outcome(faults, *max(waits), sum(job.attempts > 1 for job in ended), agreement)


def _await_progress(client: RemoteLibrary) -> None:
    """Until every job that is open now has moved on, those that the victim had in hand included."""
    deadline, before = time.monotonic() + 2 * RESUME_SECONDS, None
    while time.monotonic() < deadline:
        try:
            jobs = client.jobs([JobState.QUEUED, JobState.RUNNING], limit=1000).items
        except UnavailableError:
            continue
        now = {(job.id, job.progress) for job in jobs}
        if not (before := now if before is None else before & now):
            return
        time.sleep(0.25)


def report_agreement(agreement: Agreement) -> None:
    report(f"Literal parallels that differ, of {agreement.literal:,}", len(agreement.differing), most=0)
    report("Literal parallels that differ in stock wording", agreement.formulaic)
    report(
        f"Semantic parallels that are the same, of {agreement.semantic:,}",
        100 * agreement.same_share,
        "%",
        least=90,
    )
    report("Semantic parallels with identical ends", 100 * agreement.identical_share, "%")


if __name__ == "__main__":
    outcome = run(short_books(200), kills=20)
    report(
        f"Slowest resumption ({outcome.slowest_victim})", outcome.slowest_resumption, "s", most=RESUME_SECONDS
    )
    report("Books that needed a second attempt", outcome.repeated_tasks)
    report_agreement(outcome.agreement)
    print("\n".join(outcome.faults) or "Every book is done, once.")
    sys.exit(bool(outcome.faults))
