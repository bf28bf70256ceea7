import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qdrant_client import QdrantClient

from tendrel.contracts.matches import Candidates, Neighbourhood, Passages
from tendrel.contracts.vectors import unit
from tendrel.errors import BadInputError, UnavailableError
from tendrel_index import edge
from tendrel_index.diagonals import DRIFT, NEAR, supported
from tendrel_index.edge_files import KeptShards
from tendrel_index.qdrant_server import ServerGraphs
from tendrel_index.vector_index import VectorIndexService

pytestmark = pytest.mark.filterwarnings("ignore:Local mode performs exact", "ignore:Payload indexes have no")

QDRANT_URL = os.environ.get("TEST_QDRANT_URL")
NEAREST = Neighbourhood(limit=4, min_score=0.9, max_occurrences=3, needs_support=False)


def passages(seed, count=50):
    rng, starts = np.random.default_rng(seed), 10 * np.arange(count, dtype=np.int32)
    vectors = unit(rng.normal(size=(count, 100))).astype(np.float16)
    return Passages(starts, starts + 10, rng.integers(2**63, size=count, dtype=np.uint64), vectors)


@pytest.fixture(params=["edge", "client's local mode", *(["server"] if QDRANT_URL else [])])
def graphs(request):
    if request.param == "edge":
        return edge.EdgeGraphs()
    if request.param == "server":
        return ServerGraphs.at(QDRANT_URL, os.environ.get("TEST_QDRANT_KEY"))
    return ServerGraphs(QdrantClient(":memory:"))


@pytest.fixture
def index(tmp_path, graphs):
    yield (service := VectorIndexService(tmp_path, graphs))
    service.clear(None)


def targets(index, seed, among=range(20)):
    hits = index.neighbours("c", passages(seed), None, list(among), NEAREST)
    assert (hits.source_start == hits.target_start).all()
    return sorted(hits.target.tolist())


@pytest.mark.parametrize("urgent", [False, True])
def test_a_shard_has_a_graph_and_finds_the_nearest(tmp_path, urgent):
    vectors = passages(0, 3000).vectors
    np.save(tmp_path / "vectors.npy", vectors)
    edge.EdgeGraphs().build(tmp_path, tmp_path / "vectors.npy")
    kept = KeptShards()
    assert kept[tmp_path / "shard"].info().indexed_vectors_count == 3000

    queries = unit(vectors[:1000] + 0.3 * passages(1, 1000).vectors.astype(np.float32))
    rows, points, scores = edge.EdgeGraphs().nearest(
        tmp_path, queries, Neighbourhood(1, 0.5, 1, False), urgent=urgent
    )
    assert np.count_nonzero(rows == points) > 950
    errors = abs(scores - (queries[rows] * vectors[points]).sum(1))
    assert np.quantile(errors, 0.99) < 0.01  # int8 clips the rare component that is far out


@pytest.mark.parametrize("count", [edge.INLINE_POINTS, edge.INLINE_POINTS + 1], ids=["here", "in the pool"])
def test_a_shard_gives_its_vectors_back_and_only_a_large_one_needs_a_process(tmp_path, monkeypatch, count):
    monkeypatch.setattr(edge, "_processes", pool := Mock(wraps=edge._processes))
    np.save(tmp_path / "vectors.npy", vectors := passages(0, count).vectors)
    edge.EdgeGraphs().build(tmp_path, tmp_path / "vectors.npy")
    points = np.random.default_rng(0).permutation(count)
    np.testing.assert_array_equal(edge.EdgeGraphs().read(tmp_path, points), vectors[points], strict=True)
    assert pool.call_count == 2 * (count > edge.INLINE_POINTS)


@pytest.mark.slow
def test_shards_are_merged_and_lose_what_is_removed(index, tmp_path):
    for revision in range(1, 7):
        index.add("c", {revision: passages(revision)})
    index.add("c", {2: passages(2)})
    assert len(list((tmp_path / "c" / "parts").iterdir())) <= 3
    assert [targets(index, seed) for seed in (1, 2, 6)] == [[1] * 50, [2] * 50, [6] * 50]

    index.remove([1])
    index.remove([2, 3, 4])
    assert [targets(index, seed) for seed in (1, 3, 5, 6)] == [[], [], [5] * 50, [6] * 50]
    index.remove([5, 6])
    assert list((tmp_path / "c" / "parts").iterdir()) == []


def test_equal_wording_answers_with_each_occurrence_until_it_is_a_formula(index):
    index.add("c", {1: passages(0), 2: passages(0)} | dict.fromkeys([3, 4, 5, 6], passages(9)))
    assert targets(index, 0) == [1] * 50 + [2] * 50
    assert targets(index, 0, among=[2]) == [2] * 50
    assert targets(index, 9) == []


def test_readers_share_a_shard(index):
    index.add("c", {1: passages(1)})
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda _: targets(index, 1), range(12))) == [[1] * 50] * 12


def test_searches_keep_a_shard_open_until_another_process_replaces_it(tmp_path):
    reader, writer = (VectorIndexService(tmp_path, edge.EdgeGraphs()) for _ in range(2))

    def mapped_parts():
        paths = (Path(it.path) for it in psutil.Process().memory_maps())
        return {
            it.relative_to(tmp_path).parts[2]
            for it in paths
            if tmp_path in it.parents and "shard" in it.parts
        }

    for revision in (1, 2):
        writer.add("c", {revision: passages(revision)})
        assert targets(reader, revision) == [revision] * 50
        [part] = (tmp_path / "c" / "parts").iterdir()
        assert mapped_parts() == {part.name}
    writer.clear("c")
    del reader
    assert (mapped_parts(), list((tmp_path / "c" / "parts").iterdir())) == (set(), [])


def test_one_collection_is_cleared_and_the_others_stay(index):
    index.add("c", {1: passages(1)})
    index.add("d", {1: passages(1)})
    index.clear("d")
    assert targets(index, 1) == [1] * 50
    index.clear("c")
    assert targets(index, 1) == []
    with pytest.raises(BadInputError, match="cannot name"):
        index.clear("../c")


def test_a_server_that_is_down_is_an_outage(tmp_path, closed_port):
    index = VectorIndexService(tmp_path, ServerGraphs.at(f"http://127.0.0.1:{closed_port}", None))
    with pytest.raises(UnavailableError, match="Qdrant server does not answer"):
        index.add("c", {1: passages(1)})


@given(st.lists(st.tuples(st.integers(1, 2), st.integers(0, 300), st.integers(0, 300)), min_size=1))
def test_a_weak_hit_is_kept_if_two_others_line_up_with_it(places):
    def in_line(one, later):
        step, target_step = later[1] - one[1], later[2] - one[2]
        return (
            one[0] == later[0] and 5 <= step <= NEAR and target_step > 0 and abs(target_step - step) <= DRIFT
        )

    target, source, there = np.array(places, np.int32).T
    weak = np.full(len(places), 0.7, np.float32)
    kept = supported(Candidates(target, source, source + 5, there, there + 5, weak, weak < 0))
    support = {p: sum(in_line(p, q) or in_line(q, p) for q in places) for p in places}
    kept = set(zip(kept.target, kept.source_start, kept.target_start, strict=True))
    # Of three supporters, two always share one of the two rulings with the hit.
    assert {p for p in places if support[p] >= 3} <= kept <= {p for p in places if support[p] >= 2}
