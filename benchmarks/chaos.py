"""The fault run, `make chaos`: real books go in, are replaced and are removed while the suite's processes are
killed and frozen. Then one key searches beside a greedy one.
"""

import random
import signal
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import httpx2

from benchmarks import greedy, reference
from benchmarks.driving import Agreement, compare, running_suite, until_answered
from benchmarks.measuring import report, scratch
from deploy.local import SERVERS, SERVICES, Suite
from tendrel.client import RemoteLibrary
from tendrel.errors import NotFoundError, UnavailableError
from tendrel.library import Library
from tendrel.options import JobState
from tendrel.records import Job
from tendrel.requests import Book, LayerFilter
from tendrel_cli.wiring import open_library

VICTIMS = ("worker-1", *SERVICES, *SERVERS, "gateway")
DOWN_SECONDS = 1
FROZEN_SECONDS = 12
"""Longer than a task's lease, so that a worker wakes up to find that it has lost it."""
RESUME_SECONDS = 60
READY_SECONDS = 3
SPANS = LayerFilter(sources=0)
TOKENS = range(1500, 12_000)


class Blow(NamedTuple):
    victim: str
    how: signal.Signals

    def __str__(self) -> str:
        return f"{self.how.name} to {self.victim}"


BLOWS = [Blow(*it) for it in product(VICTIMS, (signal.SIGKILL, signal.SIGSTOP))]


@dataclass(frozen=True)
class Outcome:
    faults: list[str]
    """Empty if the suite kept its promises."""
    slowest_resumption: float
    slowest_blow: Blow
    slowest_probe: float
    """The seconds that `/readyz` took while another part was down or frozen."""
    repeated_tasks: int
    agreement: Agreement


def short_books(count: int) -> list[Book]:
    """Neighbours in their canons, which share much: four in five are Chinese."""
    chosen = []
    for prefix, share in (("T", count - count // 5), ("D", count // 5)):
        works = (work for work, size in reference.sizes().items() if work[0] == prefix and size in TOKENS)
        chosen += islice(works, share)
    return [Book(id=work, text=text) for work, text in reference.texts(chosen).items()]


def run(suite: Suite, client: RemoteLibrary, books: list[Book], blows: list[Blow], seed: int = 0) -> Outcome:
    """The suite should have one worker, so that its successor has to take over all of its tasks."""
    rng, faults, waits, probes = random.Random(seed), [], [], []
    arriving = rng.sample(books, len(books))
    changed = rng.sample([book.id for book in books], 3 * len(books) // 10)
    removed, replaced = set(changed[::3]), set(changed) - set(changed[::3])
    kept = [book for book in books if book.id not in removed]

    def send(book: Book) -> Job:
        return until_answered(lambda: client.submit(book, idempotency_key=f"{book.id} {len(book.text)}"))

    def change(book: Book, first: Future[Job]) -> Job | None:
        first.result()
        if book.id in replaced:
            return send(book)
        with suppress(NotFoundError):  # an attempt whose answer was lost has removed it
            until_answered(lambda: client.remove(book.id))
        return None

    last: dict[str, Future[Job] | Future[Job | None]] = {}
    with ThreadPoolExecutor(2) as pool:
        due: list[Book] = []
        for turn, blow in enumerate(rng.sample(blows, len(blows))):
            for book in arriving[turn :: len(blows)]:
                draft = book.model_copy(update={"text": book.text[: len(book.text) // 2]})
                last[book.id] = pool.submit(send, draft if book.id in replaced else book)
                due += [book] * (book.id in changed)
            # Some changes meet a book on its way in, and the others one that is being served.
            count = len(due) if turn == len(blows) - 1 else rng.randint(0, len(due))
            for book in [due.pop(0) for _ in range(count)]:
                last[book.id] = pool.submit(change, book, last[book.id])
            time.sleep(rng.uniform(0.05, 1.5))
            status, seconds = _strike(suite, blow)
            probes.append(seconds)
            if status not in (None, 503 if blow.victim == "postgres" else 200):
                faults.append(f"/readyz answered {status} after {blow}")
            restarted = time.monotonic()
            suite.start(blow.victim)
            _await_progress(client)
            waits.append((time.monotonic() - restarted, blow))
    ended = client.finish(job for future in last.values() if (job := future.result()))

    faults += [f"work took {s:.0f} s to resume after {blow}" for s, blow in waits if s > RESUME_SECONDS]
    faults += [
        f"{job.work} is {job.state}: {job.error}"
        for job in ended
        if job.state is not JobState.DONE and job.work not in removed
    ]
    faults += [f"{work} was removed, and is served" for work in removed & {it.id for it in client.works()}]
    for book in kept:
        texts = 1 + (book.id in replaced)
        if client.text(book.id).text != book.text:
            faults.append(f"{book.id} has another text than the last that was sent")
        if max(client.jobs(work=book.id).total, client.work(book.id).revision) > texts:
            faults.append(f"{book.id} has more jobs or revisions than its {texts} texts")
    agreement, differences = _compare_with_undisturbed(client, kept)
    repeated = sum(job.attempts > 1 for job in ended)
    return Outcome(faults + differences, *max(waits), max(probes), repeated, agreement)


def _strike(suite: Suite, blow: Blow) -> tuple[int | None, float]:
    """Return the status and the time of `/readyz` meanwhile. A victim that was killed is left down."""

    def probe_during(pause: float) -> tuple[int | None, float]:
        started, status = time.monotonic(), None
        if blow.victim != "gateway":
            status = httpx2.get(f"{suite.url}/readyz", trust_env=False, timeout=RESUME_SECONDS).status_code
        seconds = time.monotonic() - started
        time.sleep(max(0, pause - seconds))
        return status, seconds

    if blow.how is signal.SIGSTOP:
        with suite.frozen(blow.victim):
            return probe_during(FROZEN_SECONDS)
    suite.stop(blow.victim, how=blow.how)
    return probe_during(DOWN_SECONDS)


def _compare_with_undisturbed(client: RemoteLibrary, books: list[Book]) -> tuple[Agreement, list[str]]:
    with scratch() as folder, open_library(folder) as undisturbed:
        undisturbed.ingest(books)
        agreement = compare(undisturbed, client)
        faults = [
            f"{book.id} has other layers"
            for book in books
            if _layers(undisturbed, book.id) != _layers(client, book.id)
        ]
    faults += [f"only one run has {it.source.ref} with {it.target.ref}" for it in agreement.differing]
    if agreement.same_share < 0.9:
        faults.append(f"only {agreement.same_share:.1%} of the semantic parallels are the same")
    return agreement, faults


def _layers(library: Library | RemoteLibrary, work: str) -> list[dict[str, object]]:
    """Without the revision, which is later for a book that was replaced."""
    return [span.model_dump(exclude={"revision"}) for span in library.layers(work, SPANS)]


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
        least=97,
    )
    report("Semantic parallels with identical ends", 100 * agreement.identical_share, "%")


def main() -> bool:
    """Say whether every promise was kept."""
    with running_suite() as (suite, client):
        outcome = run(suite, client, short_books(200), BLOWS)
        report(
            f"Slowest resumption ({outcome.slowest_blow})",
            outcome.slowest_resumption,
            "s",
            most=RESUME_SECONDS,
        )
        report("Slowest /readyz with a part down or frozen", outcome.slowest_probe, "s", most=READY_SECONDS)
        report("Books that needed a second attempt", outcome.repeated_tasks)
        report_agreement(outcome.agreement)
        print("\n".join(outcome.faults) or "Every book is done once, or removed.", flush=True)
        contest = greedy.run(suite, client)
        greedy.report_contest(contest)
    return not outcome.faults and outcome.slowest_probe <= READY_SECONDS and contest.is_fair


if __name__ == "__main__":
    sys.exit(not main())
