"""`tendrel serve`: the gateway, with a worker in a process of its own so that no request waits for a book."""

import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tendrel.errors import BadInputError
from tendrel_cli.common import Data, library
from tendrel_cli.output import note

app = typer.Typer()

HOST = "127.0.0.1"
RESTART_SECONDS = 1


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    data: Data = None,
) -> None:
    """Serve the library over HTTP, to this machine only."""
    import uvicorn

    from tendrel_gateway.app import create_app

    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BadInputError(
            f"Port {port} cannot be opened: {error.strerror}. Choose another --port."
        ) from error
    with listener, library(data, create=True) as books, _worker(data):
        note(f"Serving on http://{HOST}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(create_app(books), log_level="warning")).run([listener])


@contextmanager
def _worker(data: Path | None) -> Iterator[None]:
    """Keep a worker running. It ends when its standard input closes, so it never outlives this process."""
    command = [sys.executable, "-P", "-m", "tendrel_cli.worker", *([str(data)] if data else [])]
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
                while worker.poll() is None and not stopping.wait(RESTART_SECONDS):
                    pass

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
