"""Running the command as a user would, and reporting figures beside their targets."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

COMMAND = [sys.executable, "-m", "tendrel_cli"]
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    """The peak of the resident memory of all the command's processes together."""


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tendrel-bench-") as folder:
        yield Path(folder)


@contextmanager
def serving(library: Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """The process of a gateway, and its URL."""
    command = [*COMMAND, "serve", "--port", "0", "--data", str(library)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stderr
        try:
            yield server, server.stderr.readline().split()[-1]
        finally:
            server.terminate()


def timed(*arguments: object) -> Cost:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise SystemExit(f"tendrel {arguments[0]} failed")
    return Cost(time.perf_counter() - started, peak / 1e9)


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
