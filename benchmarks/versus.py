"""This checkout against a checkout of a release, each command of one right after that of the other.

Usage: python -m benchmarks.versus CHECKOUT [PART...]

Times are CPU seconds, those of child processes included, which depend little on the load.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np

from benchmarks import reference
from benchmarks.bilingual import DEVELOPMENT
from benchmarks.canon.latency import passages
from benchmarks.canon.libraries import sample, works
from benchmarks.measuring import Cost, report, run_parts, scratch, serving, timed
from benchmarks.paging import WORK
from tendrel.evaluation.renderings import read_renderings

SAMPLE_CHARACTERS = 6_000_000
RUNS = 3
IDLE_SECONDS = 2
GIVE_PARALLELS = """
import sys
from benchmarks import paging
paging._give_parallels(paging.open_context(paging.Settings.of(sys.argv[1])))
"""
CHECKOUTS = {"release": Path(), "this": reference.ROOT}


def bench() -> None:
    """The bench set's literal pass, and the first page of a work that is then given two million parallels."""
    with scratch() as folder:
        runs = [_ingest(folder / str(run), reference.bench_set(), "literal") for run in range(RUNS)]
        medians = [np.median([cost.cpu_seconds for cost in costs]) for costs in zip(*runs, strict=True)]
        _compare(f"Bench set, literal pass, median of {RUNS}", medians, "s", least=2)
        _compare("The first page of 2M parallels", _of_each(_first_page, folder / "0"), "s", least=5)


def both() -> None:
    """Both passes on a fixed sample of the Taishō, and searches of it."""
    _ingest_and_search(sample(SAMPLE_CHARACTERS), "literal,semantic", least=1.7)


def taisho() -> None:
    """The literal pass on the whole Taishō, and searches of it by wording."""
    _ingest_and_search(works("zh"), "literal", least=2)


def kangyur() -> None:
    """Searches of the Kangyur for the translations of Chinese sentences, timed by the clock."""
    queries = [chinese.text for chinese, _ in read_renderings(DEVELOPMENT)]

    def search(library: Path, name: str) -> list[float]:
        with _gateway(library, name) as (client, used):
            _wait_until_idle(used)
            times = [time.perf_counter()]
            for text in queries:
                client.post("/v1/search", json={"text": text, "to": "bo"}).raise_for_status()
                times.append(time.perf_counter())
        return np.percentile(1000 * np.diff(times[1:]), (50, 95)).tolist()

    with scratch() as folder:
        _ingest(folder, reference.kangyur(), "vectors")
        median, slow = np.median([_of_each(search, folder) for _ in range(RUNS)], axis=0).T
    _compare(f"A search of the Kangyur, median of {len(queries) - 1}", median, "ms")
    _compare("A search of the Kangyur, 95th percentile", slow, "ms", least=1)


def _ingest_and_search(chosen: list[str], passes: str, least: float) -> None:
    with scratch() as folder:
        costs = _ingest(folder, chosen, passes)
        _compare(f"{len(chosen):,} works, {passes}", [it.cpu_seconds for it in costs], "s", least=least)
        _compare("Memory", [it.gigabytes for it in costs], "GB", least=1)
        _compare("Memory without mapped files", [it.own_gigabytes for it in costs], "GB", least=1)
        compare_searches(folder, passages(chosen))


def compare_searches(folder: Path, queries: list[str]) -> None:
    def search(library: Path, name: str) -> tuple[float, ...]:
        with _gateway(library, name) as (client, used):
            _wait_until_idle(used)
            start, times = used(), []
            for text in queries:
                before = used()
                client.post("/v1/search", json={"text": text}).raise_for_status()
                times.append(1000 * (used() - before))
        return times[0], start + times[0] / 1000, *np.percentile(times[1:], (50, 95))

    first, with_start, median, slow = zip(*_of_each(search, folder), strict=True)
    _compare("The first search of a gateway that has come to rest", first, "ms", least=5)
    _compare("The gateway's start and its first search together", with_start, "s")
    _compare(f"A passage search, median of {len(queries) - 1}", median, "ms")
    _compare("A passage search, 95th percentile", slow, "ms", least=2)


def _ingest(folder: Path, chosen: list[str], passes: str) -> list[Cost]:
    files = reference.files(chosen)
    return [
        timed("ingest", *files, "--passes", passes, "--data", folder / name, env=_environment(name))
        for name in CHECKOUTS
    ]


def _first_page(library: Path, name: str) -> float:
    command = [sys.executable, "-c", GIVE_PARALLELS, library]
    subprocess.run(command, cwd=CHECKOUTS[name], env=_environment(name), check=True)
    with _gateway(library, name) as (client, used):
        _wait_until_idle(used)
        before = used()
        client.get(f"/v1/works/{WORK}/parallels").raise_for_status()
        return used() - before


@contextmanager
def _gateway(library: Path, name: str) -> Iterator[tuple[httpx2.Client, Callable[[], float]]]:
    """A client, and a function that reads the gateway's CPU seconds."""
    with (
        serving(library, _environment(name)) as (process, url),
        httpx2.Client(base_url=url, timeout=600, trust_env=False) as client,
    ):
        client.get("/healthz").raise_for_status()
        yield client, lambda: time.clock_gettime(~process.pid << 3 | 2)  # Linux's clock_getcpuclockid


def _wait_until_idle(used: Callable[[], float]) -> None:
    before = 0.0
    while (now := used()) - before > IDLE_SECONDS / 50:
        before = now
        time.sleep(IDLE_SECONDS)


def _of_each(measure: Callable[[Path, str], object], folder: Path) -> list:
    return [measure(folder / name, name) for name in CHECKOUTS]


def _environment(name: str) -> dict[str, str]:
    path = os.pathsep.join(str(CHECKOUTS[name] / part) for part in ("shared", "services"))
    return os.environ | {"PYTHONPATH": path}


def _compare(label: str, values: Sequence[float], unit: str, least: float | None = None) -> None:
    old, new = values
    report(f"{label}: {old:,.2f} {unit} over {new:,.2f} {unit}", round(old / new, 2), "x", least=least)


def _compile() -> None:
    """Fill each checkout's cache of compiled code."""
    with scratch() as folder:
        for name in CHECKOUTS:
            timed("ingest", CHECKOUTS[name] / "examples", "--data", folder / name, env=_environment(name))
            for query in ("有人持燈，暫入其中", "有人持燈，暫入其中" * 9):
                timed("search", query, "--data", folder / name, env=_environment(name))


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1], "services").is_dir():
        sys.exit("Name a checkout of a release first, such as one that `git worktree add` has made.")
    CHECKOUTS["release"] = Path(sys.argv.pop(1)).resolve()
    _compile()
    run_parts(bench, both, taisho, kangyur)
