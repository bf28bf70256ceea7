"""Graphs on a Qdrant server: one collection for each model, which the server shards.

A point's id says which part and which of its points it is. Its payload has the part and the revisions that
have it, so one filtered query searches all the parts that a manifest lists, and passes over those of other
libraries. Release 0.1.0 gave each part a collection of its own, which is used until the part is replaced.
"""

import uuid
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from http import HTTPStatus
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from tendrel.contracts.matches import Neighbourhood
from tendrel.runtime.arrays import Array
from tendrel_index.faults import UnreadableError, map_part_file
from tendrel_index.graphs import (
    BUILD_BREADTH,
    INT8_QUANTILE,
    LINKS,
    OCCURRENCES,
    PART_SHIFT,
    RESCORED_FROM,
    SEARCH_BREADTH,
    Hits,
    JointGraph,
)
from tendrel_index.qdrant_requests import LOST, connect, patiently, reaching

BATCH = 1024
"""About 2 MB of vectors in JSON, far below the server's limit of 32 MB for a body."""
FILTER_BYTES = 8_000_000
"""Each query of a batch repeats its filter, and together they take no more than this."""
GRAPH_FROM_KB = 1
"""At the server's default, a segment of under 10,000 KB never gets a graph."""
SCAN_UP_TO_KB = 1000
"""Where a filter leaves no more than these 4,000 points or so in a segment, they are scanned."""
SEGMENT_KB = 256_000
"""About a million points. The server builds a segment's graph anew whenever it merges it."""
ACORN_UP_TO = 0.7
"""Where a filter leaves up to this share of the points, a search also steps over those that it rejects. With
a quarter of 24,000 synthetic points left, that raised Qdrant Edge's recall from 0.77 to 0.98."""
SHORTEST_RANGE = 8
"""So many revisions in a row are shorter in a filter as a range than as a list."""
POINT_DIGITS = PART_SHIFT // 4
PART, REVISIONS = "part", "revisions"

_INDEXES: dict[str, models.PayloadSchemaParams] = {
    # Nearly every point is in a listed part, so this field needs no links of its own in the graph.
    PART: models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, enable_hnsw=False),
    REVISIONS: models.IntegerIndexParams(type=models.IntegerIndexType.INTEGER, lookup=True, range=True),
}


class ServerGraphs:
    def __init__(self, client: QdrantClient, shards: int | None = None) -> None:
        """A new collection gets so many `shards`, or else one for each node that the cluster has then."""
        self._client, self._shards = client, shards

    @classmethod
    def at(cls, url: str, key: str | None, shards: int | None = None) -> Self:
        return cls(connect(url, key), shards)

    def build(self, part: Path, file: Path) -> None:
        """The server builds the graph in the background, and answers by scanning until it has."""
        vectors, rows = np.load(file, mmap_mode="r"), map_part_file(part / OCCURRENCES)
        with reaching(part):
            self._prepare(_collection(part), vectors.shape[1])
            for first in range(0, len(vectors), BATCH):
                batch = vectors[first : first + BATCH].tolist()
                bounds = np.searchsorted(rows["point"], np.arange(first, first + len(batch) + 1))
                holders = np.split(rows["revision"][: bounds[-1]], bounds[:-1])[1:]
                points = models.Batch(
                    ids=_ids(part, range(first, first + len(batch))),
                    vectors=batch,
                    payloads=[{PART: part.name, REVISIONS: sorted(set(it.tolist()))} for it in holders],
                )
                patiently(self._client.upsert, _collection(part), points, wait=True)

    def read(self, part: Path, points: Array) -> Array:
        batches, is_joined = [], bool(self._joined([part]))
        name = _collection(part) if is_joined else _own_collection(part)
        with reaching(part):
            for first in range(0, len(points), BATCH):
                ids = points[first : first + BATCH].tolist()
                ids = _ids(part, ids) if is_joined else ids
                records = patiently(self._client.retrieve, name, ids, with_payload=False, with_vectors=True)
                vector_of = {record.id: record.vector for record in records}
                if len(vector_of) < len(ids):
                    raise UnreadableError(part, LOST)
                batches.append(np.array([vector_of[point] for point in ids], np.float16))
        return np.concatenate(batches)

    def joint(self, parts: Sequence[Path], wanted: Collection[int]) -> JointGraph | None:
        if not (joined := self._joined(parts)):
            return None
        scope = models.Filter(must=[_in_parts(joined), _in_revisions(wanted)])
        shifts = {_prefix(part): place << PART_SHIFT for place, part in enumerate(joined)}

        def nearest(queries: Array, rule: Neighbourhood) -> Hits:
            with reaching(joined[0]):
                rows, ids, scores = self._search(_collection(joined[0]), queries, rule, scope)
            points = [shifts[it[:-POINT_DIGITS]] | int(it[-POINT_DIGITS:], 16) for it in map(str, ids)]
            return rows, np.array(points, np.int64), scores

        return JointGraph(joined, nearest)

    def nearest(self, part: Path, queries: Array, rule: Neighbourhood, *, urgent: bool) -> Hits:
        """For a part that is not in its model's collection: either release 0.1.0 made it, or it is lost."""
        with reaching(part):
            rows, ids, scores = self._search(_own_collection(part), queries, rule, None)
        return rows, np.array(ids, np.int32), scores

    def probe(self, part: Path, points: Array, has_checksums: bool) -> None:
        """Points are numbered from 0, so a whole part has more of them than any point's number."""
        with reaching(part):
            if self._joined([part]):
                count = patiently(self._client.count, _collection(part), _in_parts([part])).count
            else:
                name = _own_collection(part)
                count = patiently(self._client.count, name).count if self._exists(name) else 0
        if count <= points.max():
            raise UnreadableError(part, LOST)

    def release(self, part: Path) -> None:
        """An empty collection stays, since another writer may be about to fill it."""
        with suppress(UnreadableError), reaching(part):
            if self._exists(_own_collection(part)):
                patiently(self._client.delete_collection, _own_collection(part))
            elif self._exists(_collection(part)):
                patiently(self._client.delete, _collection(part), _in_parts([part]), wait=True)

    def close_deleted(self) -> None:
        """The server has the graphs, so none is open here."""

    def _exists(self, name: str) -> bool:
        return patiently(self._client.collection_exists, name)

    def _joined(self, parts: Sequence[Path]) -> list[Path]:
        """The parts that are in their model's collection, which may have been lost and made again."""
        if not parts:
            return []
        firsts = {_ids(part, [0])[0]: part for part in parts}
        found = set()
        with suppress(UnreadableError), reaching(parts[0]):  # each part then reports its own loss
            if self._exists(name := _collection(parts[0])):
                found = {
                    it.id for it in patiently(self._client.retrieve, name, list(firsts), with_payload=False)
                }
        return [part for first, part in firsts.items() if first in found]

    def _prepare(self, name: str, dimensions: int) -> None:
        """Payload indexes come before any point, or the graphs would lack the links that filters need."""
        try:
            if not self._exists(name):
                self._create(name, dimensions)
        except UnexpectedResponse as error:
            if error.status_code != HTTPStatus.CONFLICT:  # another writer was first
                raise
        for field, schema in _INDEXES.items():
            patiently(self._client.create_payload_index, name, field, schema, wait=True)

    def _create(self, name: str, dimensions: int) -> None:
        int8 = models.ScalarQuantizationConfig(
            type=models.ScalarType.INT8, quantile=INT8_QUANTILE, always_ram=True
        )
        patiently(
            self._client.create_collection,
            name,
            models.VectorParams(
                size=dimensions, distance=models.Distance.DOT, datatype=models.Datatype.FLOAT16, on_disk=True
            ),
            shard_number=self._shards,
            hnsw_config=models.HnswConfigDiff(
                m=LINKS, ef_construct=BUILD_BREADTH, full_scan_threshold=SCAN_UP_TO_KB
            ),
            optimizers_config=models.OptimizersConfigDiff(
                indexing_threshold=GRAPH_FROM_KB, max_segment_size=SEGMENT_KB
            ),
            quantization_config=models.ScalarQuantization(scalar=int8),
        )

    def _search(
        self, name: str, queries: Array, rule: Neighbourhood, scope: models.Filter | None
    ) -> tuple[Array, list[models.ExtendedPointId], Array]:
        """Every question goes in small batches, so none waits long for another."""
        rescoring = models.QuantizationSearchParams(rescore=rule.min_score > RESCORED_FROM)
        params = models.SearchParams(
            hnsw_ef=max(rule.limit, SEARCH_BREADTH),
            exact=rule.exhaustive,
            quantization=rescoring,
            acorn=models.AcornSearchParams(enable=True, max_selectivity=ACORN_UP_TO),
        )
        size = FILTER_BYTES // len(scope.model_dump_json(exclude_none=True)) if scope else BATCH
        size, counts, ids, scores = min(max(size, 1), BATCH), [], [], []
        for first in range(0, len(queries), size):
            requests = [
                models.QueryRequest(
                    query=vector,
                    filter=scope,
                    limit=rule.limit,
                    score_threshold=rule.min_score,
                    params=params,
                )
                for vector in queries[first : first + size].tolist()
            ]
            answers = self._query(name, requests)
            counts += [len(answer.points) for answer in answers]
            ids += [point.id for answer in answers for point in answer.points]
            scores += [point.score for answer in answers for point in answer.points]
        return np.repeat(np.arange(len(queries), dtype=np.int32), counts), ids, np.array(scores, np.float32)

    def _query(self, name: str, requests: list[models.QueryRequest]) -> list[models.QueryResponse]:
        """The server ends a request with 408 after a minute.

        Half of the batch then has a minute of its own.
        """
        try:
            return patiently(self._client.query_batch_points, name, requests)
        except UnexpectedResponse as error:
            if error.status_code != HTTPStatus.REQUEST_TIMEOUT or len(requests) == 1:
                raise
        return [
            *self._query(name, requests[: len(requests) // 2]),
            *self._query(name, requests[len(requests) // 2 :]),
        ]


def _collection(part: Path) -> str:
    return f"tendrel-{part.parents[1].name}"


def _own_collection(part: Path) -> str:
    return f"{_collection(part)}-{part.name}"


def _prefix(part: Path) -> str:
    """A point's id is the UUID that names its part, with its own number in the last digits."""
    return str(uuid.UUID(part.name))[:-POINT_DIGITS]


def _ids(part: Path, points: Iterable[int]) -> list[models.ExtendedPointId]:
    prefix = _prefix(part)
    return [f"{prefix}{point:0{POINT_DIGITS}x}" for point in points]


def _in_parts(parts: Sequence[Path]) -> models.Filter:
    names = models.MatchAny(any=[part.name for part in parts])
    return models.Filter(must=[models.FieldCondition(key=PART, match=names)])


def _in_revisions(wanted: Collection[int]) -> models.Filter:
    """A pass asks among all earlier works, whose revisions mostly follow each other."""
    by_run = groupby(enumerate(sorted(wanted)), lambda it: it[1] - it[0])
    runs = [[revision for _, revision in run] for _, run in by_run]
    choices: list[models.Condition] = [
        models.FieldCondition(key=REVISIONS, range=models.Range(gte=run[0], lte=run[-1]))
        for run in runs
        if len(run) >= SHORTEST_RANGE
    ]
    if rest := [revision for run in runs if len(run) < SHORTEST_RANGE for revision in run]:
        choices.append(models.FieldCondition(key=REVISIONS, match=models.MatchAny(any=rest)))
    return models.Filter(should=choices)
