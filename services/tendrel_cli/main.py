"""The `tendrel` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from tendrel.errors import IncompleteWarning, TendrelError, explain
from tendrel.runtime.extras import naming_extras
from tendrel_cli import (
    alignments,
    evaluate,
    exports,
    fetch,
    jobs,
    keys,
    layer_gold,
    layers,
    processes,
    queries,
    search,
    serve,
    tagging,
    tokens,
    train,
    train_tagger,
    upkeep,
    works,
)
from tendrel_cli.common import Data, Url
from tendrel_cli.output import complain, note

YOUNG_OBJECTS = 100_000
"""At Python's 700, collecting garbage takes a fifth of the time of the imports, and part of every page's."""

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (
    works,
    fetch,
    queries,
    search,
    alignments,
    tagging,
    layer_gold,
    layers,
    tokens,
    jobs,
    upkeep,
    serve,
    processes,
):
    app.add_typer(commands.app)
train.app.add_typer(train_tagger.app)
evaluate.app.add_typer(layer_gold.measures)
for name, commands in {"export": exports, "keys": keys, "train": train, "evaluate": evaluate}.items():
    app.add_typer(commands.app, name=name)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(version("tendrel"))
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show it and exit.")
]


@app.callback()
def main(data: Data = None, url: Url = None, version: Version = False) -> None:
    """Find the passages that Chinese and Tibetan Buddhist texts share."""
    if data:
        os.environ |= {"TENDREL_DATA": str(data), "TENDREL_URL": ""}
    if url:
        os.environ["TENDREL_URL"] = url


@contextmanager
def _showing_notices() -> Iterator[None]:
    """Each is printed once, when it arises."""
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
