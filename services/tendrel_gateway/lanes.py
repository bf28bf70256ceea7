"""Turns at the gateway's threads, shared fairly between callers.

Routes that may wait long have lanes of their own, so that they leave room for all others.
"""

import asyncio
import inspect
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import NamedTuple, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Request

from tendrel.errors import TooManyRequestsError
from tendrel.runtime import deadlines
from tendrel.runtime.threads import CORES, in_background

P = ParamSpec("P")
R = TypeVar("R")

KEEP_SHARE_SECONDS = 5
"""A caller keeps its share for so long after its last turn, which covers the pauses between its requests."""
LEAST_SHARE = 8
"""However many callers there are, each may fill one in so many of the waiting places: a reader's burst."""


class RequestInfo(NamedTuple):
    """What the lanes know of a request."""

    caller: str
    """Its key, or its address if it has none."""
    is_change: bool = False
    """A change that has got its turn runs to its end."""


_request: ContextVar[RequestInfo] = ContextVar("request")


@contextmanager
def request_context(info: RequestInfo) -> Iterator[None]:
    token = _request.set(info)
    try:
        yield
    finally:
        _request.reset(token)


@dataclass
class _Queue:
    """One caller's requests in one lane."""

    running: int = 0
    waiting: deque[Future[None]] = field(default_factory=deque)
    last_turn: float = field(default_factory=time.monotonic)
    """When its last turn began or ended. A new caller goes behind those that are waiting."""


class Lane:
    """A decorator for routes.

    A lone caller may take all `threads`. Several get equal shares, and the one with the fewest turns running
    goes next. The `spare` threads are for callers with none, so that a newcomer need not wait.
    """

    def __init__(self, name: str, threads: int, spare: int, waiting: int, *, is_heavy: bool = False) -> None:
        """In a lane that `is_heavy`, each turn slows the others down.

        So a caller's share is kept free between requests, and only one of its turns has the usual priority.
        """
        self.threads, self._spare = threads, spare
        self._name, self._waiting, self._is_heavy = name, waiting, is_heavy
        self._queues: dict[str, _Queue] = {}
        self._running = 0
        self._lock = threading.Lock()  # a process may have several event loops

    def __call__(self, route: Callable[P, R]) -> Callable[P, Awaitable[R]]:
        @wraps(route)
        async def in_lane(*arguments: P.args, **named: P.kwargs) -> R:
            return await self.run(partial(route, *arguments, **named))

        return in_lane

    async def run(self, function: Callable[[], R], *, is_continuation: bool = False) -> R:
        """Call it in a thread. A sequel is a later step of a request, and is never refused."""
        async with self.turn(is_continuation=is_continuation) as is_only:
            if self._is_heavy and (is_continuation or not is_only):
                function = partial(in_background, function)
            return await to_thread.run_sync(function, limiter=CapacityLimiter(1))  # the turn is the limit

    @asynccontextmanager
    async def turn(self, *, is_continuation: bool = False) -> AsyncIterator[bool]:
        """Wait for a turn, and say whether it is the only one that the caller has or waits for."""
        info, deadline, granted = _request.get(), deadlines.current(), Future[None]()
        with self._lock:
            queue = self._queues.setdefault(info.caller, _Queue())
            if not is_continuation:
                self._check_share(queue)
            queue.waiting.append(granted)
            self._grant()
        try:
            while not granted.done():
                deadline.check()
                with deadline.waking(granted.cancel):
                    await asyncio.wait([asyncio.wrap_future(granted)], timeout=deadline.remaining())
            deadline.check()
            if info.is_change:
                deadline.lift()
            yield queue.running == 1 and not queue.waiting
        finally:
            self._leave(queue, granted)

    def _check_share(self, queue: _Queue) -> None:
        others = sum(bool(it.waiting) for it in self._queues.values() if it is not queue)
        if len(queue.waiting) >= self._waiting // min(others + 1, LEAST_SHARE):
            raise TooManyRequestsError(
                f"{len(queue.waiting)} of your {self._name} are waiting already, which is your share. "
                "Send more when those have been answered."
            )

    def _leave(self, queue: _Queue, granted: Future[None]) -> None:
        with self._lock:
            if granted in queue.waiting:
                queue.waiting.remove(granted)
            else:
                queue.running -= 1
                self._running -= 1
            queue.last_turn = time.monotonic()
            self._grant()

    def _grant(self) -> None:
        """Give out every turn that can be given. The lock is held."""
        now = time.monotonic()
        self._queues = {
            caller: it
            for caller, it in self._queues.items()
            if it.running or it.waiting or now - it.last_turn < KEEP_SHARE_SECONDS
        }
        share = max(1, self.threads // max(1, len(self._queues))) if self._is_heavy else self.threads
        while ready := [it for it in self._queues.values() if it.waiting and it.running < share]:
            queue = min(ready, key=lambda it: (it.running, it.last_turn))
            if self._running >= (self.threads if queue.running else self.threads + self._spare):
                return
            queue.running, queue.last_turn = queue.running + 1, now
            self._running += 1
            if (granted := queue.waiting.popleft()).set_running_or_notify_cancel():
                granted.set_result(None)


searching = Lane("searches", threads=CORES, spare=16, waiting=80, is_heavy=True)
"""More searches than cores would only slow each other down. `create_app` may set another number."""
writing = Lane("changes", threads=8, spare=4, waiting=256)
tagging = Lane("texts to annotate", threads=4, spare=2, waiting=32, is_heavy=True)
uploading = Lane("uploads", threads=2, spare=1, waiting=16)
exporting = Lane("exports", threads=4, spare=2, waiting=32)
ordinary = Lane("requests", threads=16, spare=8, waiting=256)
"""Its routes run on FastAPI's own 40 threads, which it must not use up."""


async def ordinary_turn(request: Request) -> AsyncIterator[None]:
    """A dependency that gives a turn to each route which takes a thread and has no lane of its own."""
    if inspect.iscoroutinefunction(request.scope["endpoint"]):
        yield
    else:
        async with ordinary.turn():
            yield
