"""The aligner service. It holds no state, and reads stored tokens directly from the library's folder."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.matches import Candidates, SpanMatches, SpanPairs
from tendrel.contracts.vectors import Synonyms
from tendrel.runtime.arrays import Array, sort_order
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_aligner.boxes import PAIR
from tendrel_aligner.literal import literal_boxes
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paper import paper_boxes
from tendrel_aligner.phrases import phrase_scores
from tendrel_aligner.reworded import reworded_parallels
from tendrel_aligner.search import literal_hits, reworded_hits
from tendrel_aligner.similarity import overlaps, shorter_lengths, similarities
from tendrel_aligner.smith_waterman import SynonymTable

BATCH_CANDIDATES = 20_000
"""Pairs are aligned together until they have about so many candidates. A batch has one thread."""


class AlignerService:
    def __init__(self, stored: TokenSource) -> None:
        self._stored = stored

    def literal(self, source: Tokens, revision: int | None, chains: Candidates) -> SpanMatches:
        rules, limits = (
            literal_hits if revision is None else literal_boxes,
            source.language.rules.traits.THRESHOLDS,
        )
        return self._align(source, revision, chains, partial(rules, limits))

    def reworded(
        self, source: Tokens, revision: int | None, hits: Candidates, literal: SpanPairs, synonyms: Synonyms
    ) -> SpanMatches:
        table = SynonymTable.of(synonyms)
        rules = reworded_hits if revision is None else reworded_parallels
        literal = literal[(literal.target != revision) | (literal.target_start < literal.source_start)]

        def boxes(pairs: Pairs, hits: Candidates) -> Array:
            known = pairs.boxes(literal[np.isin(literal.target, pairs.revisions)])
            return rules(pairs, table, hits, known[sort_order(known[:, PAIR], *known.T[:PAIR])])

        return self._align(source, revision, hits, boxes)

    def paper(self, source: Tokens, revision: int, hits: Candidates) -> SpanMatches:
        return self._align(source, revision, hits, paper_boxes)

    def score(
        self, firsts: Sequence[Tokens], seconds: Sequence[Tokens], synonyms: Synonyms
    ) -> dict[str, Array]:
        table = SynonymTable.of(synonyms)
        rows = [phrase_scores(*texts, table) for texts in zip(firsts, seconds, strict=True)]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _align(
        self,
        source: Tokens,
        revision: int | None,
        candidates: Candidates,
        rules: Callable[[Pairs, Candidates], Array],
    ) -> SpanMatches:
        def align(rows: Array) -> SpanMatches:
            batch = candidates[rows]
            targets = batch.target[np.diff(batch.target, prepend=-1) != 0]
            pairs = Pairs.of(source, revision, list(map(self._stored.tokens, targets.tolist())), targets)
            if not len(boxes := rules(pairs, batch)):
                return SpanMatches.empty()
            return SpanMatches(
                **pairs.spans(boxes).arrays(),
                similarity=(overlaps if revision is None else similarities)(pairs, boxes),
                length=shorter_lengths(pairs.table, boxes),
            )

        largest_first = sorted(_batches(candidates.target), key=len, reverse=True)
        return SpanMatches.concatenate(parallel_map(align, largest_first))


def _batches(targets: Array) -> list[Array]:
    """Return the rows of each batch, in the order of their targets. No target is in two batches."""
    order = sort_order(targets)
    in_order = targets[order]
    return np.split(order, np.unique(np.searchsorted(in_order, in_order[::BATCH_CANDIDATES])))[1:]
