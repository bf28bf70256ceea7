"""Graphs on a Qdrant server: a collection there for each sealed part here."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import ApiException, ResponseHandlingException, UnexpectedResponse

from tendrel.contracts.matches import Neighbourhood
from tendrel.errors import ConflictError, CutOffError, UnavailableError
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array
from tendrel_index.faults import UnreadableError
from tendrel_index.graphs import BUILD_BREADTH, INT8_QUANTILE, LINKS, RESCORED_FROM, SEARCH_BREADTH, Hits

BATCH = 1024
"""About 2 MB of JSON, far below the server's limit of 32 MB for a body."""
TIMEOUT_SECONDS = 120
PROBE_SECONDS = 3
BUSY_TRIES = 4
LONGEST_PAUSE = 30
"""After a 429, a request waits as long as the server asks, up to so many seconds, and is sent again."""
GRAPH_FROM_KB = 1
"""At the server's default, a segment of under 10,000 KB never gets a graph."""
LOST = "has lost its vectors on the Qdrant server"

T = TypeVar("T")


class ServerGraphs:
    def __init__(self, client: QdrantClient) -> None:
        self._client = client

    @classmethod
    def at(cls, url: str, key: str | None) -> Self:
        """The client warns if the server's version is more than one minor version from its own."""
        return cls(QdrantClient(url, port=_default_port(url), api_key=key, timeout=TIMEOUT_SECONDS))

    def build(self, part: Path, file: Path) -> None:
        """The server builds the graph in the background, and answers by scanning until it has."""
        vectors = np.load(file, mmap_mode="r")
        int8 = models.ScalarQuantizationConfig(
            type=models.ScalarType.INT8, quantile=INT8_QUANTILE, always_ram=True
        )
        with _reaching(part) as name:
            _patiently(
                self._client.create_collection,
                name,
                models.VectorParams(
                    size=vectors.shape[1],
                    distance=models.Distance.DOT,
                    datatype=models.Datatype.FLOAT16,
                    on_disk=True,
                ),
                hnsw_config=models.HnswConfigDiff(
                    m=LINKS, ef_construct=BUILD_BREADTH, full_scan_threshold=10
                ),
                optimizers_config=models.OptimizersConfigDiff(
                    default_segment_number=1, indexing_threshold=GRAPH_FROM_KB
                ),
                quantization_config=models.ScalarQuantization(scalar=int8),
            )
            for first in range(0, len(vectors), BATCH):
                batch = vectors[first : first + BATCH].tolist()
                points = models.Batch(ids=list(range(first, first + len(batch))), vectors=batch)
                _patiently(self._client.upsert, name, points, wait=True)

    def read(self, part: Path, points: Array) -> Array:
        batches = []
        with _reaching(part) as name:
            for first in range(0, len(points), BATCH):
                ids = points[first : first + BATCH].tolist()
                records = _patiently(self._client.retrieve, name, ids, with_payload=False, with_vectors=True)
                vector_of = {record.id: record.vector for record in records}
                if len(vector_of) < len(ids):
                    raise UnreadableError(part, LOST)
                batches.append(np.array([vector_of[point] for point in ids], np.float16))
        return np.concatenate(batches)

    def nearest(self, part: Path, queries: Array, rule: Neighbourhood, *, urgent: bool) -> Hits:
        """Every question goes in small batches, so none waits long for another."""
        rescoring = models.QuantizationSearchParams(rescore=rule.min_score > RESCORED_FROM)
        params = models.SearchParams(
            hnsw_ef=max(rule.limit, SEARCH_BREADTH), exact=rule.exhaustive, quantization=rescoring
        )
        found = []
        with _reaching(part) as name:
            for first in range(0, len(queries), BATCH):
                requests = [
                    models.QueryRequest(
                        query=vector, limit=rule.limit, score_threshold=rule.min_score, params=params
                    )
                    for vector in queries[first : first + BATCH].tolist()
                ]
                answers = enumerate(self._query(name, requests), first)
                hits = [(row, point.id, point.score) for row, answer in answers for point in answer.points]
                found.append(np.array(hits, np.float64).reshape(-1, 3))
        rows, points, scores = np.concatenate(found).T
        return rows.astype(np.int32), points.astype(np.int32), scores.astype(np.float32)

    def probe(self, part: Path, points: Array, has_checksums: bool) -> None:
        """Points are numbered from 0, so a whole collection has more of them than any point's number."""
        with _reaching(part) as name:
            if (
                not _patiently(self._client.collection_exists, name)
                or _patiently(self._client.count, name).count <= points.max()
            ):
                raise UnreadableError(part, LOST)

    def release(self, part: Path) -> None:
        with suppress(UnreadableError), _reaching(part) as name:
            _patiently(self._client.delete_collection, name)

    def _query(self, name: str, requests: list[models.QueryRequest]) -> list[models.QueryResponse]:
        """The server ends a request with 408 after a minute.

        Half of the batch then has a minute of its own.
        """
        try:
            return _patiently(self._client.query_batch_points, name, requests)
        except UnexpectedResponse as error:
            if error.status_code != HTTPStatus.REQUEST_TIMEOUT or len(requests) == 1:
                raise
        return [
            *self._query(name, requests[: len(requests) // 2]),
            *self._query(name, requests[len(requests) // 2 :]),
        ]


def server_probe(url: str, key: str | None) -> Callable[[], bool]:
    """A function that says whether the server answers, and takes the key."""
    client = QdrantClient(
        url, port=_default_port(url), api_key=key, timeout=PROBE_SECONDS, check_compatibility=False
    )

    def answers() -> bool:
        try:
            client.get_aliases()
        except (ApiException, QdrantException):
            return False
        return True

    return answers


def _default_port(url: str) -> int:
    """The client would add Qdrant's own port even to an https URL, which names a proxy or a cloud."""
    return 443 if url.startswith("https:") else 6333


def _patiently(request: Callable[..., T], *arguments: object, **named: object) -> T:
    for _ in range(BUSY_TRIES - 1):
        try:
            return request(*arguments, **named)
        except ResourceExhaustedResponse as error:
            time.sleep(min(error.retry_after_s, LONGEST_PAUSE))
            deadlines.current().check()
    return request(*arguments, **named)


@contextmanager
def _reaching(part: Path) -> Iterator[str]:
    """Yield the name of a part's collection, and put the client's errors in Tendrel's terms."""
    try:
        yield f"tendrel-{part.parents[1].name}-{part.name}"
    except ResponseHandlingException as error:
        raise UnavailableError("The Qdrant server does not answer. Try again shortly.") from error
    except QdrantException as error:
        raise UnavailableError(f"The Qdrant server is too busy: {error}") from error
    except UnexpectedResponse as error:
        if (status := error.status_code or 0) == HTTPStatus.NOT_FOUND:
            raise UnreadableError(part, LOST) from error
        message = f"The Qdrant server answers {status}: {_cause(error)}"
        if status == HTTPStatus.REQUEST_TIMEOUT:
            raise CutOffError(message) from error
        if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise UnavailableError(message) from error
        is_key = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        raise ConflictError(
            message + " Check TENDREL_QDRANT_KEY." * is_key
        ) from error  # waiting would not help


def _cause(error: UnexpectedResponse) -> str:
    """The server's own words. Those about a key come as plain text, and the others in JSON."""
    try:
        return str(json.loads(error.content)["status"]["error"])[:300]
    except (ValueError, LookupError, TypeError):
        return error.content[:300].decode(errors="replace") or error.reason_phrase
