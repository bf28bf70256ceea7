"""The spans that rules find in a stored work, in place of the tagger's: chapters, lemmas, root text, and
the quotations of a language that has no tagger.

Much of it depends on the other works that a reader may see, so none of it is stored.
"""

import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from weakref import ref

import numpy as np
from cachetools import LRUCache

from tendrel.context import Context
from tendrel.errors import ConflictError
from tendrel.lang import Lemma
from tendrel.language import Language
from tendrel.layers.divisions import CHAPTER_RULE, RULE_CONFIDENCE, chapters_by_rule
from tendrel.layers.lemmas import Explained, likeliest_root, place_lemmas
from tendrel.layers.quotations import find_quotations, overlooked_quotations
from tendrel.layers.roots import Root, RootFinder, candidates, root_spans
from tendrel.layers.structure import divisions_of, lemmas_of
from tendrel.options import Layer
from tendrel.records import RootText, RootTexts
from tendrel.runtime.arrays import runs
from tendrel.store import root_texts, spans
from tendrel.store.files import Files, ServedRevision
from tendrel.store.spans import SpanRow
from tendrel.store.views import View

ROOT_RULE, LEMMA_RULE = RULES_OF_BORROWING = "root-text", "lemmas"
"""What such spans have in place of a model's name."""
UNPLACED_CONFIDENCE = 0.7
"""Of a lemma that is not found in a root text."""
REMEMBERED_WORKS = 64

_BORROWED = frozenset({Layer.TSAWA, Layer.QUOTATION})


@dataclass(frozen=True)
class Inferred:
    layers: frozenset[str] = frozenset()
    """The layers whose stored spans are replaced."""
    spans: Sequence[SpanRow] = ()
    roots: Sequence[RootText] = ()
    are_roots_named: bool = False
    explained: Mapping[int, Explained] = field(default_factory=dict)
    """The passage that each lemma names, by the lemma's start."""

    def root_texts(self) -> RootTexts:
        return RootTexts(named=self.are_roots_named, roots=list(self.roots))


NOTHING = Inferred()

_remembered: LRUCache[object, Inferred] = LRUCache(REMEMBERED_WORKS)
_lock = threading.Lock()


def infer_chapters(context: Context, work: ServedRevision) -> Inferred:
    """As much of `infer` as an outline needs, which is no parallels."""
    with context.database.reading() as connection:
        if Layer.CHAPTER in spans.imported_layers(connection, work.revision):
            return NOTHING
        titles = sorted(it.start for it in spans.read(connection, work.revision, layer=Layer.CHAPTER))
    chapters = chapters_by_rule(divisions_of(context.files, work), titles, work.characters)
    rows = [SpanRow(Layer.CHAPTER.value, it.start, it.end, RULE_CONFIDENCE, CHAPTER_RULE) for it in chapters]
    return Inferred(frozenset({Layer.CHAPTER}), rows) if rows else NOTHING


def infer(context: Context, work: ServedRevision) -> Inferred:
    visible, view = context.snapshots.view(context.clearance, work.work)
    if view.source.revision != work.revision:
        raise ConflictError(f"{work.work} was replaced while its layers were being read. Ask again.")
    with context.database.reading() as connection:
        names = root_texts.read(connection, work.work, visible.works, context.clearance)
        stored = spans.fingerprint(connection, work.revision)
    named = None if names is None else tuple(visible[name] for name in names)
    titles = context.snapshots.titles(context.clearance, Language(work.language))
    # A view's file is named for all that it was made of.
    key = ref(context.files.text(work.revision)), view.file, tuple(view.partners), named, stored, ref(titles)
    with _lock:
        inferred = _remembered.get(key) if view.file else None
    if not inferred:
        inferred = _infer(context, view, named)
        with _lock:
            _remembered[key] = inferred
    return inferred


def _infer(context: Context, view: View, named: Sequence[ServedRevision] | None) -> Inferred:
    work, files = view.source, context.files
    with context.database.reading() as connection:
        every = spans.read(connection, work.revision)
        imported = _BORROWED.intersection(spans.imported_layers(connection, work.revision))
    chapters, explained = infer_chapters(context, work), dict[int, Explained]()
    stored = [it for it in every if it.layer in _BORROWED]
    if not (stored or Language(work.language).rules.traits.HAS_LAYERS):
        stored = find_quotations(context, work)
    elif not imported and any(it.model for it in every):
        stored += overlooked_quotations(context, work, stored)
    if named != () and lemmas_of(files, work):
        explained, roots = _explained(files, view, named)
        found = _outside(stored, lemmas_of(files, work)) + [
            SpanRow(Layer.TSAWA.value, *it[:2], _lemma_confidence(it.start in explained), LEMMA_RULE)
            for it in lemmas_of(files, work)
        ]
    else:
        marked = np.array([it[1:3] for it in stored], np.int32).reshape(-1, 2)
        finder = RootFinder(files, view, marked)
        attested = finder.by_evidence() if named is None else finder.named(named)
        roots = [_described(it.work, len(runs(it.is_root)[0]), it.share) for it in attested]
        found = _relabelled(files, work, stored, attested, is_named=named is not None)
    # A layer that came with the book stays as it is, and so do its neighbour's spans.
    layers = frozenset() if Layer.TSAWA in imported else _BORROWED - imported
    rows = [*chapters.spans, *(it for it in found if it.layer in layers)]
    return Inferred(chapters.layers | layers, rows, roots, named is not None, explained)


def _outside(rows: list[SpanRow], lemmas: Sequence[Lemma]) -> list[SpanRow]:
    """The mark of a lemma, such as 經曰, also reads as the frame of a quotation."""
    starts, ends = [it.start for it in lemmas], [it.end for it in lemmas]
    return [it for it in rows if not it.model or bisect_left(starts, it.end) == bisect_right(ends, it.start)]


def _lemma_confidence(is_placed: bool) -> float:
    return RULE_CONFIDENCE if is_placed else UNPLACED_CONFIDENCE


def _explained(
    files: Files, view: View, named: Sequence[ServedRevision] | None
) -> tuple[dict[int, Explained], list[RootText]]:
    work, explained, roots = view.source, dict[int, Explained](), []
    lemmas = lemmas_of(files, work)
    for root in named or filter(None, [likeliest_root(files, work, lemmas, candidates(view))]):
        placed = place_lemmas(files, work, [it for it in lemmas if it.start not in explained], root)
        explained |= {it.start: it for it in placed}
        covered = sum(it.root_end - it.root_start for it in placed)
        roots.append(_described(root, len(placed), min(covered / root.characters, 1)))
    return explained, roots


def _described(root: ServedRevision, passages: int, share: float) -> RootText:
    return RootText(work=root.work, title=root.title, passages=passages, share=round(share, 3))


def _relabelled(
    files: Files, work: ServedRevision, stored: list[SpanRow], roots: list[Root], *, is_named: bool
) -> list[SpanRow]:
    """Evidence only adds root text, as a commentary may follow another translation. An editor decides."""
    if not (roots or is_named):
        return stored
    tokens, text = files.tokens(work.revision), files.text(work.revision)
    is_root = np.any([np.zeros(len(tokens), bool), *(it.is_root for it in roots)], axis=0)
    shares, unmarked = root_spans(tokens, is_root, np.array([it[1:3] for it in stored]).reshape(-1, 2))
    found = []
    for it, share in zip(stored, shares.tolist(), strict=True):
        layer = Layer.TSAWA if share >= 0.5 else Layer.QUOTATION if is_named else it.layer
        is_kept = layer == it.layer or not it.model
        found.append(it if is_kept else SpanRow(str(layer), it.start, it.end, RULE_CONFIDENCE, ROOT_RULE))
    marks = re.compile(f"[{re.escape(Language(work.language).rules.clauses.MARKS)}]*")
    for start, end in unmarked.tolist():
        closing = marks.match(text.cut(end, end + 4))
        end += len(closing[0].rstrip()) if closing else 0
        found.append(SpanRow(Layer.TSAWA.value, start, end, RULE_CONFIDENCE, ROOT_RULE))
    return found
