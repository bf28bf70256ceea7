"""What the adapter makes of a Qdrant server's refusals. No server can be had, so a stand-in refuses."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from tendrel.contracts.matches import Neighbourhood
from tendrel.errors import ConflictError, CutOffError, UnavailableError
from tendrel.runtime.blobs import Folder
from tendrel.runtime.rpc import server as rpc
from tendrel.settings import Settings
from tendrel_cli.services import QDRANT, WiredServices
from tendrel_index.qdrant_requests import server_probe
from tendrel_index.qdrant_server import ServerGraphs

PART = Path("collection/parts/part")
RULE = Neighbourhood(limit=1, min_score=0, max_occurrences=1, needs_support=False)


@pytest.fixture
def qdrant():
    """It gives each of its `refusals` once, and then answers as a server with one point does."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            asked = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            status, body = 200, {"version": version("qdrant-client"), "result": {"aliases": []}}
            if self.path != "/":
                server.requests.append(asked)
                if searches := asked.get("searches"):
                    body = {"result": [{"points": [{"id": 0, "version": 0, "score": 1}]}] * len(searches)}
                status, body = server.refusals.pop(0) if server.refusals else (status, body)
            self.send_response(status)
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.refusals, server.requests = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def nearest(qdrant, count):
    return ServerGraphs.at(qdrant.url, None).nearest(PART, np.ones((count, 4), np.float16), RULE, urgent=True)


def refusal(status, cause):
    return status, {"status": {"error": cause}}


@pytest.mark.parametrize(
    ("refusals", "error", "message"),
    [
        (
            [refusal(400, "Wrong input: vector dimension")],
            ConflictError,
            "400: Wrong input: vector dimension",
        ),
        ([(401, "Invalid API key")], ConflictError, "Invalid API key.*QDRANT_KEY"),
        ([refusal(408, "Timeout")], CutOffError, "408: Timeout"),
        ([refusal(429, "Rate limit")] * 4, UnavailableError, "too busy: Rate limit"),
        ([refusal(500, "No space left")], UnavailableError, "500: No space left"),
    ],
)
def test_a_refusal_keeps_the_servers_words_and_says_whether_to_wait(qdrant, refusals, error, message):
    qdrant.refusals += refusals
    with pytest.raises(error, match=message) as raised:
        nearest(qdrant, 1)
    assert type(raised.value) is error


def test_a_busy_server_is_asked_again_and_a_slow_batch_is_halved(qdrant):
    qdrant.refusals += [refusal(429, "Rate limit"), refusal(408, "Timeout")]
    assert nearest(qdrant, 5)[0].tolist() == [0, 1, 2, 3, 4]
    assert [len(it["searches"]) for it in qdrant.requests] == [5, 5, 2, 3]


def test_the_readiness_of_the_suite_shows_the_server(qdrant, monkeypatch, tmp_path):
    def await_parts(**expected):
        deadline = time.monotonic() + 20
        while services.check() != expected:
            assert time.monotonic() < deadline

    monkeypatch.setattr(rpc, "WATCH_SECONDS", 0.02)
    index = rpc.Server({}, "127.0.0.1:0")
    services = WiredServices(Settings(index_address=f"127.0.0.1:{index.port}"), Folder(tmp_path), bulk=False)
    await_parts(index=True)
    index.watch(QDRANT, server_probe(qdrant.url, None))
    await_parts(index=True, qdrant=True)
    qdrant.refusals += [(401, "Invalid API key")] * 10_000
    await_parts(index=True, qdrant=False)
    index.stop(0)


def test_a_proxys_404_is_an_outage_and_no_lost_collection(qdrant):
    qdrant.refusals.append((404, "404 page not found"))
    with pytest.raises(UnavailableError, match="404: 404 page not found"):
        nearest(qdrant, 1)
