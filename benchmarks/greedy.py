"""One key's searches, with and without a greedy key beside it."""

import http.client
import json
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import httpx2
import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.measuring import report
from deploy.local import Suite
from tendrel.client import RemoteLibrary
from tendrel.errors import UnavailableError
from tendrel.options import KeyScope
from tendrel.records import Work
from tendrel.requests import KeyRequest, Query

POSTS, SPANS_IN_POST, SPAN_CHARACTERS = 80, 100, 10_000
PASSAGE_CHARACTERS = 40
PAUSE_SECONDS = 0.05
"""Between the polite key's searches."""
SETTLE_SECONDS = 2
"""For the greedy key's posts to be in hand, and for those that it has abandoned to stop."""
MOST_SLOWDOWN = 3


class Contest(NamedTuple):
    quiet: list[float]
    beside: list[float]
    """The seconds that each of the polite key's searches took."""
    refused: int
    greedy_searches: int
    """Those that were made for the greedy key while the other was searching."""
    abandoned_searches: int
    """Those that were still made for it after it had hung up, and `SETTLE_SECONDS` had passed."""

    @property
    def slowdown(self) -> float:
        return float(np.percentile(self.beside, 95) / np.percentile(self.quiet, 95))

    @property
    def is_fair(self) -> bool:
        return self.slowdown <= MOST_SLOWDOWN and not self.refused


def run(suite: Suite, owner: RemoteLibrary, rounds: int = 4, seconds: float = 6) -> Contest:
    """Quiet and greedy phases alternate, so that whatever else the machine does falls on both alike.

    It makes keys, after which `owner` is refused.
    """
    rng, works = random.Random(0), list(owner.works())
    starts = [(work.id, rng.randrange(work.characters // 2)) for work in rng.choices(works, k=50)]
    passages = [owner.text(work, start, start + PASSAGE_CHARACTERS).text for work, start in starts]
    admin = owner.create_key(KeyRequest(name="operator", scope=KeyScope.ADMIN))
    with RemoteLibrary(suite.url, admin.secret) as operator:
        polite_key, greedy_key = (
            operator.create_key(KeyRequest(name=it)).secret for it in ("polite", "greedy")
        )
    quiet, beside, refused, served, abandoned = [], [], 0, 0, 0

    def search_for(client: RemoteLibrary, seconds: float) -> list[float]:
        nonlocal refused
        times, end = [], time.monotonic() + seconds
        while (started := time.monotonic()) < end:
            try:
                client.search(Query(text=rng.choice(passages)))
            except UnavailableError:
                refused += 1
            times.append(time.monotonic() - started)
            time.sleep(PAUSE_SECONDS)
        return times

    with RemoteLibrary(suite.url, polite_key) as polite:
        for passage in passages:  # so that every kernel is loaded
            polite.search(Query(text=passage))
        for _ in range(rounds):
            with _posting(suite, greedy_key, rng.choices(works, k=SPANS_IN_POST)):
                time.sleep(SETTLE_SECONDS)
                before = _batch_searches(suite)
                beside += search_for(polite, seconds)
                served += _batch_searches(suite) - before
            time.sleep(SETTLE_SECONDS)
            before = _batch_searches(suite)
            quiet += search_for(polite, seconds)
            abandoned += _batch_searches(suite) - before
    return Contest(quiet, beside, refused, served, abandoned)


@contextmanager
def _posting(suite: Suite, key: str, works: list[Work]) -> Iterator[None]:
    """Post many batches of long spans at once, and hang up at the end of the block."""
    spans = [{"work": it.id, "start": 0, "end": min(it.characters, SPAN_CHARACTERS)} for it in works]
    body = json.dumps({"queries": [{"span": span} for span in spans]})
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    with ExitStack() as stack:
        for _ in range(POSTS):
            connection = stack.enter_context(
                closing(http.client.HTTPConnection("127.0.0.1", suite.port("gateway")))
            )
            connection.request("POST", "/v1/searches", body, headers)
        yield


def _batch_searches(suite: Suite) -> int:
    """Each long span asks the index once for its candidates."""
    page = httpx2.get(f"http://127.0.0.1:{suite.port('index-metrics')}/metrics", trust_env=False, timeout=60)
    labels = {"method": "SeedIndex/Candidates", "lane": "batch", "code": "OK"}
    samples = (it for family in text_string_to_metric_families(page.text) for it in family.samples)
    return int(sum(it.value for it in samples if it.name.endswith("_total") and it.labels == labels))


def report_contest(contest: Contest) -> None:
    for name, times in (("Quiet", contest.quiet), ("Beside a greedy key", contest.beside)):
        report(f"{name}, median of {len(times)} searches", 1000 * float(np.median(times)), "ms")
        report(f"{name}, 95th percentile", 1000 * float(np.percentile(times, 95)), "ms")
    report("The one 95th percentile over the other", contest.slowdown, "x", most=MOST_SLOWDOWN)
    report("Searches that were refused", contest.refused, most=0)
    report("Searches made for the greedy key meanwhile", contest.greedy_searches, least=1)
    report("Searches made for it after it had hung up", contest.abandoned_searches, most=0)
