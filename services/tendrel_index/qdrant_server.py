"""Graphs on a Qdrant server: a collection there for each sealed part here."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from tendrel.contracts.matches import Neighbourhood
from tendrel.errors import UnavailableError
from tendrel.runtime.arrays import Array
from tendrel_index.faults import UnreadableError
from tendrel_index.graphs import BUILD_BREADTH, INT8_QUANTILE, LINKS, RESCORED_FROM, SEARCH_BREADTH, Hits

BATCH = 1024
"""About 2 MB of JSON, far below the server's limit of 32 MB for a body."""
TIMEOUT_SECONDS = 120
LOST = "has lost its vectors on the Qdrant server"


class ServerGraphs:
    def __init__(self, client: QdrantClient) -> None:
        self._client = client

    @classmethod
    def at(cls, url: str, key: str | None) -> Self:
        return cls(QdrantClient(url, api_key=key, timeout=TIMEOUT_SECONDS, check_compatibility=False))

    def build(self, part: Path, file: Path) -> None:
        """The server builds the graph in the background, and answers by scanning until it has."""
        vectors = np.load(file, mmap_mode="r")
        int8 = models.ScalarQuantizationConfig(
            type=models.ScalarType.INT8, quantile=INT8_QUANTILE, always_ram=True
        )
        with _reaching(part) as name:
            self._client.create_collection(
                name,
                models.VectorParams(
                    size=vectors.shape[1], distance=models.Distance.DOT, datatype=models.Datatype.FLOAT16
                ),
                hnsw_config=models.HnswConfigDiff(m=LINKS, ef_construct=BUILD_BREADTH),
                quantization_config=models.ScalarQuantization(scalar=int8),
            )
            for first in range(0, len(vectors), BATCH):
                batch = vectors[first : first + BATCH].tolist()
                points = models.Batch(ids=list(range(first, first + len(batch))), vectors=batch)
                self._client.upsert(name, points, wait=True)

    def read(self, part: Path, points: Array) -> Array:
        batches = []
        with _reaching(part) as name:
            for first in range(0, len(points), BATCH):
                ids = points[first : first + BATCH].tolist()
                records = self._client.retrieve(name, ids, with_payload=False, with_vectors=True)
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
                answers = enumerate(self._client.query_batch_points(name, requests), first)
                hits = [(row, point.id, point.score) for row, answer in answers for point in answer.points]
                found.append(np.array(hits, np.float64).reshape(-1, 3))
        rows, points, scores = np.concatenate(found).T
        return rows.astype(np.int32), points.astype(np.int32), scores.astype(np.float32)

    def probe(self, part: Path, points: Array, has_checksums: bool) -> None:
        """Points are numbered from 0, so a whole collection has more of them than any point's number."""
        with _reaching(part) as name:
            if not self._client.collection_exists(name) or self._client.count(name).count <= points.max():
                raise UnreadableError(part, LOST)

    def release(self, part: Path) -> None:
        with suppress(UnreadableError), _reaching(part) as name:
            self._client.delete_collection(name)


@contextmanager
def _reaching(part: Path) -> Iterator[str]:
    """Yield the name of a part's collection, and put the client's errors in Tendrel's terms."""
    try:
        yield f"tendrel-{part.parents[1].name}-{part.name}"
    except ResponseHandlingException as error:
        raise UnavailableError("The Qdrant server does not answer. Try again shortly.") from error
    except UnexpectedResponse as error:
        if error.status_code == 404:
            raise UnreadableError(part, LOST) from error
        raise UnavailableError(
            f"The Qdrant server answers {error.status_code} {error.reason_phrase}."
        ) from error
