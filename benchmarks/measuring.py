"""Running the command as a user would, and reporting figures beside their targets."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks import reference
from tendrel.runtime.threads import CORES

COMMAND = [sys.executable, "-m", "tendrel_cli"]
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    gigabytes: float = 0
    """The peak of the resident memory of all the command's processes together. A shared page counts once."""
    own_gigabytes: float = 0
    """The same without mapped files, which the system takes back when memory is short."""
    cpu_seconds: float = 0
    """Of all its processes. They are known only when the command has ended."""

    def __add__(self, other: "Cost") -> "Cost":
        peaks = max(self.gigabytes, other.gigabytes), max(self.own_gigabytes, other.own_gigabytes)
        return Cost(self.seconds + other.seconds, *peaks, self.cpu_seconds + other.cpu_seconds)


def run_parts(*parts: Callable[[], None]) -> None:
    """Those that the command line names, or all."""
    named = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - named.keys():
        sys.exit(f"There is no part {unknown.pop()!r}. Choose from {', '.join(named)}.")
    if not reference.GOLD.is_dir():
        sys.exit(f"The reference data is not in {reference.DATA}. Set TENDREL_REFERENCE_DATA to its folder.")
    os.environ["TENDREL_REFERENCE_DATA"] = str(reference.DATA)
    print(f"On {CORES} cores.")
    for name in sys.argv[1:] or named:
        print(f"\n{name}: {named[name].__doc__}", flush=True)
        named[name]()


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tendrel-bench-") as folder:
        yield Path(folder)


@contextmanager
def serving(library: Path, env: dict[str, str] | None = None) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """The process of a gateway, and its URL."""
    command = [*COMMAND, "serve", "--port", "0", "--data", str(library)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=env) as server:
        assert server.stderr
        try:
            yield server, server.stderr.readline().split()[-1]
        finally:
            server.terminate()


def timed(*arguments: object, env: dict[str, str] | None = None) -> Cost:
    *_, cost = watch(*arguments, env=env)
    return cost


def watch(*arguments: object, env: dict[str, str] | None = None) -> Iterator[Cost]:
    """Run the command, and yield its cost so far every few seconds and at its end."""
    started = told = time.perf_counter()
    peaks, pause, used = Cost(), 0.0, _children_seconds()
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, env=env)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(pause):
                raise SystemExit(f"tendrel {arguments[0]} failed")
            yield peaks + Cost(time.perf_counter() - started, cpu_seconds=_children_seconds() - used)
            return
        now = time.perf_counter()
        peaks += _memory(process)
        pause = max(
            SAMPLE_SECONDS, 50 * (time.perf_counter() - now)
        )  # reading a large process's pages is slow
        if now - told > 5:
            told = now
            yield peaks + Cost(now - started)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(process: psutil.Process) -> Cost:
    with suppress(psutil.Error):
        each = [it.memory_full_info() for it in (process, *process.children(recursive=True))]
        return Cost(0, sum(it.pss for it in each) / 1e9, sum(it.rss - it.shared for it in each) / 1e9)
    return Cost()


def rows(*arguments: object, env: dict[str, str] | None = None) -> list[dict[str, Any]]:
    command = [*COMMAND, *map(str, arguments), "--format", "jsonl"]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=env).stdout
    return list(map(json.loads, output.splitlines()))


def report(
    name: str, value: float, unit: str = "", *, least: float | None = None, most: float | None = None
) -> None:
    verdict = ""
    if least is not None:
        verdict = f"{'met' if value >= least else 'MISSED'}: at least {least:g}"
    if most is not None:
        verdict = f"{'met' if value <= most else 'MISSED'}: at most {most:g}"
    shown = f"{value:,}" if isinstance(value, int) else f"{value:,.{1 if value > 1 else 3}f}"
    print(f"{name:<78} {shown:>10} {unit:<3} {verdict}".rstrip(), flush=True)


def write_sample(name: str, pairs: Iterable[tuple[str, str]]) -> None:
    """For labelling. A long span is cut short."""
    lines = ("\t".join(" ".join(it.split())[:400] for it in pair) + "\n" for pair in pairs)
    (path := reference.ROOT / "build" / "samples" / f"{name}.tsv").parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")
    print(f"A sample to label is in {path.relative_to(reference.ROOT)}.")
