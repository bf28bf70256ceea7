"""The `tendrel` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import os
import sys

import typer

from tendrel.errors import TendrelError
from tendrel_cli import evaluate, queries, serve, tokens, train, works
from tendrel_cli.common import Data
from tendrel_cli.output import complain, explain

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (works, queries, tokens, serve):
    app.add_typer(commands.app)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")


@app.callback()
def main(data: Data = None) -> None:
    """Find the passages that Chinese and Tibetan Buddhist texts share."""
    if data:
        os.environ["TENDREL_DATA"] = str(data)


def run() -> None:
    try:
        app()
    except Exception as error:
        from pydantic import ValidationError

        if not isinstance(error, TendrelError | ValidationError | OSError):
            raise
        complain(explain(error))
        sys.exit(1)
