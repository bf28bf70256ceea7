"""The seed index service: seeds, anchors, chains."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tendrel.contracts.matches import Candidates, IndexFault, Places, Repeats
from tendrel.runtime import checksums
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import STOCK, Tokens
from tendrel_index.anchors import postings_to_anchors
from tendrel_index.chains import anchors_to_chains
from tendrel_index.crowding import FREQUENT
from tendrel_index.faults import FaultError, check_part_file
from tendrel_index.folder_manifest import FolderStore
from tendrel_index.lookup import Postings, find_stock, look_up
from tendrel_index.manifest import Contents, IndexPart, IndexStore, parts_to_merge, parts_with
from tendrel_index.repeats import find_formulas, find_parts, find_wanted_places
from tendrel_index.seeds import LEVEL_TOKENS, LONGEST_SEED, SHORTEST_SEED
from tendrel_index.segments import MARGIN, Segment

SEGMENT_TOKENS = 32_000_000
"""Segments are merged up to this size, which bounds the memory of a merge."""
PROMISING_BITS = 40
"""An anchor with its flanks needs this evidence to be aligned. It is a little less than a parallel needs."""
SEARCH_POSTINGS = 1_000_000
"""A search may read this many postings of frequent seeds, so that a short query finds even a formula."""
SHORT_QUERY = range(4, 17)
UNSTORED = -1
SEGMENT = "segment.arrow"


class SeedIndexService:
    def __init__(self, store: IndexStore | Path) -> None:
        self._manifest = (FolderStore(store) if isinstance(store, Path) else store).manifest(_SegmentParts())
        self._mapped: dict[str, tuple[checksums.Version, Segment]] = {}
        self._manifest.blobs.on_eviction(self._unmap)

    def add(self, texts: Mapping[int, Tokens]) -> None:
        def merge_in(contents: Contents) -> None:
            new = texts.keys() - contents.held()
            if not new:
                return
            segments = parallel_map(lambda revision: Segment.of(revision, texts[revision]), sorted(new))
            size = sum(len(segment.ids) for segment in segments)
            merged = parts_to_merge(contents.parts, size, SEGMENT_TOKENS)
            segment = Segment.merge([*self._manifest.take_out(contents, merged, self._read), *segments])
            contents.parts.append(self._write(segment))
            contents.forget(new)

        self._manifest.change(merge_in)

    def remove(self, revisions: Sequence[int]) -> None:
        def leave_out(contents: Contents) -> None:
            for segment in self._manifest.take_out(
                contents, parts_with(contents.parts, revisions), self._read
            ):
                rest = segment.without(revisions)
                if len(rest.revisions):
                    contents.parts.append(self._write(rest))
            contents.forget(revisions)

        self._manifest.change(leave_out)

    def clear(self) -> None:
        self._manifest.clear()

    def require(self, among: Sequence[int]) -> None:
        self._texts(among)

    def held(self) -> list[int]:
        return self._manifest.held()

    def verify(self, discard: bool) -> list[IndexFault]:
        return self._manifest.verify(discard)

    def candidates(
        self, tokens: Tokens, revision: int | None, among: Sequence[int], peers: Sequence[int] = ()
    ) -> Candidates:
        query = Segment.of(UNSTORED if revision is None else revision, tokens)
        others = [other for other in among if other != revision]
        counted = self._texts(others, [peer for peer in peers if peer != revision])
        texts = [(segment, np.isin(segment.revisions, others)) for segment, _ in counted]
        limit = max(FREQUENT, SEARCH_POSTINGS // len(query.ids)) if revision is None else FREQUENT
        limits, stock = tokens.language.rules.traits.THRESHOLDS, None
        if revision is not None and limits.stock_count:
            is_stock, starts = tokens.recurrences == STOCK, query.positions - MARGIN
            stock = is_stock[starts] & is_stock[starts + SHORTEST_SEED - 1]
        sure = LONGEST_SEED if revision is None else limits.sure_anchor
        across, within = look_up(query, counted, limit, is_stored=revision is not None, stock=stock)
        lookups = [(*text, postings) for text, postings in zip(texts, across, strict=True) if text[1].any()]
        if revision in among:
            lookups.append((query, np.ones(1, bool), within))
        min_bits = min(PROMISING_BITS, len(tokens)) if revision is None else PROMISING_BITS
        surprisal = np.pad(tokens.surprisal, ((MARGIN, MARGIN), (0, 0)))

        def chains(lookup: tuple[Segment, Array, Postings]) -> Candidates:
            segment, wanted, postings = lookup
            anchors = postings_to_anchors(query, surprisal, segment, postings, wanted, min_bits, sure)
            return anchors_to_chains(anchors, segment, segment is query)

        found = parallel_map(chains, lookups)
        if revision is None and len(tokens) in SHORT_QUERY:
            found += find_parts(tokens, texts)
        return Candidates.concatenate(found)

    def stock(self, tokens: Tokens, among: Sequence[int], peers: Sequence[int], min_count: int) -> Array:
        starts = find_stock(Segment.of(UNSTORED, tokens), self._texts(among, peers), min_count) - MARGIN
        is_stock = np.zeros(len(tokens), bool)
        is_stock[ranges(starts, np.minimum(starts + LEVEL_TOKENS[1], len(tokens)))] = True
        return is_stock

    def places(self, ids: Array, among: Sequence[int], surprisal: Array | None) -> Places:
        return find_wanted_places(ids, surprisal, self._texts(among))

    def formulas(self, tokens: Tokens, among: Sequence[int], min_count: int) -> Repeats:
        return find_formulas(Segment.of(UNSTORED, tokens), self._texts(among), min_count)

    def _texts(self, among: Sequence[int], peers: Sequence[int] = ()) -> list[tuple[Segment, Array]]:
        """Return each segment that has any of these revisions, with a mask of the texts that they are."""
        revisions, segments = [*among, *peers], []
        with self._manifest.reading(among, require=True) as parts:
            for part in parts_with(parts, revisions):
                try:
                    segments.append(self._kept(part))
                except FaultError:
                    if parts_with([part], among):
                        raise
            for name in set(self._mapped) - {part["name"] for part in parts}:
                self._mapped.pop(name, None)
        return [(segment, np.isin(segment.revisions, revisions)) for segment in segments]

    def _kept(self, part: IndexPart) -> Segment:
        """Reuse a segment's memory map while its file is unchanged.

        A new map has a page fault on every page.
        """
        with self._manifest.using(part) as folder:
            version = check_part_file(folder / SEGMENT)
            kept = self._mapped.get(part["name"])
            if not kept or kept[0] != version:
                self._mapped[part["name"]] = kept = version, self._read(part)
        return kept[1]

    def _unmap(self, file: str) -> None:
        self._mapped.pop(Path(file).parent.name, None)

    def _read(self, part: IndexPart) -> Segment:
        return Segment.read(self._manifest.path(part) / SEGMENT)

    def _write(self, segment: Segment) -> IndexPart:
        part, folder = self._manifest.new_part(len(segment.ids), segment.revisions.tolist())
        segment.write(folder / SEGMENT)
        self._manifest.seal(part)
        return part


class _SegmentParts:
    def revisions(self, folder: Path) -> list[int]:
        return list(Segment.read(folder / SEGMENT).revisions.tolist())

    def probe(self, folder: Path, has_checksums: bool) -> None:
        self.revisions(folder)

    def release(self, folder: Path) -> None:
        """A segment lies in its part's folder, and goes with it."""
