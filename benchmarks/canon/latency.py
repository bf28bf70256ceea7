"""How long a person waits when the whole Taishō is in the library."""

import itertools
import subprocess
import time
from collections.abc import Callable
from functools import partial
from random import Random

import httpx2
import numpy as np

from benchmarks import reference
from benchmarks.canon.ingests import taisho_literal
from benchmarks.canon.libraries import TAISHO, warm_up, works
from benchmarks.measuring import COMMAND, report, rows, scratch, serving, timed
from tendrel.options import Sort
from tendrel_cli.wiring import open_library

FILTERS = [
    {},
    {"min_similarity": 0.8, "min_length": 15, "max_cooccurrences": 40, "exclude": ["T0374", "T1558"]},
    {"start": 300_000, "end": 302_000, "include_category": "般若部", "kind": "literal"},
]
NEW_BOOK = "T1585", 100_000
"""So much of a work that is often quoted. Its own copy in the library is one more partner."""


def gateway() -> None:
    """Pages of the work that has most parallels, and searches for passages with a slip in each."""
    taisho_literal()
    longest = sorted(works("zh"), key=reference.sizes().get)[-25:]
    with open_library(TAISHO, create=False) as library:
        firsts = {work: _seconds(partial(library.parallels, work, limit=1)) for work in longest}
        total, work = max((library.parallels(work, limit=1).total, work) for work in longest)
    report(f"The first read of {work}, which has {total:,} parallels", firsts[work], "s")
    with serving(TAISHO) as (_, url), httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
        pages, searches = _pages(client, work), _searches(client)
    report(f"A page of 100, median of {len(pages)}", np.median(pages), "ms")
    report("A page of 100, slowest", max(pages), "ms", most=100)
    report("A passage search, the first", searches[0], "ms")
    report(f"A passage search, median of {len(searches) - 1}", np.median(searches[1:]), "ms")
    report("A passage search, 95th percentile", np.percentile(searches[1:], 95), "ms", most=200)


def commands() -> None:
    """From start to end, the median of seven."""
    taisho_literal()
    for arguments, most in ((["--help"], 0.3), (["parallels", "T0251", "--data", str(TAISHO)], 1)):
        run = partial(subprocess.run, [*COMMAND, *arguments], capture_output=True, check=True)
        report(
            f"tendrel {' '.join(arguments[:2])}", np.median([_seconds(run) for _ in range(7)]), "s", most=most
        )


def arrival() -> None:
    """One new book into the full library, by the command. It is removed again."""
    taisho_literal()
    warm_up()
    work, size = NEW_BOOK
    with scratch() as folder:
        (file := folder / "new-book.txt").write_text(reference.book(work).text[:size], encoding="utf-8")
        for name, passes, most in (
            ("literal parallels", "literal", 5),
            ("everything", "literal,semantic", 30),
        ):
            cost = timed("ingest", file, "--passes", passes, "--data", TAISHO)
            found = len(rows("parallels", file.stem, "--data", TAISHO))
            timed("remove", file.stem, "--data", TAISHO)
            report(f"A new book of {size:,} characters: {name} ({found:,})", cost.seconds, "s", most=most)


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def _pages(client: httpx2.Client, work: str) -> list[float]:
    route, times = f"/v1/works/{work}/parallels", []
    client.get(route).raise_for_status()
    for where, sort in itertools.product(FILTERS, Sort):
        cursor = {}
        for _ in range(5):
            answer = client.get(route, params=where | cursor | {"sort": sort.value}).raise_for_status()
            times.append(1000 * answer.elapsed.total_seconds())
            cursor = {"cursor": following} if (following := answer.json()["next_cursor"]) else {}
    return times


def _searches(client: httpx2.Client) -> list[float]:
    answers = (client.post("/v1/search", json={"text": text}) for text in passages(works("zh")))
    return [1000 * answer.raise_for_status().elapsed.total_seconds() for answer in answers]


def passages(among: list[str]) -> list[str]:
    """A passage from each of 101 of the works, with a slip in its middle."""
    rng, found = Random(0), []
    for text in reference.texts(rng.sample(among, 101)).values():
        start, size = rng.randrange(max(len(text) - 80, 1)), rng.randrange(15, 80)
        slip = start + size // 2
        found.append(f"{text[start:slip]}之{text[slip + 1 : start + size]}")
    return found
