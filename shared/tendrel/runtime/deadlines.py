"""When work should stop: its time is up, or nobody waits for it any more.

Nothing is interrupted from outside. Work calls `check` where it is safe to stop, and whatever waits asks to
be woken. Outside a request there is no deadline, and none of this has any effect.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tendrel.errors import CutOffError


class AbandonedError(CutOffError):
    """Work that was stopped, since its answer would reach nobody."""


class Deadline:
    """Safe to share between threads."""

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds, self._started = seconds, time.monotonic()
        self._is_abandoned = self.is_lifted = False
        self._wakers: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def remaining(self) -> float | None:
        """In seconds, or None if there is no limit."""
        if self._seconds is None or self.is_lifted:
            return None
        return max(0.0, self._started + self._seconds - time.monotonic())

    def renew(self) -> None:
        """Start the time again, for a transfer that is moving."""
        self._started = time.monotonic()

    def lift(self) -> None:
        """Let the work run to its end, whatever happens from now on. A change must not be half made."""
        self.is_lifted = True

    def abandon(self) -> None:
        with self._lock:
            self._is_abandoned = True
            wakers = [] if self.is_lifted else list(self._wakers)
        for wake in wakers:
            wake()

    def check(self) -> None:
        if self.remaining() == 0:
            raise AbandonedError(
                f"The request was stopped at its deadline of {self._seconds:g} s. "
                "Try again, or ask for less at once."
            )
        if self._is_abandoned and not self.is_lifted:
            raise AbandonedError("The request was stopped, since nobody was waiting for its answer.")

    @contextmanager
    def waking(self, wake: Callable[[], object]) -> Iterator[None]:
        """Call `wake`, from any thread, if the work is abandoned before or during the block."""
        with self._lock:
            self._wakers.append(wake)
            is_late = self._is_abandoned and not self.is_lifted
        try:
            if is_late:
                wake()
            yield
        finally:
            with self._lock:
                self._wakers.remove(wake)


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def current() -> Deadline:
    return _current.get() or Deadline()


def check() -> None:
    """Raise `AbandonedError` if the work in hand should stop."""
    if deadline := _current.get():
        deadline.check()


@contextmanager
def under(deadline: Deadline) -> Iterator[Deadline]:
    """It holds in this block, and in the tasks and threads that copy the block's context."""
    token = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(token)
