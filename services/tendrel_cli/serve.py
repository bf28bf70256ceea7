"""`tendrel serve`: the gateway. Embedded, it has its own worker process, so no request waits for a book."""

import gc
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
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tendrel.errors import BadInputError
from tendrel_cli.common import Data
from tendrel_cli.output import note
from tendrel_cli.processes import LOOPBACK, Host, MetricsPort, serve_metrics

app = typer.Typer()
log = logging.getLogger("tendrel.serve")

OWN_ADDRESSES = {"0.0.0.0": LOOPBACK, "::": "::1"}
"""Where a browser finds a server that listens on every interface."""
RESTART_SECONDS = 1
GRACE_SECONDS = 25


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Host = LOOPBACK,
    processes: Annotated[int, typer.Option(min=1, max=64, help="Each can use about one core.")] = 1,
    show: Annotated[bool, typer.Option("--open", help="Open the reader in a browser.")] = False,
    metrics_port: MetricsPort = None,
    inherit: Annotated[int | None, typer.Option(hidden=True, help="The first process's socket.")] = None,
    data: Data = None,
) -> None:
    """Serve the reader and the HTTP API. Until the library has an API key, that is to this machine only."""
    from tendrel.logs import log_as_json
    from tendrel.settings import Settings

    settings = Settings.of(data)
    is_embedded = settings.database_url is None
    log_as_json("gateway", logging.WARNING if is_embedded and host == LOOPBACK else logging.INFO)
    # uvicorn raises the signal again once it has stopped, which would otherwise skip the clearing up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        # prometheus_client reads this when it is imported, here and in the processes started below.
        if inherit is None and (is_embedded or processes > 1):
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
        server = uvicorn.Server(config)
        if inherit is None:
            listener = stack.enter_context(_listen(host, port))
            serve_metrics(host, metrics_port, gateway.state.registry)
            folder, shared = str(settings.data), listener.fileno()
            if is_embedded:
                stack.enter_context(_supervised(["tendrel_cli.companion", folder]))
            for _ in range(processes - 1):
                options = "--host", host, "--data", folder, "--inherit", str(shared)
                stack.enter_context(_supervised(["tendrel_cli", "serve", *options], shared))
            bound = listener.getsockname()[1]
            (note if is_embedded else log.info)(f"Serving on {_url(host, bound)}")
            if show:  # a browser in the terminal returns only when it is closed
                url = _url(OWN_ADDRESSES.get(host, host), bound)
                threading.Thread(target=_browse, args=[url], daemon=True).start()
        else:
            listener = socket.socket(fileno=inherit)
            threading.Thread(target=_stop_with_parent, daemon=True).start()
        gc.freeze()
        server.run([listener])


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _browse(url: str) -> None:
    import webbrowser

    if not webbrowser.open(url):
        note(f"No browser could be started. Open {url} in one.")


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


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
def _supervised(module: list[str], *descriptors: int) -> Iterator[None]:
    """Keep a module running. It ends when its standard input closes, so it never outlives this process."""
    command = [sys.executable, "-P", "-m", *module]
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, start_new_session=True, pass_fds=descriptors
            ) as child:
                while child.poll() is None and not stopping.wait(RESTART_SECONDS):
                    pass

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
