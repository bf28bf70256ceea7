"""Qdrant Edge shards: built once, sealed, and then only read.

Edge holds the GIL while it works, so anything long runs in another process. A shard has no write-ahead
log, whose lock would keep out a second process.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import Path

import numpy as np
import qdrant_edge as edge
from loky import BrokenProcessPool, ProcessPoolExecutor, get_reusable_executor

from tendrel.contracts.matches import Neighbourhood
from tendrel.runtime.arrays import Array
from tendrel.runtime.threads import CORES
from tendrel_index.edge_files import KeptShards, empty_payload_pages
from tendrel_index.faults import UnreadableError
from tendrel_index.graphs import BUILD_BREADTH, INT8_QUANTILE, LINKS, RESCORED_FROM, SEARCH_BREADTH, Hits

SHARD = "shard"
FIRST_ASK = 16
"""Few neighbours pass the paper's threshold. So it asks for this many first, and for more if all pass."""
BATCH = 2048
TASK_QUERIES = 50_000
INLINE_QUERIES = 512
"""So few are answered sooner than a process starts."""
INLINE_POINTS = 1024
"""So few are indexed or read sooner than a process starts, and hold the GIL for about a fifth of a second."""
IDLE_SECONDS = 20
ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""Where psutil is installed, loky would take the mapped shards for a leak, and restart the process."""


class EdgeGraphs:
    def __init__(self) -> None:
        self._kept = KeptShards()

    def build(self, part: Path, file: Path) -> None:
        if len(np.load(file, mmap_mode="r")) <= INLINE_POINTS:
            _build(part / SHARD, file)
            return
        pool = _processes()
        try:
            pool.submit(_build, part / SHARD, file).result()
        except KeyboardInterrupt:  # the exit would wait for the graph, which can take minutes
            pool.shutdown(kill_workers=True)
            raise

    def read(self, part: Path, points: Array) -> Array:
        if len(points) <= INLINE_POINTS:
            kept = KeptShards()  # only for this call, since a part is read in order to be replaced
            return _vectors(kept[part / SHARD], points)
        return np.asarray(_processes().submit(_retrieve, part / SHARD, points).result())

    def joint(self, parts: Sequence[Path], wanted: Collection[int]) -> None:
        """Each shard has a graph of its own."""

    def nearest(self, part: Path, queries: Array, rule: Neighbourhood, *, urgent: bool) -> Hits:
        if len(queries) <= INLINE_QUERIES:
            return _answers(self._kept[part / SHARD], queries, 0, rule)
        size = min(TASK_QUERIES, -(-len(queries) // CORES))
        with (
            ProcessPoolExecutor(CORES, initializer=_follow_parent, env=ENVIRONMENT)
            if urgent
            else nullcontext(_processes()) as pool
        ):
            tasks = [
                pool.submit(_nearest, part / SHARD, queries[first : first + size], first, rule)
                for first in range(0, len(queries), size)
            ]
            rows, points, scores = zip(*(task.result() for task in tasks), strict=True)
        return np.concatenate(rows), np.concatenate(points), np.concatenate(scores)

    def probe(self, part: Path, points: Array, has_checksums: bool) -> None:
        """In a process of its own, which a damaged shard may kill."""
        if has_checksums:
            return
        with ProcessPoolExecutor(1, initializer=_follow_parent, env=ENVIRONMENT) as pool:
            try:
                pool.submit(_probe, part / SHARD, int(points.max())).result()
            except BrokenProcessPool as error:
                raise UnreadableError(part / SHARD) from error

    def release(self, part: Path) -> None:
        """A shard lies in its part's folder, and goes with it."""

    def close_deleted(self) -> None:
        self._kept.close_deleted()


_KEPT_IN_POOL = KeptShards()


def _processes() -> ProcessPoolExecutor:
    """The pool that all ingests share."""
    return get_reusable_executor(CORES, timeout=IDLE_SECONDS, initializer=_follow_parent, env=ENVIRONMENT)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    gc.disable()  # batches make millions of objects, and no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()


def _build(folder: Path, file: Path) -> None:
    vectors = np.load(file, mmap_mode="r")
    config = edge.EdgeConfig(
        vectors=edge.EdgeVectorParams(
            vectors.shape[1],
            edge.Distance.Dot,
            datatype=edge.VectorStorageDatatype.Float16,
            memory=edge.Memory.Cold,
        ),
        hnsw_config=edge.HnswIndexConfig(LINKS, BUILD_BREADTH, full_scan_threshold=10),
        quantization_config=edge.ScalarQuantizationConfig(
            edge.ScalarType.Int8, INT8_QUANTILE, memory=edge.Memory.Cached
        ),
        # One segment, and a graph from the first kilobyte on.
        optimizers=edge.EdgeOptimizersConfig(
            default_segment_number=1, indexing_threshold=1, max_segment_size=vectors.nbytes
        ),
        id_tracker_memory=edge.Memory.Cached,
        wal_enabled=False,
    )
    folder.mkdir()
    with closing(edge.EdgeShard.create(str(folder), config)) as shard:
        for first in range(0, len(vectors), BATCH):
            batch = vectors[first : first + BATCH].tolist()
            points = list(map(edge.Point, range(first, first + len(batch)), batch))
            shard.update(edge.UpdateOperation.upsert_points(points))
        del vectors
        shard.optimize()
        shard.flush()
    empty_payload_pages(folder)


def _retrieve(folder: Path, points: Array) -> Array:
    return _vectors(_KEPT_IN_POOL[folder], points)


def _vectors(shard: edge.EdgeShard, points: Array) -> Array:
    batches = []
    for first in range(0, len(points), BATCH):
        ids = points[first : first + BATCH].tolist()
        vector_of = {record.id: record.vector for record in shard.retrieve(ids, False, True)}
        batches.append(np.array([vector_of[point] for point in ids], np.float16))
    return np.concatenate(batches)


def _probe(folder: Path, last_point: int) -> None:
    if _KEPT_IN_POOL[folder].info().points_count <= last_point:
        raise UnreadableError(folder)


def _nearest(folder: Path, queries: Array, offset: int, rule: Neighbourhood) -> Hits:
    return _answers(_KEPT_IN_POOL[folder], queries, offset, rule)


def _answers(shard: edge.EdgeShard, queries: Array, offset: int, rule: Neighbourhood) -> Hits:
    counts, points, scores = [], [], []
    at_first = min(rule.limit, FIRST_ASK) if rule.min_score > RESCORED_FROM else rule.limit
    for first in range(0, len(queries), BATCH):
        batch = queries[first : first + BATCH].tolist()
        answers = _ask(shard, batch, replace(rule, limit=at_first))
        if full := [row for row, hits in enumerate(answers) if len(hits) == at_first < rule.limit]:
            for row, hits in zip(full, _ask(shard, [batch[r] for r in full], rule), strict=True):
                answers[row] = hits
        hits = list(chain.from_iterable(answers))
        counts.append(np.fromiter(map(len, answers), np.int32))
        points.append(np.fromiter(map(attrgetter("id"), hits), np.int32))
        scores.append(np.fromiter(map(attrgetter("score"), hits), np.float32))
    rows = np.repeat(np.arange(offset, offset + len(queries), dtype=np.int32), np.concatenate(counts))
    return rows, np.concatenate(points), np.concatenate(scores)


def _ask(
    shard: edge.EdgeShard, vectors: list[list[float]], rule: Neighbourhood
) -> list[list[edge.ScoredPoint]]:
    rescoring = edge.QuantizationSearchParams(rescore=rule.min_score > RESCORED_FROM)
    params = edge.SearchParams(
        hnsw_ef=max(rule.limit, SEARCH_BREADTH), exact=rule.exhaustive, quantization=rescoring
    )
    requests = [
        edge.QueryRequest(
            rule.limit, query=edge.Query.Nearest(vector), score_threshold=rule.min_score, params=params
        )
        for vector in vectors
    ]
    return shard.query_batch(edge.QueryBatchRequest(requests))
