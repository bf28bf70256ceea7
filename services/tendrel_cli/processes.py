"""The commands that are the processes of a suite, other than the gateway."""

import logging
import os
import signal
import threading
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel_cli.common import Data

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

app = typer.Typer()
log = logging.getLogger("tendrel.service")

LOOPBACK = "127.0.0.1"

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
MetricsPort = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Serve Prometheus metrics on this port, without a key.")
]


class Service(StrEnum):
    TOKENIZER = "tokenizer"
    EMBEDDER = "embedder"
    INDEX = "index"
    ALIGNER = "aligner"
    TAGGER = "tagger"


@app.command()
def service(
    name: Annotated[Service, typer.Argument(help="The service to run.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 50051,
    host: Host = LOOPBACK,
    metrics_port: MetricsPort = None,
    data: Data = None,
) -> None:
    """Run one gRPC service of a suite. Without TENDREL_GRPC_TOKEN, keep it on a private network."""
    from tendrel import contracts
    from tendrel.runtime.logs import log_as_json
    from tendrel.runtime.metrics import registry_with
    from tendrel.runtime.rpc.security import server_credentials
    from tendrel.runtime.rpc.server import Server
    from tendrel.settings import Settings
    from tendrel_cli.services import QDRANT, LocalServices

    log_as_json(name)
    local = LocalServices(settings := Settings.of(data))
    token = settings.grpc_token.get_secret_value() if settings.grpc_token else None
    tls = server_credentials(settings.grpc_certificate, settings.grpc_key)
    offered: dict[Service, dict[type, str]] = {
        Service.TOKENIZER: {contracts.Tokenizer: "tokenizer"},
        Service.EMBEDDER: {contracts.Embedder: "embedder"},
        Service.INDEX: {contracts.SeedIndex: "seeds", contracts.VectorIndex: "vectors"},
        Service.ALIGNER: {contracts.Aligner: "aligner", contracts.CrossAligner: "cross_aligner"},
        Service.TAGGER: {contracts.Tagger: "tagger"},
    }
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    services = {contract: getattr(local, attribute) for contract, attribute in offered[name].items()}
    serve_metrics(host, metrics_port, registry_with(*[local.tagger] if name is Service.TAGGER else []))
    server = Server(services, f"[{host}]:{port}" if ":" in host else f"{host}:{port}", token, tls)
    if name is Service.INDEX and settings.qdrant_url:
        from tendrel_index.qdrant_requests import server_probe

        key = settings.qdrant_key.get_secret_value() if settings.qdrant_key else None
        server.watch(QDRANT, server_probe(settings.qdrant_url, key))
    log.info("Serving on %s:%s", host, server.port)
    stopping.wait()
    server.stop()
    log.info("Stopped")
    os._exit(0)  # a call that outlasted the grace would hold the exit up


@app.command()
def worker(
    queues: Annotated[str, typer.Option(metavar="LIST", help="Only these queues.", show_default="all")] = "",
    concurrency: Annotated[int, typer.Option(min=1, help="The number of tasks to run at once.")] = 4,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address for metrics.")] = LOOPBACK,
    metrics_port: MetricsPort = None,
    data: Data = None,
) -> None:
    """Run a Celery worker of a suite."""
    from tendrel.runtime.logs import log_as_json
    from tendrel.runtime.metrics import registry_with
    from tendrel.settings import Settings
    from tendrel_cli.wiring import open_context
    from tendrel_worker.service import work

    log_as_json("worker")
    settings = Settings.of(data)
    if not (settings.redis_url and settings.database_url):
        raise BadInputError("A worker needs TENDREL_REDIS_URL and TENDREL_DATABASE_URL.")
    context = open_context(settings, bulk=True)
    serve_metrics(host, metrics_port, registry_with())
    work(context, settings.redis_url.get_secret_value(), queues.replace(",", " ").split(), concurrency)


def serve_metrics(host: str, port: int | None, registry: "CollectorRegistry") -> None:
    from prometheus_client import start_http_server

    try:
        if port:
            start_http_server(port, host, registry)
    except OSError as error:
        raise BadInputError(
            f"Port {port} cannot be opened: {error.strerror}. Choose another --metrics-port."
        ) from error
