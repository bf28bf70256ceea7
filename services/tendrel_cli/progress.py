"""Showing how far long work has come, and how long its present stage will still take."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tendrel.runtime.progress import Progress
from tendrel_cli.output import note

T = TypeVar("T")

LINE_SECONDS = 60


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
        "left:",
        rich.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
        speed_estimate_period=math.inf,  # books differ too much in size for a recent rate to tell
    )
    tasks: dict[str, rich.TaskID] = {}
    told: dict[str, float] = defaultdict(lambda: -math.inf)

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        elif done < total and bars.tasks[tasks[stage]].finished:
            bars.reset(tasks[stage])
        bars.update(tasks[stage], completed=done, total=total)
        if not console.is_terminal and time.monotonic() - told[stage] >= LINE_SECONDS:
            told[stage], task = time.monotonic(), bars.tasks[tasks[stage]]
            left = math.ceil((task.time_remaining or 0) / 60)
            note(f"{stage}: {task.percentage:.0f}%, about {left} min left" if left else f"{stage}...")

    with bars:
        yield show


def tracked(items: Sequence[T], stage: str) -> Iterator[T]:
    with progress() as show:
        for done, item in enumerate(items):
            show(stage, done, len(items))
            yield item
