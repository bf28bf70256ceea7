"""How long work reports on itself."""

import time
from collections import defaultdict
from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told a stage, how much is through it, and how much there is, or 0 if that is not known."""


def no_progress(stage: str, done: int, total: int) -> None:
    pass


class Countdown:
    """Reports stages whose time left is known, in milliseconds: those that have passed, and all."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._told_at = progress, time.monotonic()
        self._stage: str | None = None
        self._taken: dict[str, int] = defaultdict(int)

    def tell(self, stage: str, seconds_left: float) -> None:
        if stage != self._stage:
            self.end()
        self._count()
        self._stage, taken = stage, self._taken[stage]
        self._progress(stage, taken, taken + max(1, round(1000 * seconds_left)))

    def end(self) -> None:
        self._count()
        if stage := self._stage:
            self._stage = None
            self._progress(stage, max(1, self._taken[stage]), max(1, self._taken[stage]))

    def _count(self) -> None:
        since, self._told_at = self._told_at, time.monotonic()
        if self._stage:
            self._taken[self._stage] += round(1000 * (self._told_at - since))
