"""Tagging a whole text, piece by piece, so that memory does not grow with it."""

import itertools
from collections.abc import Sequence

from tendrel.contracts import Tagger
from tendrel.language import tagged_language
from tendrel.layers.divisions import (
    CHAPTER_RULE,
    RULE_CONFIDENCE,
    chapters_by_rule,
    is_edition,
    read_divisions,
)
from tendrel.options import Layer
from tendrel.records import Annotation
from tendrel.requests import Annotating
from tendrel.runtime.progress import Progress, no_progress
from tendrel.runtime.threads import parallel_map
from tendrel.text.layer_spans import LayerSpans, Window, pieces, united


def tag_text(
    tagger: Tagger, text: str, layers: Sequence[Layer], *, may_leave: bool, progress: Progress = no_progress
) -> tuple[LayerSpans, dict[str, str]]:
    """The spans, and the name of each layer's model."""
    parts, models, counter = pieces(len(text)), {}, itertools.count(1)

    def tag(piece: Window) -> LayerSpans:
        tagging = tagger.tag([text[piece.start : piece.end]], [piece.start], layers, may_leave)
        models.update(tagging.models)
        progress("tagging", next(counter), len(parts))
        return piece.keep(tagging.spans[0])

    spans = united(parallel_map(tag, parts))
    if Layer.CHAPTER in layers:
        divisions, titles = read_divisions(text, tagged_language()), spans.pairs(Layer.CHAPTER)[:, 0].tolist()
        # An edition keeps the titles that it has. Its outline still gets the chapters of its colophons.
        chapters = chapters_by_rule(divisions, titles, len(text))
        if chapters and not is_edition(text, titles, tagged_language()):
            ruled = LayerSpans.of_rows((Layer.CHAPTER, it.start, it.end, RULE_CONFIDENCE) for it in chapters)
            spans = LayerSpans.concatenate([spans[spans.layers != Layer.CHAPTER.number], ruled]).in_order()
            models[Layer.CHAPTER] = CHAPTER_RULE
    return spans, models


def annotate(tagger: Tagger, asked: Annotating, progress: Progress = no_progress) -> list[Annotation]:
    text = asked.text
    spans, models = tag_text(tagger, text, asked.layers, may_leave=not asked.private, progress=progress)
    return [
        Annotation(
            layer=layer, start=start, end=end, text=text[start:end], confidence=sure, model=models[layer]
        )
        for layer, start, end, sure in spans.rows()
    ]
