"""Putting off work at import, so that a short command loads only what it runs."""

from importlib import import_module
from typing import Any, TypeVar

defers_models = False
"""Whether pydantic models that are defined from now on are built on first use, and without field docstrings.

That saves a command 0.15 s. It does not suit the gateway, whose OpenAPI document shows those docstrings.
"""


class LazyModule:
    """Imports a module on first use. Unlike Python 3.11's `LazyLoader`, it can be shared between threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


def adopt(package: dict[str, Any]) -> None:
    """Give a package's name to the classes of its modules, as callers, pickles and `help` know them."""
    for it in package.values():
        if isinstance(it, type | TypeVar) and it.__module__.startswith(f"{package['__name__']}."):
            it.__module__ = package["__name__"]
