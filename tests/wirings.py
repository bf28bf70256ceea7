"""The two wirings: SQLite with objects, and PostgreSQL with gRPC. In both, the test runs the jobs."""

from contextlib import contextmanager
from dataclasses import replace

from deploy.local import SERVICES
from tendrel import contracts
from tendrel.runtime.rpc.server import Server
from tendrel_cli.services import LocalServices
from tendrel_cli.wiring import open_context

WIRINGS = ("embedded", "suite")


@contextmanager
def with_services(settings):
    """For a suite, start its services and add their addresses to the settings."""
    if not settings.database_url:
        yield settings
        return
    local = LocalServices(settings)
    offered = {
        contracts.Tokenizer: local.tokenizer,
        contracts.Embedder: local.embedder,
        contracts.SeedIndex: local.seeds,
        contracts.VectorIndex: local.vectors,
        contracts.Aligner: local.aligner,
        contracts.CrossAligner: local.cross_aligner,
        contracts.Tagger: local.tagger,
    }
    server = Server(offered, "127.0.0.1:0")
    yield settings.model_copy(update={f"{name}_address": f"127.0.0.1:{server.port}" for name in SERVICES})
    server.stop(0)


def context_of(settings):
    return replace(open_context(settings), has_workers=False)
