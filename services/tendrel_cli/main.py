"""The `tendrel` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import gc
import os
import platform
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from tendrel.errors import IncompleteWarning, TendrelError, explain
from tendrel.runtime import compiling, lazy
from tendrel.runtime.extras import naming_extras
from tendrel_cli.command_list import LazyGroup
from tendrel_cli.common import Data, Url
from tendrel_cli.output import complain, note

YOUNG_OBJECTS = 100_000
"""The garbage collector's threshold. At Python's default of 700, it takes a fifth of the imports' time."""
SERVERS = ("serve", "service", "worker")
"""These commands run for long, and write only JSON logs to standard error."""
COMPILING = "Compiling Tendrel's inner loops for this machine. Later runs start sooner."

app = typer.Typer(cls=LazyGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(version("tendrel"))
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
]


@app.callback()
def main(context: typer.Context, data: Data = None, url: Url = None, version: Version = False) -> None:
    """Find the passages that Chinese and Tibetan Buddhist texts share."""
    if data:
        os.environ |= {"TENDREL_DATA": str(data), "TENDREL_URL": ""}
    if url:
        os.environ["TENDREL_URL"] = url
    if context.invoked_subcommand not in SERVERS:
        context.with_resource(compiling.compiling_in_parallel((), lambda *_: note(COMPILING)))


@contextmanager
def _showing_notices() -> Iterator[None]:
    """Print each warning about an incomplete answer once, when it arises."""
    shown: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **named: Any) -> None:
        if category is not IncompleteWarning:
            show_other(message, category, *place, **named)
        elif str(message) not in shown:
            shown.add(str(message))
            note(f"Warning: {message}")

    with warnings.catch_warnings(action="always", category=IncompleteWarning):
        show_other, warnings.showwarning = warnings.showwarning, show
        yield


def run() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    if platform.machine() == "x86_64":  # on AMD's Zen 4, NumPy's sort takes four times as long with AVX-512
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
    lazy.defers_models = set(SERVERS).isdisjoint(sys.argv)
    try:
        with naming_extras(), _showing_notices():
            app()
    except Exception as error:
        from pydantic import ValidationError

        if not isinstance(error, TendrelError | ValidationError | OSError):
            raise
        complain(explain(error))
        sys.exit(1)
    finally:
        gc.freeze()  # or the exit would search every module's objects for garbage
