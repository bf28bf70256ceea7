"""Putting off work at import, so that a short command loads only what it runs."""

from importlib import import_module
from typing import Any

reads_field_docs = True
"""Whether models that are defined from now on read their fields' docstrings from the source code.

Only the gateway's OpenAPI document shows those docstrings, and pydantic takes 0.15 s to read them.
"""


class LazyModule:
    """Imports a module on first use. Unlike Python 3.11's `LazyLoader`, it can be shared between threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)
