"""The aligner service. It holds no state, and reads stored tokens directly from the library's folder."""

from collections.abc import Callable, Sequence

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.matches import Candidates, SpanMatches, SpanPairs
from tendrel.contracts.vectors import Synonyms
from tendrel.runtime.arrays import Array, groups
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_aligner.literal import literal_boxes
from tendrel_aligner.pairs import Pair
from tendrel_aligner.paper import paper_boxes
from tendrel_aligner.phrases import phrase_scores
from tendrel_aligner.reworded import reworded_boxes
from tendrel_aligner.search import literal_hits, reworded_hits
from tendrel_aligner.similarity import overlaps
from tendrel_aligner.smith_waterman import SynonymTable


class AlignerService:
    def __init__(self, stored: TokenSource) -> None:
        self._stored = stored

    def literal(self, source: Tokens, revision: int | None, chains: Candidates) -> SpanMatches:
        return self._align(source, revision, chains, literal_hits if revision is None else literal_boxes)

    def reworded(
        self, source: Tokens, revision: int | None, hits: Candidates, literal: SpanPairs, synonyms: Synonyms
    ) -> SpanMatches:
        table = SynonymTable(**synonyms.arrays())
        rules = reworded_hits if revision is None else reworded_boxes
        known = dict(groups(literal.target))

        def boxes(pair: Pair, hits: Candidates) -> Array:
            rows = literal[known.get(pair.target, slice(0))]
            if pair.same:
                rows = rows[rows.target_start < rows.source_start]
            in_order = pair.boxes(rows)
            return rules(pair, table, hits, in_order[np.lexsort(in_order.T[::-1])])

        return self._align(source, revision, hits, boxes)

    def paper(self, source: Tokens, revision: int, hits: Candidates) -> SpanMatches:
        return self._align(source, revision, hits, paper_boxes)

    def score(
        self, firsts: Sequence[Tokens], seconds: Sequence[Tokens], synonyms: Synonyms
    ) -> dict[str, Array]:
        table = SynonymTable(**synonyms.arrays())
        pairs = (Pair.of(*texts, revision=0, same=False) for texts in zip(firsts, seconds, strict=True))
        rows = [phrase_scores(pair, table) for pair in pairs]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _align(
        self,
        source: Tokens,
        revision: int | None,
        candidates: Candidates,
        rules: Callable[[Pair, Candidates], Array],
    ) -> SpanMatches:
        def align(group: tuple[int, Array]) -> SpanMatches:
            target, rows = group
            tokens = self._stored.tokens(target)
            if revision is not None:
                pair = Pair.of(source, tokens, target, same=target == revision)
                return pair.alignments(rules(pair, candidates[rows]))
            pair = Pair.of_query(source, tokens, target)
            return pair.alignments(rules(pair, candidates[rows]), overlaps)

        largest_first = sorted(groups(candidates.target), key=lambda group: -len(group[1]))
        return SpanMatches.concatenate(parallel_map(align, largest_first))
