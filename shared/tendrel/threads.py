"""Threads for compiled code, which releases the GIL."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `function` to each item on all cores, and keep the order."""
    queue = list(items)
    if len(queue) <= 1:
        return [function(item) for item in queue]
    with ThreadPoolExecutor(CORES) as pool:
        context = copy_context()  # which carries the request's id
        return list(pool.map(lambda item: context.copy().run(function, item), queue))


def in_background(function: Callable[[], R]) -> R:
    """Call it at a low priority, which the threads and processes that it starts inherit."""
    with ThreadPoolExecutor(1, initializer=_lower_priority) as pool:
        return pool.submit(copy_context().run, function).result()


def _lower_priority() -> None:
    if sys.platform == "linux":  # where a priority is a thread's own
        os.nice(10)
