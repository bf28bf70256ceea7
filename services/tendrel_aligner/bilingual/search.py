"""Searching regions of the library for the translation of a term, a sentence or a page."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tendrel.contracts.bilingual import (
    Beads,
    Regions,
    TranslationHits,
    TranslationQuery,
    TranslationSpans,
    WordPairs,
)
from tendrel.contracts.vectors import unit
from tendrel.encoder import FORM, NONE, Encoder, term_keys
from tendrel.runtime.arrays import Array, groups, ranges
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_aligner.bilingual import terms
from tendrel_aligner.bilingual.bead_paths import Side
from tendrel_aligner.bilingual.beads import paired
from tendrel_aligner.bilingual.evidence import Passage
from tendrel_aligner.bilingual.joined_text import JoinedText, non_overlapping
from tendrel_aligner.bilingual.ranker import best_spans, chances, search_odds, size_odds
from tendrel_aligner.bilingual.texts import text_of, tokens_in
from tendrel_aligner.bilingual.words import Words, word_pairs

BLOCK_TOKENS = 200_000
"""Each thread reads this many tokens at a time."""
SPARE_PAGES = 4
PAGE_MARGIN = 0.3
"""Vectors alone find a page's ends only roughly, so this share more is aligned on each side."""

Scan = Callable[[JoinedText], tuple[Array, Array, Array, Array]]
"""Returns the starts and ends of spans, a key for each span's wording, and their scores."""


class TranslationSearch:
    def __init__(self, encoder: Encoder, sought: TranslationQuery, stored: Callable[[int], Tokens]) -> None:
        self._encoder, self._sought, self._stored = encoder, sought, stored
        encoder.check_languages(languages := sought.languages)
        language, self._to = languages
        around = text_of(encoder, sought.tokens, language)
        self._passage = Passage(encoder, languages, around.rows, around.flags, sought.start, sought.end)
        self._text = around[sought.start : sought.end]

    @property
    def is_known(self) -> bool:
        return bool(self._passage.vector.any())

    def within(self, regions: Regions, searched: int) -> TranslationHits:
        """The regions were chosen from `searched` tokens."""
        sought = self._sought
        if terms.is_term(self._passage, self._text.flags) if sought.is_term is None else sought.is_term:
            return self._equivalents(regions)
        if sought.is_page:
            places = _best(self._scanned(regions, self._pages), sought.top + SPARE_PAGES)
            aligned = [self._aligned(places[row : row + 1]) for row in range(len(places))]
            found = TranslationSpans.concatenate([rendering for rendering, _ in aligned])
            parts = [part for rendering, part in aligned if len(rendering)]
            rows = _best_rows(found, sought.top)
            return self._with_pairs(found[rows], [parts[row] for row in rows])
        found = self._scanned(regions, self._sentences)
        sizes = np.array([len(self._stored(revision)) for revision in found.revision.tolist()])
        found = _best(replace(found, score=found.score + size_odds(sizes, searched)), len(found))
        found = replace(found, score=chances(found.score, found.equivalent), equivalent=0 * found.equivalent)
        found = found[: sought.top]
        whole = [
            np.array([[0, len(self._text.rows), *span]]) for span in zip(found.start, found.end, strict=True)
        ]
        return self._with_pairs(found, whole)

    def _equivalents(self, regions: Regions) -> TranslationHits:
        found = self._scanned(regions, partial(terms.equivalents, self._passage))

        def text_at(row: int) -> tuple[Array, bool]:
            tokens, start, end = self._stored(int(found.revision[row])), found.start[row], found.end[row]
            rows = text_of(self._encoder, tokens, self._to, start, end).rows
            if self._to.has_spaces:
                return rows, tokens.span(start, end)[0] == tokens.starts[start]
            return rows, rows[-1, FORM] == NONE

        rows, ranks = terms.attested(self._encoder, found.equivalent, found.score, found.revision, text_at)
        best = replace(found[rows], equivalent=ranks)[: self._sought.top]
        return TranslationHits(best, WordPairs.empty(), self._encoder.name)

    def _scanned(self, regions: Regions, scan: Scan) -> TranslationSpans:
        def read(block: Regions) -> TranslationSpans:
            stretches = [
                (*tokens_in(self._stored(revision), self._to, slice(start, end)), start == 0)
                for revision, start, end in zip(
                    *(column.tolist() for column in block.arrays().values()), strict=True
                )
            ]
            starts, ends, keys, scores = scan(searched := JoinedText.of(self._encoder, self._to, stretches))
            stretch = searched.stretch_of(starts)
            shift = block.start[stretch] - searched.firsts[stretch]
            return TranslationSpans(block.revision[stretch], starts + shift, ends + shift, scores, keys)

        return TranslationSpans.concatenate(
            parallel_map(read, _blocks(regions, int(3 * self._passage.expected) + 100))
        )

    def _sentences(self, searched: JoinedText) -> tuple[Array, Array, Array, Array]:
        starts, ends, merits = best_spans(self._passage, searched, self._sought.top)
        keys = term_keys(searched.rows, starts, ends).view(np.int32)
        return starts, ends, keys, search_odds(self._passage, searched, starts, ends, merits)

    def _pages(self, searched: JoinedText) -> tuple[Array, Array, Array, Array]:
        passage = self._passage
        starts, ends = searched.nearest(
            passage.vector, passage.expected, 4 * (self._sought.top + SPARE_PAGES), 1
        )
        cosines = unit(self._encoder.sums(searched.rows, starts, ends)) @ passage.vector
        return starts, ends, np.zeros(len(starts), np.int32), cosines

    def _aligned(self, place: TranslationSpans) -> tuple[TranslationSpans, Array]:
        """Return the place, cut to the part that aligns, and its beads.

        The beads are int[n, 4]: a span of the query, and a span of the revision.
        """
        tokens, margin = self._stored(int(place.revision[0])), int(PAGE_MARGIN * self._passage.expected)
        first, last = max(0, int(place.start[0]) - margin), int(place.end[0]) + margin
        other = text_of(self._encoder, tokens, self._to, first, last)
        beads = Beads.concatenate(paired(Side(self._text), Side(other), least=0))
        ours = beads.first_start, beads.first_end
        spans = np.column_stack([*ours, beads.second_start + first, beads.second_end + first])
        if not len(spans):
            return place[:0], spans
        score = beads.score @ (ours[1] - ours[0]) / len(self._text.rows)
        found = replace(place, start=spans[:, 2].min(keepdims=True), end=spans[:, 3].max(keepdims=True))
        return replace(found, score=np.array([score])), spans

    def _with_pairs(self, found: TranslationSpans, parts: list[Array]) -> TranslationHits:
        rows, own = [np.empty((0, 5), np.int64)], cache(lambda start, end: Words.of(self._text[start:end]))
        for number, (revision, spans) in enumerate(zip(found.revision.tolist(), parts, strict=True)):
            for start, end, there, there_end in spans.tolist():
                other = text_of(self._encoder, self._stored(revision), self._to, there, there_end)
                pairs = word_pairs(own(start, end), Words.of(other))
                shifted = pairs + np.repeat([self._sought.start + start, there], 2)
                rows.append(np.column_stack([np.full(len(pairs), number), shifted]))
        return TranslationHits(found, WordPairs(*np.concatenate(rows).T), self._encoder.name)


def _best(found: TranslationSpans, top: int) -> TranslationSpans:
    return found[_best_rows(found, top)]


def _best_rows(found: TranslationSpans, top: int) -> Array:
    work = found.revision.astype(np.int64) << 32
    return non_overlapping(work + found.start, work + found.end, found.score, top)


def _blocks(regions: Regions, overlap: int) -> Iterator[Regions]:
    """Yield the regions in groups of bounded size. A long region is cut into overlapping parts."""
    counts = np.maximum(1, -(-(regions.end - regions.start - overlap) // BLOCK_TOKENS))
    parts = regions[np.repeat(np.arange(len(regions)), counts)]
    starts = parts.start + BLOCK_TOKENS * ranges(np.zeros_like(counts), counts)
    parts = Regions(parts.revision, starts, np.minimum(parts.end, starts + BLOCK_TOKENS + overlap))
    for _, rows in groups(np.cumsum(parts.end - parts.start) // BLOCK_TOKENS):
        yield parts[rows]
