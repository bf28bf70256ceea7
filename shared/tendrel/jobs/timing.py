"""Timing the tasks that a worker runs, and telling a caller how long its stage will still take."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from tendrel.errors import UnavailableError
from tendrel.options import Stage
from tendrel.runtime.progress import Countdown, Progress, no_progress
from tendrel.store import estimates
from tendrel.store.database import Database

TICK_SECONDS = 1.0
TICK_SHARE = 0.005
"""The most of a core that reports may take. An estimate reads every open task."""


class Stopwatch:
    """Notes the pace of one batch of tasks. Short tasks are noted together, which spares transactions."""

    def __init__(self, database: Database, stage: Stage) -> None:
        self._database, self._stage = database, stage
        self._lock, self._cost, self._noted_at = threading.Lock(), 0.0, time.monotonic()

    def add(self, cost: float) -> None:
        with self._lock:
            self._cost += cost
        if time.monotonic() - self._noted_at >= TICK_SECONDS:
            self.note()

    def note(self) -> None:
        with self._lock:
            cost, self._cost, self._noted_at = self._cost, 0.0, time.monotonic()
        if cost:
            with suppress(UnavailableError), self._database.writing_rows() as connection:
                estimates.note_finish(connection, self._stage, cost)


class Watch:
    """Reports the stage that the `revisions` are in, whichever process runs it."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self.revisions: Collection[int] = ()
        self._database, self._countdown = database, Countdown(progress)
        self._is_heard, self._lock = progress is not no_progress, threading.Lock()

    def tell(self) -> None:
        if self._is_heard and self.revisions:
            with self._lock, suppress(UnavailableError):
                with self._database.autocommit() as connection:
                    present = estimates.present_stage(connection, self.revisions)
                if present:
                    self._countdown.tell(*present)

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Report about every second, since one task can take minutes."""
        ended = threading.Event()

        def tick() -> None:
            pause = TICK_SECONDS
            while not ended.wait(pause):
                before = time.thread_time()
                self.tell()
                pause = max(TICK_SECONDS, (time.thread_time() - before) / TICK_SHARE)

        (ticker := threading.Thread(target=tick, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            ticker.join()
        self._countdown.end()
