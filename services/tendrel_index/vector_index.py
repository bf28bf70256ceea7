"""The vector index service: collections of passages in Qdrant HNSW."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from tendrel.arrays import Array, Columns, distinct, map_arrays, ranges, write_arrays
from tendrel.errors import BadInputError
from tendrel.matches import Candidates, Neighbourhood, Passages
from tendrel_index.diagonals import supported
from tendrel_index.graphs import Graphs
from tendrel_index.manifest import Manifest, Part, parts_to_merge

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
        with manifest.writing() as parts:
            known = {revision for part in parts for revision in part["revisions"]}
            new = [_listed(r, passages) for r, passages in texts.items() if r not in known and len(passages)]
            if not new:
                return
            merged = parts_to_merge(parts, sum(len(rows) for rows, _ in new), MERGED_PASSAGES)
            batch = [*(self._unpacked(manifest.path(part)) for part in merged), *new]
            parts[:] = [*(part for part in parts if part not in merged), self._sealed(manifest, batch)]

    def remove(self, revisions: Sequence[int]) -> None:
        for manifest in self._manifests():
            with manifest.writing() as parts:
                for part in [part for part in parts if not set(part["revisions"]).isdisjoint(revisions)]:
                    rows = _occurrences(manifest.path(part))
                    rows = rows[~np.isin(rows.revision, revisions)]
                    write_arrays(manifest.path(part) / "occurrences.arrow", rows.arrays())
                    part["revisions"] = np.unique(rows.revision).tolist()
                    # Points that no longer occur stay in the graph until they are half of it.
                    if 2 * len(rows) < part["size"]:
                        parts.remove(part)
                        if len(rows):
                            parts.append(self._sealed(manifest, [self._unpacked(manifest.path(part))]))

    def clear(self, collection: str | None) -> None:
        for manifest in [self._manifest(collection)] if collection else self._manifests():
            with manifest.writing() as parts:
                parts.clear()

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
        with manifest.reading() as parts:
            for part in parts:
                if not len(asked) or set(part["revisions"]).isdisjoint(among):
                    continue
                rows = _occurrences(manifest.path(part))
                own = _widened(rule, part, rows, among) if revision is None else rule
                query, point, score = self._graphs.nearest(
                    manifest.path(part), queries, own, urgent=revision is None
                )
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
        return Manifest(self._folder / collection, self._graphs.release)

    def _manifests(self) -> list[Manifest]:
        return [self._manifest(folder.name) for folder in self._folder.glob("*/")]

    def _unpacked(self, folder: Path) -> tuple[Occurrences, Array]:
        rows = _occurrences(folder)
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
        write_arrays(folder / "occurrences.arrow", rows.arrays())
        return part


def _widened(rule: Neighbourhood, part: Part, rows: Occurrences, among: Sequence[int]) -> Neighbourhood:
    """A graph knows nothing of works, so a search of some of them asks it for more."""
    if set(part["revisions"]).issubset(among):
        return rule
    share = np.isin(rows.revision[:: max(1, len(rows) // 4096)], among).mean()
    return replace(rule, limit=int(rule.limit / max(share, 1 / WIDEST)))


def _expanded(first: Array, last: Array) -> tuple[Array, Array]:
    """Every member of the ranges, after the row of its range."""
    return np.repeat(np.arange(len(first)), last - first), ranges(first, last)


def _occurrences(folder: Path) -> Occurrences:
    return Occurrences(**map_arrays(folder / "occurrences.arrow"))


def _listed(revision: int, passages: Passages) -> tuple[Occurrences, Array]:
    """Occurrences that have no point yet, with a vector for each."""
    revisions = np.full(len(passages), revision, np.int32)
    rows = Occurrences(np.zeros_like(revisions), passages.digest, revisions, passages.start, passages.end)
    return rows, passages.vectors
