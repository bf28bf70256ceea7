"""The seed index service: seeds, anchors, chains."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tendrel.arrays import Array
from tendrel.errors import IndexBehindError
from tendrel.matches import Candidates, Places, Repeats
from tendrel.threads import parallel_map
from tendrel.tokens import Tokens
from tendrel_index.anchors import postings_to_anchors
from tendrel_index.chains import anchors_to_chains
from tendrel_index.lookup import FREQUENT, Postings, look_up
from tendrel_index.manifest import Manifest, Part, parts_to_merge
from tendrel_index.repeats import find_formulas, find_parts, find_places
from tendrel_index.segments import MARGIN, Segment

SEGMENT_TOKENS = 32_000_000
"""Segments are merged up to this size, which bounds the memory of a merge."""
PROMISING_BITS = 40
"""What an anchor and its flanks must show to be worth aligning: a little less than a parallel needs."""
SEARCH_POSTINGS = 1_000_000
"""What a search may spend on frequent seeds, so that a short query finds even a stock phrase."""
SHORT_QUERY = range(4, 17)
UNSTORED = -1


class SeedIndexService:
    def __init__(self, folder: Path) -> None:
        self._manifest = Manifest(folder)
        self._mapped: dict[str, Segment] = {}

    def add(self, texts: Mapping[int, Tokens]) -> None:
        with self._manifest.writing() as parts:
            new = texts.keys() - {revision for part in parts for revision in part["revisions"]}
            if not new:
                return
            segments = parallel_map(lambda revision: Segment.of(revision, texts[revision]), sorted(new))
            merged = parts_to_merge(parts, sum(len(segment.ids) for segment in segments), SEGMENT_TOKENS)
            segment = Segment.merge([*map(self._read, merged), *segments])
            parts[:] = [*(part for part in parts if part not in merged), self._write(segment)]

    def remove(self, revisions: Sequence[int]) -> None:
        with self._manifest.writing() as parts:
            for part in [part for part in parts if not set(part["revisions"]).isdisjoint(revisions)]:
                parts.remove(part)
                rest = self._read(part).without(revisions)
                if len(rest.revisions):
                    parts.append(self._write(rest))

    def clear(self) -> None:
        with self._manifest.writing() as parts:
            parts.clear()

    def require(self, among: Sequence[int]) -> None:
        with self._manifest.reading() as parts:
            _require(parts, among)

    def candidates(self, tokens: Tokens, revision: int | None, among: Sequence[int]) -> Candidates:
        query = Segment.of(UNSTORED if revision is None else revision, tokens)
        texts = self._texts([other for other in among if other != revision])
        limit = max(FREQUENT, SEARCH_POSTINGS // len(query.ids)) if revision is None else FREQUENT
        across, within = look_up(query, [segment for segment, _ in texts], limit)
        lookups = [(*text, postings) for text, postings in zip(texts, across, strict=True) if text[1].any()]
        if revision in among:
            lookups.append((query, np.ones(1, bool), within))
        min_bits = min(PROMISING_BITS, len(tokens)) if revision is None else PROMISING_BITS
        surprisal = np.pad(tokens.surprisal, ((MARGIN, MARGIN), (0, 0)))

        def chains(lookup: tuple[Segment, Array, Postings]) -> Candidates:
            segment, wanted, postings = lookup
            anchors = postings_to_anchors(query, surprisal, segment, postings, wanted, min_bits)
            return anchors_to_chains(anchors, segment, segment is query)

        found = parallel_map(chains, lookups)
        if revision is None and len(tokens) in SHORT_QUERY:
            found += parallel_map(lambda text: find_parts(tokens, *text), texts)
        return Candidates.concatenate(found)

    def places(self, ids: Array, among: Sequence[int], surprisal: Array | None) -> Places:
        segments = [segment for segment, wanted in self._texts(among) if wanted.any()]
        places = Places.concatenate(parallel_map(partial(find_places, ids, surprisal), segments))
        return places[np.isin(places.revision, among)]

    def formulas(self, tokens: Tokens, among: Sequence[int], min_count: int) -> Repeats:
        return find_formulas(Segment.of(UNSTORED, tokens), self._texts(among), min_count)

    def _texts(self, among: Sequence[int]) -> list[tuple[Segment, Array]]:
        """Each segment, with which of its texts are among those given."""
        with self._manifest.reading() as parts:
            _require(parts, among)
            # Kept from one call to the next, since a new mapping faults on every page that it reads.
            self._mapped = mapped = {
                it["name"]: self._mapped.get(it["name"]) or self._read(it) for it in parts
            }
        return [(segment, np.isin(segment.revisions, among)) for segment in mapped.values()]

    def _read(self, part: Part) -> Segment:
        return Segment.read(self._manifest.path(part) / "segment.arrow")

    def _write(self, segment: Segment) -> Part:
        part, folder = self._manifest.new_part(len(segment.ids), segment.revisions.tolist())
        segment.write(folder / "segment.arrow")
        return part


def _require(parts: list[Part], among: Sequence[int]) -> None:
    if set(among).difference(*(part["revisions"] for part in parts)):
        raise IndexBehindError("The index lacks some of the library's works. Run `tendrel reindex`.")
