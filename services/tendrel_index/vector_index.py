"""The vector index service: collections of passages in Qdrant HNSW."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from tendrel.contracts.matches import Candidates, IndexFault, Neighbourhood, Passages
from tendrel.errors import BadInputError
from tendrel.runtime.arrays import Array, distinct, write_arrays
from tendrel_index.diagonals import supported
from tendrel_index.faults import FaultError, map_part_file
from tendrel_index.folder_manifest import FolderStore
from tendrel_index.graphs import OCCURRENCES, Graphs
from tendrel_index.manifest import Contents, IndexPart, IndexStore, Manifest, parts_to_merge, parts_with
from tendrel_index.neighbours import Occurrences, chosen, expanded, nearest_wanted

WIDEST = 16
MERGED_PASSAGES = 500_000
"""Shards are merged up to this size. A merge builds the graph anew, which takes about a minute."""


class VectorIndexService:
    def __init__(self, store: IndexStore | Path, graphs: Graphs) -> None:
        self._store, self._graphs = FolderStore(store) if isinstance(store, Path) else store, graphs
        self._store.blobs.on_eviction(lambda file: graphs.close_deleted() if "/parts/" in file else None)

    def add(self, collection: str, texts: Mapping[int, Passages]) -> None:
        manifest = self._manifest(collection)

        def merge_in(contents: Contents) -> None:
            unknown = {revision: texts[revision] for revision in sorted(texts.keys() - contents.held())}
            contents.forget(unknown)
            contents.empty += [revision for revision, passages in unknown.items() if not len(passages)]
            if new := [
                _listed(revision, passages) for revision, passages in unknown.items() if len(passages)
            ]:
                merged = parts_to_merge(contents.parts, sum(len(rows) for rows, _ in new), MERGED_PASSAGES)
                batch = [*manifest.take_out(contents, merged, partial(self._unpacked, manifest)), *new]
                contents.parts.append(self._sealed(manifest, batch))

        manifest.change(merge_in)

    def remove(self, revisions: Sequence[int]) -> None:
        """A shard's files never change. What is unlisted stays in them until it is half of the shard."""

        def leave_out(manifest: Manifest, contents: Contents) -> None:
            for part in parts_with(contents.parts, revisions):
                part["revisions"] = sorted(set(part["revisions"]).difference(revisions))
                if not part["revisions"]:
                    contents.parts.remove(part)
                elif _needs_rebuilding(manifest, part):
                    for rest in manifest.take_out(contents, [part], partial(self._unpacked, manifest)):
                        contents.parts.append(self._sealed(manifest, [rest]))
            contents.forget(revisions)

        for manifest in self._manifests():
            manifest.change(partial(leave_out, manifest))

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

        manifest, shards, by_shard = self._manifest(collection), [], []
        with manifest.reading(among) as parts:
            by_path = {manifest.path(part): part for part in parts_with(parts, among) if len(asked)}
            if joint := self._graphs.joint(list(by_path), among):
                for part in (together := [by_path.pop(path) for path in joint.parts]):
                    with manifest.using(part) as folder:
                        shards.append(Occurrences(**map_part_file(folder / OCCURRENCES)))
                wanted = sorted({it for part in together for it in part["revisions"]}.intersection(among))
                with manifest.using(together[0]):
                    by_shard += nearest_wanted(joint.nearest, queries, shards, wanted, rule, rule.limit)
            for part in by_path.values():
                with manifest.using(part) as folder:
                    shards.append(rows := Occurrences(**map_part_file(folder / OCCURRENCES)))
                    wanted = sorted(set(part["revisions"]).intersection(among))
                    ask = partial(self._graphs.nearest, folder, urgent=revision is None)
                    limit = _widened(rule.limit, rows, wanted) if revision is None else rule.limit
                    by_shard += nearest_wanted(ask, queries, [rows], wanted, rule, limit)

        found = []
        for rows, near in zip(shards, chosen(by_shard, rule, len(queries)), strict=True):
            hit, row = expanded(near.first, near.last)
            wording = asked[near.query[hit]]
            pair, place = expanded(bounds[wording], bounds[wording + 1])
            source, row = by_wording[place], row[pair]
            hits = Candidates(
                target=rows.revision[row],
                source_start=passages.start[source],
                source_end=passages.end[source],
                target_start=rows.start[row],
                target_end=rows.end[row],
                score=near.score[hit[pair]],
                frequent=np.zeros(len(row), bool),
            )
            found.append(hits[(hits.target != revision) | (hits.target_end <= hits.source_start)])
        hits = Candidates.concatenate(found)
        return supported(hits) if rule.needs_support and len(hits) else hits

    def _manifest(self, collection: str) -> Manifest:
        if not re.fullmatch(r"[\w-]+", collection):
            raise BadInputError(f"{collection!r} cannot name a collection. Use letters, digits and hyphens.")
        return self._store.manifest(_ShardParts(self._graphs), collection)

    def _manifests(self) -> list[Manifest]:
        return list(map(self._manifest, self._store.collections()))

    def _unpacked(self, manifest: Manifest, part: IndexPart) -> tuple[Occurrences, Array]:
        rows = _occurrences(folder := manifest.path(part), part["revisions"])
        points, labels = np.unique(rows.point, return_inverse=True)
        return rows, self._graphs.read(folder, points)[labels]

    def _sealed(self, manifest: Manifest, batch: list[tuple[Occurrences, Array]]) -> IndexPart:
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
        rows = replace(rows, point=points)[np.argsort(points, kind="stable")]
        write_arrays(folder / OCCURRENCES, rows.arrays())
        self._graphs.build(folder, scratch)
        scratch.unlink()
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


def _needs_rebuilding(manifest: Manifest, part: IndexPart) -> bool:
    """Whether a shard is damaged, or less than half of it is still listed."""
    try:
        with manifest.using(part) as folder:
            return 2 * len(_occurrences(folder, part["revisions"])) < part["size"]
    except FaultError:
        return True


def _widened(limit: int, rows: Occurrences, wanted: Sequence[int]) -> int:
    """A search of a small share of a shard asks for more at once, which spares it a round or two."""
    share = np.isin(rows.revision[:: max(1, len(rows) // 4096)], wanted).mean()
    return int(limit / max(share, 1 / WIDEST))


def _occurrences(folder: Path, revisions: Sequence[int]) -> Occurrences:
    rows = Occurrences(**map_part_file(folder / OCCURRENCES))
    return rows[np.isin(rows.revision, revisions)]


def _listed(revision: int, passages: Passages) -> tuple[Occurrences, Array]:
    """Occurrences that have no point yet, with a vector for each."""
    revisions = np.full(len(passages), revision, np.int32)
    rows = Occurrences(np.zeros_like(revisions), passages.digest, revisions, passages.start, passages.end)
    return rows, passages.vectors
