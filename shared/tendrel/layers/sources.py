"""The source of a quotation or a piece of root text, among the parallels that lie under it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from tendrel.context import Context
from tendrel.errors import ConflictError
from tendrel.language import Language
from tendrel.layers.review import reviewed_spans
from tendrel.options import Layer, Origin
from tendrel.queries.wording import Wording, differences, shared
from tendrel.records import Source
from tendrel.store.files import ServedRevision

BORROWED = (Layer.QUOTATION, Layer.TSAWA)
LEAST_SHARE = 0.5
LONG_MATCH = 28
"""A whole verse in common is a source, however much else the quotation has."""
READ = 12
"""So many of the parallels under a span are read closely."""
NAMED, SECONDHAND, RUNS_ON = 0.35, 0.25, 0.15
"""Added to a source's share if the book names it, and taken off if it quotes the passage too, or if it also
has the words around the quotation, as another edition of the same commentary does."""
FRAME = 120
"""Code points before a quotation, in which its source may be named."""


class _Place(NamedTuple):
    promise: float
    work: ServedRevision
    start: int
    end: int
    named: bool
    runs_on: bool


class Sources:
    def __init__(self, context: Context, work: ServedRevision) -> None:
        self._context = context
        self._visible, self._view = context.snapshots.view(context.clearance, work.work)
        if self._view.source.revision != work.revision:
            raise ConflictError(f"{work.work} was replaced while its layers were being read. Ask again.")
        self._reach = np.maximum.accumulate(self._view.rows.source_end)

    def of(self, start: int, end: int) -> list[Source]:
        """The likeliest first."""
        files = self._context.files
        quoted = Wording.of(files, self._view.source.revision, start, end)
        ranked: dict[tuple[str, int], tuple[float, Source]] = {}
        for place in self._places(start, end) if quoted.ids else ():
            target, count = _trimmed(quoted, Wording.of(files, place.work.revision, place.start, place.end))
            if count < min(LEAST_SHARE * len(quoted.ids), LONG_MATCH):
                continue
            found = target.excerpt(0, len(target.ids))
            with self._context.database.autocommit() as connection:
                there = reviewed_spans(
                    connection, place.work, middle := (found.start + found.end) // 2, middle + 1
                )
            secondhand = any(it.layer in BORROWED and it.origin is not Origin.REJECTED for it in there)
            source = Source(
                target=files.span(place.work, found.start, found.end),
                title=place.work.title,
                share=round(count / len(quoted.ids), 3),
                named=place.named,
                secondhand=secondhand,
                differences=differences(quoted, target),
            )
            score = source.share + NAMED * place.named - SECONDHAND * secondhand - RUNS_ON * place.runs_on
            ranked.setdefault((place.work.work, found.start), (score, source))
        return [source for _, source in sorted(ranked.values(), key=lambda it: -it[0])]

    def _places(self, start: int, end: int) -> Iterator[_Place]:
        """Where each parallel's target would have the whole span, with room for words that it omits."""
        view, length, places = self._view, end - start, []
        rows = view.rows[
            np.searchsorted(self._reach, np.int32(start), "right") : np.searchsorted(
                view.rows.source_start, np.int32(end)
            )
        ]
        overlaps = np.minimum(rows.source_end, end) - np.maximum(rows.source_start, start)
        language = Language(view.source.language)
        frame = language.rules.frames.naming_tokens(
            self._context.files.text(view.source.revision).cut(start - FRAME, start)
        )
        columns = (
            rows.partner,
            rows.source_start,
            rows.source_end,
            rows.target_start,
            rows.target_end,
            overlaps,
        )
        for partner, low, high, first, last, overlap in zip(*(it.tolist() for it in columns), strict=True):
            if (
                overlap > 0
                and (work := view.partners[partner]) != view.source
                and self._visible.can_show(work)
            ):
                named, runs_on = (
                    _is_named(language, frame, work.title, work.author),
                    min(start - low, high - end) > 20,
                )
                scale, margin = (
                    (last - first) / (high - low),
                    length // 2 + 20 + abs(last - first - high + low),
                )
                near = first + int((max(start, low) - low) * scale) - max(low - start, 0)
                promise = overlap / length + NAMED * named - RUNS_ON * runs_on
                places.append(
                    _Place(promise, work, max(near - margin, 0), near + length + margin, named, runs_on)
                )
        yield from sorted(places, key=lambda place: -place.promise)[:READ]


def _trimmed(quoted: Wording, around: Wording) -> tuple[Wording, int]:
    """The part of a passage that is the quotation, and how many tokens they share."""
    if best := fuzz.partial_ratio_alignment(quoted.ids, around.ids):
        slack = len(quoted.ids) // 4
        around = around[max(best.dest_start - slack, 0) : best.dest_end + slack]
    # From either end, runs are dropped that are shorter than the stretch which parts them from the rest.
    blocks = shared(quoted, around)
    for edge, inner in ((0, 1), (-1, -2)):
        while len(blocks) > 1:
            left, right = sorted((blocks[edge], blocks[inner]), key=lambda block: block.a)
            if 2 * blocks[edge].size > max(right.a - left.a, right.b - left.b) - left.size:
                break
            del blocks[edge]
    if not blocks:
        return around, 0
    return around[blocks[0].b : blocks[-1].b + blocks[-1].size], sum(block.size for block in blocks)


@lru_cache(4096)
def _is_named(language: Language, frame: frozenset[str], *names: str | None) -> bool:
    """Titles are cited in short, so two of a title's tokens are enough if they are half of the frame."""
    stem, tokens_of = language.rules.particles.stem, language.rules.folding.folded_tokens
    stems = {stem(token) for name in names for token in tokens_of(name or "")}
    known = sum(stem(token) in stems for token in frame)
    return known >= min(2, len(frame)) > 0 and 2 * known >= len(frame)
