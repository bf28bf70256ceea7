"""`tendrel serve`: the gateway. Embedded, it has its own worker process, so no request waits for a book."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tendrel.errors import BadInputError
from tendrel_cli.common import Data
from tendrel_cli.output import note
from tendrel_cli.processes import LOOPBACK, Host, MetricsPort, serve_metrics

app = typer.Typer()
log = logging.getLogger("tendrel.serve")

RESTART_SECONDS = 1
GRACE_SECONDS = 25


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Host = LOOPBACK,
    metrics_port: MetricsPort = None,
    data: Data = None,
) -> None:
    """Serve the library over HTTP. Until it has an API key, that is to this machine only."""
    from tendrel.logs import log_as_json
    from tendrel.settings import Settings

    settings = Settings.of(data)
    is_embedded = settings.database_url is None
    log_as_json("gateway", logging.WARNING if is_embedded and host == LOOPBACK else logging.INFO)
    # uvicorn raises the signal again once it has stopped, which would otherwise skip the clearing up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        if is_embedded:  # prometheus_client reads this when it is imported, here and in the worker
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                TemporaryDirectory(prefix="tendrel-")
            )

        import uvicorn

        from tendrel.library import Library
        from tendrel_cli.wiring import open_context
        from tendrel_gateway.app import create_app
        from tendrel_gateway.callers import is_loopback

        books = stack.enter_context(Library(replace(open_context(settings), has_workers=True)))
        if not is_loopback(host) and not books.has_keys():
            raise BadInputError(
                f"On {host}, anyone could change this library, since it has no API key. "
                "Make one first, with `tendrel keys create NAME --scope admin`."
            )
        gateway = create_app(books, settings, is_local=is_loopback(host))
        config = uvicorn.Config(
            gateway, log_config=None, access_log=False, timeout_graceful_shutdown=GRACE_SECONDS
        )
        listener = stack.enter_context(_listen(host, port))
        serve_metrics(host, metrics_port, gateway.state.registry)
        if is_embedded:
            stack.enter_context(_companion(settings.data))
        shown = f"[{host}]" if ":" in host else host
        (note if is_embedded else log.info)(f"Serving on http://{shown}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise BadInputError(
            f"Port {port} of {host} cannot be opened: {error.strerror}. Choose another --port or --host."
        ) from error
    # asyncio sets this only on sockets that it made. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _companion(data: Path) -> Iterator[None]:
    """Keep a worker running. It ends when its standard input closes, so it never outlives this process."""
    command = [sys.executable, "-P", "-m", "tendrel_cli.companion", str(data)]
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
