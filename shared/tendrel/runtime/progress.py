"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told a stage, how much is through it, and how much there is."""


def no_progress(stage: str, done: int, total: int) -> None:
    pass
