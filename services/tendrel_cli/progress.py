"""Showing how far long work has come, and how long its present stage will still take."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from tendrel.runtime.progress import Progress
from tendrel_cli.output import note

T = TypeVar("T")

LINE_SECONDS = 60


@dataclass
class _Rate:
    """How fast a stage has gone since it began. Books differ too much in size for a recent rate to tell."""

    began_at: float
    first: int

    def seconds_left(self, done: int, total: int) -> float | None:
        if not self.first < done < total:
            return None
        return (time.monotonic() - self.began_at) * (total - done) / (done - self.first)


def time_left(seconds: float | None) -> str:
    """In words, and no more exactly than an estimate deserves."""
    if seconds is None:
        return ""
    if seconds <= 55:
        return f"about {5 * max(1, math.ceil(seconds / 5))} s left"
    minutes = round(seconds / 60)
    return f"about {minutes} min left" if minutes < 120 else f"about {round(minutes / 60)} h left"


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar for each stage on a terminal. Elsewhere, a line as a stage begins and then every minute."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    bars = rich.Progress(
        rich.SpinnerColumn(),
        "{task.description:<9}",
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        "{task.fields[left]}",
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    )
    tasks: dict[str, rich.TaskID] = {}
    told: dict[str, float] = defaultdict(lambda: -math.inf)

    rates: dict[str, _Rate] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total or None, left="")
        elif done < total and bars.tasks[tasks[stage]].finished:
            bars.reset(tasks[stage])
        if stage not in rates or done < rates[stage].first:
            rates[stage] = _Rate(time.monotonic(), done)
        left = time_left(rates[stage].seconds_left(done, total))
        bars.update(tasks[stage], completed=done, total=total or None, left=left)
        if done == total:  # if it begins again, the pause does not count
            rates.pop(stage, None)
        if not console.is_terminal and time.monotonic() - told[stage] >= LINE_SECONDS:
            told[stage] = time.monotonic()
            note(f"{stage}: {done / total:.0%}, {left}" if left else f"{stage}...")

    with bars:
        yield show


def tracked(items: Sequence[T], stage: str) -> Iterator[T]:
    with progress() as show:
        for done, item in enumerate(items):
            show(stage, done, len(items))
            yield item
