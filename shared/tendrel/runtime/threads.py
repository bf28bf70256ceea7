"""Threads for compiled code, which releases the GIL."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

from tendrel.runtime import deadlines

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

is_background: ContextVar[bool] = ContextVar("is_background", default=False)
"""Whether the work in hand has a low priority, which the services that it calls then give it too."""


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `function` to each item on all cores, and keep the order. Abandoned work stops between items."""

    def apply(item: T) -> R:
        deadlines.check()
        return function(item)

    queue = list(items)
    if len(queue) <= 1:
        return [apply(item) for item in queue]
    with ThreadPoolExecutor(CORES) as pool:
        context = copy_context()  # which carries the request's id and deadline
        return list(pool.map(lambda item: context.copy().run(apply, item), queue))


def in_background(function: Callable[[], R]) -> R:
    """Call it at a low priority, which the threads and processes that it starts inherit."""
    context = copy_context()
    context.run(is_background.set, True)
    with ThreadPoolExecutor(1, initializer=_lower_priority) as pool:
        return pool.submit(context.run, function).result()


def _lower_priority() -> None:
    if sys.platform == "linux":  # where a priority is a thread's own
        os.nice(10)
