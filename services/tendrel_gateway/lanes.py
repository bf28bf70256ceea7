"""Threads of their own for the routes that may wait long, so that those leave room for all others."""

from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

from tendrel.errors import UnavailableError

P = ParamSpec("P")
R = TypeVar("R")


class Lane:
    """A decorator for routes."""

    def __init__(self, name: str, threads: int, waiting: int) -> None:
        self._name, self._threads, self._waiting = name, CapacityLimiter(threads), waiting

    def __call__(self, route: Callable[P, R]) -> Callable[P, Awaitable[R]]:
        @wraps(route)
        async def in_lane(*arguments: P.args, **named: P.kwargs) -> R:
            if self._threads.statistics().tasks_waiting >= self._waiting:
                raise UnavailableError(f"Too many {self._name} are waiting. Try again shortly.")
            return await to_thread.run_sync(partial(route, *arguments, **named), limiter=self._threads)

        return in_lane


searching = Lane("searches", threads=16, waiting=64)
writing = Lane("changes", threads=8, waiting=256)
tagging = Lane("texts to annotate", threads=4, waiting=32)
uploading = Lane("uploads", threads=2, waiting=16)
exporting = Lane("exports", threads=4, waiting=32)
