"""The `tendrel` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import gc
import os
import sys

import typer

from tendrel.errors import TendrelError, explain
from tendrel.extras import naming_extras
from tendrel_cli import (
    evaluate,
    exports,
    fetch,
    jobs,
    keys,
    layers,
    processes,
    queries,
    search,
    serve,
    tagging,
    tokens,
    train,
    translations,
    upkeep,
    works,
)
from tendrel_cli.common import Data, Url
from tendrel_cli.output import complain

YOUNG_OBJECTS = 100_000
"""At Python's 700, collecting garbage takes a fifth of the time of the imports, and part of every page's."""

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (
    works,
    fetch,
    queries,
    search,
    translations,
    tagging,
    layers,
    tokens,
    jobs,
    upkeep,
    serve,
    processes,
):
    app.add_typer(commands.app)
for name, commands in {"export": exports, "keys": keys, "train": train, "evaluate": evaluate}.items():
    app.add_typer(commands.app, name=name)


@app.callback()
def main(data: Data = None, url: Url = None) -> None:
    """Find the passages that Chinese and Tibetan Buddhist texts share."""
    if data:
        os.environ |= {"TENDREL_DATA": str(data), "TENDREL_URL": ""}
    if url:
        os.environ["TENDREL_URL"] = url


def run() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        with naming_extras():
            app()
    except Exception as error:
        from pydantic import ValidationError

        if not isinstance(error, TendrelError | ValidationError | OSError):
            raise
        complain(explain(error))
        sys.exit(1)
    finally:
        gc.freeze()  # or the exit would search every module's objects for garbage
