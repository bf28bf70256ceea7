"""What the adapter asks of a Qdrant server. None can be had, so the client's local mode answers over HTTP.

With `TEST_QDRANT_SCHEMA`, the path of Qdrant's `openapi.json`, every request is also checked against that.
"""

import json
import os
import re
import threading
from dataclasses import replace
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema_rs
import numpy as np
import pytest
from pydantic import TypeAdapter
from qdrant_client import QdrantClient, models

from tendrel.queries.compare import REWORDED
from tendrel_index import vector_index
from tendrel_index.edge import EdgeGraphs
from tendrel_index.faults import FaultError
from tendrel_index.qdrant_server import ServerGraphs
from tendrel_index.vector_index import VectorIndexService
from tests.index.test_crowding import near_copies, rows
from tests.index.test_vectors import passages, targets

pytestmark = pytest.mark.filterwarnings("ignore:Local mode performs exact", "ignore:Payload indexes have no")

SCHEMA = os.environ.get("TEST_QDRANT_SCHEMA")
DONE = {"status": "completed"}


def answer(local, method, name, route, body):
    """The client's generated models parse each body."""
    match method, route:
        case "GET", "/exists":
            return {"exists": local.collection_exists(name)}
        case "PUT", "":
            return local.create_collection(name, models.CreateCollection(**body).vectors)
        case "DELETE", "":
            return local.delete_collection(name)
        case "PUT", "/index":
            return models.CreateFieldIndex(**body) and DONE
        case "PUT", "/points":
            return local.upsert(name, models.PointsBatch(**body).batch)
        case "POST", "/points":
            asked = models.PointRequest(**body)
            return local.retrieve(name, asked.ids, asked.with_payload, asked.with_vector)
        case "POST", "/points/count":
            return local.count(name, models.CountRequest(**body).filter)
        case "POST", "/points/delete":
            return local.delete(name, models.FilterSelector(**body))
        case "POST", "/points/query/batch":
            return local.query_batch_points(name, models.QueryRequestBatch(**body).searches)
    raise LookupError(route)


@cache
def published():
    """The schema, with OpenAPI's `nullable` as JSON Schema has it, and no room for unknown fields."""

    def strict(node):
        if node == {"nullable": True}:
            return {"type": "null"}
        return node | {"additionalProperties": False} if "properties" in node and "type" in node else node

    return json.loads(Path(SCHEMA).read_text(), object_hook=strict)


def check_against_schema(method, route, options, body):
    operation = published()["paths"][f"/collections/{{collection_name}}{route}"][method.lower()]
    assert set(options) <= {it["name"] for it in operation["parameters"]}
    if body:
        shape = operation["requestBody"]["content"]["application/json"]["schema"]
        jsonschema_rs.Draft4Validator(shape | {"components": published()["components"]}).validate(body)


@pytest.fixture
def qdrant():
    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            url, status = urlsplit(self.path), 200
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            reply = {"version": version("qdrant-client")}
            if asked := re.fullmatch("/collections/([^/]+)(.*)", url.path):
                server.requests.append((self.command, asked[2], parse_qs(url.query), body))
                if asked[2] in ("", "/exists") or server.local.collection_exists(asked[1]):
                    reply = {"result": answer(server.local, self.command, *asked.groups(), body)}
                else:
                    status, reply = 404, {"status": {"error": "Not found"}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(TypeAdapter(dict).dump_json(reply))

        do_GET = do_POST = do_PUT = do_DELETE = handle_request  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.local, server.requests = QdrantClient(":memory:"), []
        server.graphs = ServerGraphs.at(f"http://127.0.0.1:{server.server_port}", None, shards=3)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
    for request in server.requests if SCHEMA else ():
        check_against_schema(*request)


@pytest.fixture
def index(qdrant, tmp_path):
    return VectorIndexService(tmp_path / "index", qdrant.graphs)


@pytest.fixture
def unmerged(monkeypatch):
    monkeypatch.setattr(vector_index, "MERGED_PASSAGES", 0)


def sent(qdrant, method, route):
    return [body for *asked, _, body in qdrant.requests if asked == [method, route]]


def counts(qdrant):
    return {it.name: qdrant.local.count(it.name).count for it in qdrant.local.get_collections().collections}


def test_a_model_has_one_sharded_collection_with_graphs_and_payload_indexes(qdrant, index):
    for revision in (1, 2):
        index.add("c", {revision: passages(revision)})
    [created] = sent(qdrant, "PUT", "")
    assert (created["shard_number"], created["vectors"]["on_disk"]) == (3, True)
    assert created["optimizers_config"]["indexing_threshold"] == 1
    assert [route for method, route, *_ in qdrant.requests if method == "PUT"][1:4] == [
        "/index",
        "/index",
        "/points",
    ]
    assert (counts(qdrant), index.verify(False)) == ({"tendrel-c": 100}, [])
    index.clear(None)
    assert counts(qdrant) == {"tendrel-c": 0}


def test_a_narrow_search_of_many_parts_is_one_request_for_no_more_than_it_needs(qdrant, index, unmerged):
    passage = passages(0, 2)
    for batch in (range(1, 11), range(11, 21)):
        index.add("c", {it: near_copies(passage, it, 0.01 * it)[:2] for it in batch})
    rule = replace(REWORDED, needs_support=False)
    for among in ([9, 20], [2, *range(5, 15)]):
        qdrant.requests.clear()
        assert sorted(index.neighbours("c", passage, None, among, rule).target) == sorted(among * 2)
        [batch] = sent(qdrant, "POST", "/points/query/batch")
        assert [it["limit"] for it in batch["searches"]] == [rule.limit] * 2
    assert batch["searches"][0]["filter"]["must"][1]["should"] == [
        {"key": "revisions", "range": {"gte": 5, "lte": 14}},
        {"key": "revisions", "match": {"any": [2]}},
    ]


def test_parts_in_one_collection_answer_as_edge_shards_do(index, tmp_path, unmerged):
    passage, embedded = passages(0, 3), VectorIndexService(tmp_path / "edge", EdgeGraphs())
    texts = {n: near_copies(passage, n, 0.15 * n)[:3] for n in range(1, 6)} | dict.fromkeys([6, 7], passage)
    texts[8] = near_copies(passage, 30, 0.05)
    for service in (index, embedded):
        for first in range(3):
            service.add("c", {n: texts[n] for n in texts if n % 3 == first})
        service.remove([4])
    rule = replace(REWORDED, needs_support=False)
    for among in (list(texts), [3, 5, 7]):
        ours, theirs = (it.neighbours("c", passage, None, among, rule) for it in (index, embedded))
        assert np.bincount(ours.target).tolist() == np.bincount(theirs.target).tolist()
        assert rows(replace(ours, score=ours.target)[ours.target != 8]) == rows(
            replace(theirs, score=theirs.target)[theirs.target != 8]
        )


def test_two_libraries_share_a_server_without_seeing_each_other(qdrant, index, tmp_path):
    other = VectorIndexService(tmp_path / "other", qdrant.graphs)
    index.add("c", {1: passages(1)})
    other.add("c", {1: passages(2)})
    assert (targets(index, 2), targets(other, 2)) == ([], [1] * 50)
    other.clear(None)
    assert targets(index, 1) == [1] * 50


def test_a_part_is_missed_even_if_its_lost_collection_has_been_made_again(qdrant, index, unmerged):
    index.add("c", {1: passages(1)})
    qdrant.local.delete_collection("tendrel-c")
    index.add("c", {2: passages(2)})
    assert targets(index, 2, among=[2]) == [2] * 50
    with pytest.raises(FaultError, match="lost its vectors"):
        targets(index, 1)
    assert [fault.revisions for fault in index.verify(False)] == [[1]]


def test_a_part_with_a_collection_of_its_own_answers_until_it_is_merged(qdrant, index, tmp_path):
    class FirstRelease:
        def build(self, part, file):
            vectors, name = np.load(file), f"tendrel-c-{part.name}"
            qdrant.local.create_collection(name, models.VectorParams(size=100, distance=models.Distance.DOT))
            qdrant.local.upsert(name, models.Batch(ids=list(range(len(vectors))), vectors=vectors.tolist()))

    VectorIndexService(tmp_path / "index", FirstRelease()).add("c", {1: passages(1)})
    index.add("c", {2: passages(2, 10)})
    assert (sorted(counts(qdrant).values()), index.verify(False)) == ([10, 50], [])
    assert targets(index, 1) == [1] * 50
    index.add("c", {3: passages(3)})
    assert (counts(qdrant), targets(index, 1)) == ({"tendrel-c": 110}, [1] * 50)
