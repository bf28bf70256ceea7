"""Tendrel finds the passages that Buddhist texts share, their translations, and the layers of a book.

    with tendrel.open("my-library") as library:
        library.ingest("texts/")
        hits = tendrel.table(library.search("如是我聞")).to_pandas()

Everything here is imported when it is first used, so that `import tendrel` costs nothing.
"""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary
    from tendrel.client import RemoteLibrary
    from tendrel.errors import TendrelError
    from tendrel.formats.arrow import table
    from tendrel.library import Library
    from tendrel.requests import (
        Book,
        Contrast,
        Details,
        Edit,
        GlossaryQuery,
        LayerFilter,
        PairFix,
        ParallelFilter,
        Query,
        Scope,
        Tracing,
        WorkFilter,
    )

__all__ = [
    "BaseLibrary",
    "Book",
    "Contrast",
    "Details",
    "Edit",
    "GlossaryQuery",
    "LayerFilter",
    "PairFix",
    "ParallelFilter",
    "Query",
    "Scope",
    "TendrelError",
    "Tracing",
    "WorkFilter",
    "connect",
    "open",
    "table",
]

_HOMES = {"BaseLibrary": "api.interface", "TendrelError": "errors", "table": "formats.arrow"}
"""Any other name is in `requests`."""


def open(folder: str | PathLike[str] | None = None, *, create: bool = True) -> "Library":
    """The library in a folder, which by default is the one that `TENDREL_DATA` names."""
    from tendrel_cli.wiring import open_library  # the only package that sees every service

    return open_library(folder, create=create)


def connect(url: str, key: str | None = None) -> "RemoteLibrary":
    """The library behind a gateway. A library that has API keys needs one."""
    from tendrel.client import RemoteLibrary

    return RemoteLibrary(url, key)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'tendrel' has no attribute {name!r}")
    return getattr(import_module(f"tendrel.{_HOMES.get(name, 'requests')}"), name)


def __dir__() -> list[str]:
    return __all__
