"""The vector index service: collections of passages in Qdrant HNSW."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from tendrel.arrays import Array, Columns, distinct, ranges, write_arrays
from tendrel.errors import BadInputError
from tendrel.matches import Candidates, IndexFault, Neighbourhood, Passages
from tendrel_index.diagonals import supported
from tendrel_index.faults import FaultError, map_part_file
from tendrel_index.graphs import Graphs
from tendrel_index.manifest import Manifest, Part, parts_to_merge, parts_with

OCCURRENCES = "occurrences.arrow"
WIDEST = 16
MERGED_PASSAGES = 500_000
"""Shards are merged up to this size. A merge builds the graph anew, which takes about a minute."""


@dataclass(frozen=True, eq=False)
class Occurrences(Columns):
    """Where a shard's points occur, in the order of the points. Equal passages are one point."""

    point: Array
    digest: Array
    revision: Array
    start: Array
    end: Array


class VectorIndexService:
    def __init__(self, folder: Path, graphs: Graphs) -> None:
        self._folder, self._graphs = folder, graphs

    def add(self, collection: str, texts: Mapping[int, Passages]) -> None:
        manifest = self._manifest(collection)
        with manifest.writing() as contents:
            unknown = {revision: texts[revision] for revision in sorted(texts.keys() - contents.held())}
            contents.forget(unknown)
            contents.empty += [revision for revision, passages in unknown.items() if not len(passages)]
            if new := [
                _listed(revision, passages) for revision, passages in unknown.items() if len(passages)
            ]:
                merged = parts_to_merge(contents.parts, sum(len(rows) for rows, _ in new), MERGED_PASSAGES)
                batch = [*manifest.take_out(contents, merged, partial(self._unpacked, manifest)), *new]
                contents.parts.append(self._sealed(manifest, batch))

    def remove(self, revisions: Sequence[int]) -> None:
        """A shard's files never change. What is unlisted stays in them until it is half of the shard."""
        for manifest in self._manifests():
            with manifest.writing() as contents:
                for part in parts_with(contents.parts, revisions):
                    part["revisions"] = sorted(set(part["revisions"]).difference(revisions))
                    if not part["revisions"]:
                        contents.parts.remove(part)
                    elif _needs_rebuilding(manifest, part):
                        for rest in manifest.take_out(contents, [part], partial(self._unpacked, manifest)):
                            contents.parts.append(self._sealed(manifest, [rest]))
                contents.forget(revisions)

    def clear(self, collection: str | None) -> None:
        for manifest in [self._manifest(collection)] if collection else self._manifests():
            manifest.clear()

    def held(self, collection: str) -> list[int]:
        return self._manifest(collection).held()

    def verify(self, discard: bool) -> list[IndexFault]:
        return [fault for manifest in self._manifests() for fault in manifest.verify(discard)]

    def neighbours(
        self,
        collection: str,
        passages: Passages,
        revision: int | None,
        among: Sequence[int],
        rule: Neighbourhood,
    ) -> Candidates:
        if not len(passages):
            return Candidates.empty()
        examples, labels = distinct(passages.digest)
        by_wording = np.argsort(labels, kind="stable")
        bounds = np.append(0, np.cumsum(np.bincount(labels)))
        asked = np.flatnonzero(np.diff(bounds) <= rule.max_occurrences)
        queries = passages.vectors[examples[asked]]

        manifest, found = self._manifest(collection), []
        with manifest.reading(among) as parts:
            for part in parts_with(parts, among) if len(asked) else []:
                with manifest.using(part) as folder:
                    rows = _occurrences(folder, part["revisions"])
                    own = _widened(rule, part, rows, among) if revision is None else rule
                    query, point, score = self._graphs.nearest(folder, queries, own, urgent=revision is None)
                first, last = np.searchsorted(rows.point, point), np.searchsorted(rows.point, point, "right")
                last = np.where(last - first > rule.max_occurrences, first, last)
                hit, row = _expanded(first, last)
                wanted = np.isin(rows.revision[row], among, kind="table")
                hit, row = hit[wanted], row[wanted]
                pair, place = _expanded(bounds[asked[query[hit]]], bounds[asked[query[hit]] + 1])
                source, row = by_wording[place], row[pair]
                hits = Candidates(
                    target=rows.revision[row],
                    source_start=passages.start[source],
                    source_end=passages.end[source],
                    target_start=rows.start[row],
                    target_end=rows.end[row],
                    score=score[hit[pair]],
                    frequent=np.zeros(len(row), bool),
                )
                found.append(hits[(hits.target != revision) | (hits.target_end <= hits.source_start)])
        hits = Candidates.concatenate(found)
        return supported(hits) if rule.needs_support and len(hits) else hits

    def _manifest(self, collection: str) -> Manifest:
        if not re.fullmatch(r"[\w-]+", collection):
            raise BadInputError(f"{collection!r} cannot name a collection. Use letters, digits and hyphens.")
        return Manifest(self._folder / collection, self._folder.parent.parent, _ShardParts(self._graphs))

    def _manifests(self) -> list[Manifest]:
        return [self._manifest(folder.name) for folder in sorted(self._folder.glob("*/"))]

    def _unpacked(self, manifest: Manifest, part: Part) -> tuple[Occurrences, Array]:
        rows = _occurrences(folder := manifest.path(part), part["revisions"])
        points, labels = np.unique(rows.point, return_inverse=True)
        return rows, self._graphs.read(folder, points)[labels]

    def _sealed(self, manifest: Manifest, batch: list[tuple[Occurrences, Array]]) -> Part:
        """Build the shard of a batch, from a file, so that its vectors are in memory once."""
        rows = Occurrences.concatenate([rows for rows, _ in batch])
        examples, points = distinct(rows.digest)
        part, folder = manifest.new_part(len(rows), np.unique(rows.revision).tolist())
        shape, first = (len(examples), batch[0][1].shape[1]), 0
        vectors = open_memmap(scratch := folder / "vectors.npy", "w+", np.float16, shape)
        for _, own in batch:
            vectors[points[first : first + len(own)]] = own
            first += len(own)
        del vectors
        self._graphs.build(folder, scratch)
        scratch.unlink()
        rows = replace(rows, point=points)[np.argsort(points, kind="stable")]
        write_arrays(folder / OCCURRENCES, rows.arrays())
        manifest.seal(part)
        return part


@dataclass(frozen=True)
class _ShardParts:
    graphs: Graphs

    def revisions(self, folder: Path) -> list[int]:
        return list(np.unique(map_part_file(folder / OCCURRENCES)["revision"]).tolist())

    def probe(self, folder: Path, has_checksums: bool) -> None:
        self.graphs.probe(folder, map_part_file(folder / OCCURRENCES)["point"], has_checksums)

    def release(self, folder: Path) -> None:
        self.graphs.release(folder)


def _needs_rebuilding(manifest: Manifest, part: Part) -> bool:
    """Whether a shard is damaged, or less than half of it is still listed."""
    try:
        with manifest.using(part) as folder:
            return 2 * len(_occurrences(folder, part["revisions"])) < part["size"]
    except FaultError:
        return True


def _widened(rule: Neighbourhood, part: Part, rows: Occurrences, among: Sequence[int]) -> Neighbourhood:
    """A graph knows nothing of works, so a search of some of them asks it for more."""
    if set(part["revisions"]).issubset(among):
        return rule
    share = np.isin(rows.revision[:: max(1, len(rows) // 4096)], among).mean()
    return replace(rule, limit=int(rule.limit / max(share, 1 / WIDEST)))


def _expanded(first: Array, last: Array) -> tuple[Array, Array]:
    """Every member of the ranges, after the row of its range."""
    return np.repeat(np.arange(len(first)), last - first), ranges(first, last)


def _occurrences(folder: Path, revisions: Sequence[int]) -> Occurrences:
    rows = Occurrences(**map_part_file(folder / OCCURRENCES))
    return rows[np.isin(rows.revision, revisions)]


def _listed(revision: int, passages: Passages) -> tuple[Occurrences, Array]:
    """Occurrences that have no point yet, with a vector for each."""
    revisions = np.full(len(passages), revision, np.int32)
    rows = Occurrences(np.zeros_like(revisions), passages.digest, revisions, passages.start, passages.end)
    return rows, passages.vectors
