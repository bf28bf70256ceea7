"""`tendrel serve`: the gateway. Embedded, it has its own worker process, so no request waits for a book."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel_cli.common import Data
from tendrel_cli.output import note
from tendrel_cli.processes import LOOPBACK, Host, MetricsPort, serve_metrics

if TYPE_CHECKING:
    from fastapi import FastAPI

    from tendrel.context import Context
    from tendrel.settings import Settings

app = typer.Typer()
log = logging.getLogger("tendrel.serve")

OWN_ADDRESSES = {"0.0.0.0": LOOPBACK, "::": "::1"}
"""Where a browser finds a server that listens on every interface."""
RESTART_SECONDS = 1
GRACE_SECONDS = 25
HUNG_SECONDS = 20
"""A process that is silent for so long is replaced. uvicorn's 5 s would not let one start under load."""


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any free port.")
    ] = 8000,
    host: Host = LOOPBACK,
    processes: Annotated[
        int, typer.Option(min=1, max=64, help="The number of processes. Each can use about one core.")
    ] = 1,
    show: Annotated[bool, typer.Option("--open", help="Open the reader in a browser.")] = False,
    metrics_port: MetricsPort = None,
    data: Data = None,
) -> None:
    """Serve the reader and the HTTP API. Only this machine is served until the library has an API key."""
    from tendrel.settings import Settings

    settings = Settings.of(data)
    is_embedded = settings.database_url is None
    _start_logging(settings, host)
    # uvicorn raises the signal again once it has stopped, which would otherwise skip the clearing up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        # prometheus_client reads this when it is imported, here and in the processes started below.
        if is_embedded or processes > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                TemporaryDirectory(prefix="tendrel-")
            )

        import uvicorn
        from uvicorn.supervisors import Multiprocess

        from tendrel.library import Library
        from tendrel.runtime.metrics import registry_with
        from tendrel_gateway.callers import is_loopback
        from tendrel_gateway.connections import Connection

        books = stack.enter_context(Library(context := _open(settings)))
        if not is_loopback(host) and not books.has_keys():
            raise BadInputError(
                f"On {host}, anyone could change this library, since it has no API key. "
                "Make one first, with `tendrel keys create NAME --scope admin`."
            )
        listener = stack.enter_context(_listen(host, port))
        serve_metrics(host, metrics_port, registry_with(books.backlog()))
        if is_embedded:
            stack.enter_context(_companion(settings.data))
        config = uvicorn.Config(
            partial(_gateway, context, settings, host) if processes == 1 else partial(_child, settings, host),
            factory=True,
            workers=processes,
            http=Connection,
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
            timeout_worker_healthcheck=HUNG_SECONDS,
        )
        bound = listener.getsockname()[1]
        (note if is_embedded else log.info)(f"Serving on {_url(host, bound)}")
        if show:  # a browser in the terminal returns only when it is closed
            url = _url(OWN_ADDRESSES.get(host, host), bound)
            threading.Thread(target=_browse, args=[url], daemon=True).start()
        if processes == 1:
            uvicorn.Server(config).run([listener])
        else:
            Multiprocess(config, [listener]).run()


def _start_logging(settings: "Settings", host: str) -> None:
    from tendrel.runtime.logs import log_as_json

    is_personal = settings.database_url is None and host == LOOPBACK
    log_as_json("gateway", logging.WARNING if is_personal else logging.INFO)


def _open(settings: "Settings") -> "Context":
    from tendrel_cli.wiring import open_context

    return replace(open_context(settings), has_workers=True)


def _gateway(context: "Context", settings: "Settings", host: str) -> "FastAPI":
    """The application, in a process that is made ready to serve it."""
    from tendrel.library import Library
    from tendrel.queries.warming import warm_up
    from tendrel_gateway.app import create_app
    from tendrel_gateway.callers import is_loopback
    from tendrel_gateway.connections import budget_descriptors

    budget_descriptors()
    gateway = create_app(Library(context), settings, is_local=is_loopback(host))
    gc.freeze()
    threading.Thread(target=warm_up, args=[context]).start()
    return gateway


def _child(settings: "Settings", host: str) -> "FastAPI":
    """The same in one of several processes. uvicorn would leave those running if their parent were killed."""
    _start_logging(settings, host)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return _gateway(_open(settings), settings, host)


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _browse(url: str) -> None:
    import webbrowser

    if not webbrowser.open(url):
        note(f"No browser could be started. Open {url} in one.")


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _listen(host: str, port: int) -> socket.socket:
    from tendrel_gateway.connections import listen

    try:
        return listen(host, port)
    except OSError as error:
        raise BadInputError(
            f"Port {port} of {host} cannot be opened: {error.strerror}. Choose another --port or --host."
        ) from error


@contextmanager
def _companion(folder: Path) -> Iterator[None]:
    """Keep the worker running. It ends when its standard input closes, so it never outlives this process."""
    command = [sys.executable, "-P", "-m", "tendrel_cli.companion", str(folder)]
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:
                while child.poll() is None and not stopping.wait(RESTART_SECONDS):
                    pass

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
