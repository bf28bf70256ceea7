"""Compiling kernels on several cores, and saying so. This module does not import Numba.

Numba compiles one function at a time in a process. So helper processes compile kernels into the cache on
disk, and the process that needs a kernel loads it from there. It compiles what no helper has begun.
"""

import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import CORES

if TYPE_CHECKING:
    from tendrel.runtime.kernels import Kernel

STAGE = "compiling"
MOST_HELPERS = 3
"""The slowest kernel takes a quarter of the whole time, so more helpers would gain nothing."""

_active: list["Compilation"] = []


class Compilation:
    """The kernels of some modules, shared between this process and its helpers."""

    def __init__(self, modules: Sequence[str], progress: Progress) -> None:
        self._modules, self._progress = modules, progress
        self._changed, self._has_begun = threading.Condition(), False
        self._claimed: set[str] = set()
        self._waiting: deque[str] = deque()
        self._with_helpers: set[str] = set()
        self._helpers: list[subprocess.Popen[str]] = []
        self._total = 0

    def begin(self) -> None:
        """Start the helpers. Numba calls this under its own lock, whenever it compiles anything."""
        if self._has_begun:
            return
        self._has_begun = True
        names = [kernel.name for kernel in kernels_in(self._modules) if kernel.stats.cache_path]
        with self._changed:
            self._waiting.extend(name for name in names if name not in self._claimed)
            self._total = len(self._waiting)
            self._progress(STAGE, 0, self._total)
            for _ in range(min(MOST_HELPERS, CORES - 1, self._total)):
                threading.Thread(target=self._feed, args=[self._start_helper()], daemon=True).start()

    def claim(self, name: str) -> None:
        """Take a kernel from the helpers, or wait for the helper that is compiling it."""
        with self._changed:
            self._claimed.add(name)
            if name in self._waiting:
                self._waiting.remove(name)
                self._report()
            self._changed.wait_for(lambda: name not in self._with_helpers)

    def close(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._total = 0
        for helper in self._helpers:
            helper.kill()
            helper.wait()

    def _start_helper(self) -> "subprocess.Popen[str]":
        """If a helper fails, this process compiles the kernel itself, and so shows the error."""
        pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
        helper = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        self._helpers.append(helper)
        return helper

    def _feed(self, helper: "subprocess.Popen[str]") -> None:
        assert helper.stdin and helper.stdout  # noqa: PT018
        with suppress(BrokenPipeError), helper:
            while name := self._next():
                try:
                    print(name, file=helper.stdin, flush=True)
                    if not helper.stdout.readline():
                        return
                finally:
                    with self._changed:
                        self._with_helpers.remove(name)
                        self._changed.notify_all()
                        self._report()

    def _next(self) -> str | None:
        with self._changed:
            if not self._waiting:
                return None
            self._with_helpers.add(name := self._waiting.popleft())
            return name

    def _report(self) -> None:
        if self._total:
            self._progress(STAGE, self._total - len(self._waiting) - len(self._with_helpers), self._total)


@contextmanager
def compiling_in_parallel(modules: Sequence[str], progress: Progress) -> Iterator[None]:
    """If anything inside has to be compiled, helpers begin on the kernels of these modules, in this order."""
    _active.append(compilation := Compilation(modules, progress))
    try:
        yield
    finally:
        _active.remove(compilation)
        compilation.close()


def compile_modules(modules: Sequence[str], progress: Progress) -> int:
    """Put all the kernels of the modules into the cache, and return how many there are."""
    kernels = kernels_in(modules)
    with compiling_in_parallel(modules, progress):
        for kernel in reversed(kernels):  # the helpers begin at the other end
            kernel.load()
    return len(kernels)


def kernels_in(modules: Sequence[str]) -> list["Kernel"]:
    """The kernels that the modules define, in order. Only fully typed kernels can be compiled ahead."""
    from tendrel.runtime.kernels import Kernel

    found = (value for module in modules for value in vars(import_module(module)).values())
    return [
        it
        for it in dict.fromkeys(it for it in found if isinstance(it, Kernel) and it.is_typed)
        if it.__module__ in modules
    ]


def has_begun() -> None:
    for compilation in _active:
        compilation.begin()


def claim(name: str) -> None:
    for compilation in _active:
        compilation.claim(name)


if __name__ == "__main__":
    import gc

    gc.disable()  # a helper is short-lived, and Numba makes millions of objects
    for line in sys.stdin:
        resolve_name(line.strip()).load()
        print(flush=True)
