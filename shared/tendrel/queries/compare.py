"""Comparing one text with the library: the same steps for a stored revision and for a query."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tendrel.contracts import Services
from tendrel.contracts.matches import Candidates, Neighbourhood, SpanMatches, SpanPairs
from tendrel.options import Profile
from tendrel.records import Method
from tendrel.text.tokens import STOCK, Tokens

REWORDED = Neighbourhood(limit=16, min_score=0.65, max_occurrences=64, needs_support=True, shares_limit=True)
"""Its `min_score` is a cosine of the encoder's. docs/figures/translations.md has what others give."""
STORED = replace(REWORDED, needs_support=False)
"""For a stored text. Whether hits support each other depends on which text of a pair asks."""
ASKED_EVERY = 20
"""A stored text asks the graphs about one passage in so many tokens, which is about every third passage.

Chains lead to most of its reworded parallels. On the development pairs, asking more often finds no more.
"""
SENTENCE = Neighbourhood(
    limit=64, min_score=0.55, max_occurrences=1000, needs_support=False, shares_limit=True
)
SENTENCE_TOKENS = 48
"""A query up to this long has too few passages to support each other."""
PAPER = Neighbourhood(limit=300, min_score=0.99, max_occurrences=300, needs_support=False, shares_limit=True)
CHUNK_MARGIN = 2000
"""Tokens read on each side of a chunk, so that a parallel across its edge is seen whole."""


def find_literal(
    services: Services, tokens: Tokens, revision: int | None, among: Sequence[int], peers: Sequence[int] = ()
) -> SpanMatches:
    """The `peers`, such as works that arrive later in the same batch, only count towards what is frequent."""
    if revision is not None and (count := tokens.language.rules.traits.THRESHOLDS.stock_count):
        others, peers = ([it for it in revisions if it != revision] for revisions in (among, peers))
        is_stock = services.seeds.stock(tokens, others, peers, count)
        tokens = replace(tokens, recurrences=np.where(is_stock, np.uint8(STOCK), tokens.recurrences))
    return services.aligner.literal(
        tokens, revision, services.seeds.candidates(tokens, revision, among, peers)
    )


def find_semantic(
    services: Services,
    method: Method,
    tokens: Tokens,
    revision: int | None,
    among: Sequence[int],
    literal: SpanPairs,
    chunk: range | None = None,
    peers: Sequence[int] = (),
) -> SpanMatches:
    """The reworded parallels of the whole text, or those that begin in a `chunk` of it."""
    if method.profile is Profile.PAPER:
        rule = PAPER
    elif revision is None:
        rule = SENTENCE if len(tokens) <= SENTENCE_TOKENS else REWORDED
    else:
        rule = STORED
    chunk = chunk or range(len(tokens))
    first, last = max(0, chunk.start - CHUNK_MARGIN), chunk.stop + CHUNK_MARGIN
    part, found = tokens[first:last], []
    for language in filter(method.knows, part.languages_used()):
        collection = method.collection(language)
        [passages] = services.embedder.passages([part], language, collection.model, method.profile)
        passages = replace(passages, start=passages.start + first, end=passages.end + first)
        if rule is STORED:
            passages = passages[np.diff(passages.start // ASKED_EVERY, prepend=-1) > 0]
        found.append(services.vectors.neighbours(collection.name, passages, revision, among, rule))
    if rule is STORED and found:
        found.append(_chains(services, part, first, revision, among, peers))
    hits = Candidates.concatenate(found)
    if method.profile is Profile.PAPER and revision is not None:
        aligned = services.aligner.paper(tokens, revision, hits)
    else:
        nearby = literal[(literal.source_end > first) & (literal.source_start < last)]
        aligned = services.aligner.reworded(
            tokens, revision, hits, nearby, services.embedder.synonyms(method.models)
        )
    return aligned[(chunk.start <= aligned.source_start) & (aligned.source_start < chunk.stop)]


def _chains(
    services: Services,
    part: Tokens,
    first: int,
    revision: int | None,
    among: Sequence[int],
    peers: Sequence[int],
) -> Candidates:
    """Return the chains of the part of a text that begins at `first`, at their places in the whole text.

    Nearly every reworded passage keeps a few words. Unlike neighbours, chains are the same from either text.
    """
    chains = services.seeds.candidates(part, revision, among, peers)
    chains = chains[chains.frequent == 0]
    shift = np.where(chains.target == revision, np.int32(first), np.int32(0))
    return replace(
        chains,
        source_start=chains.source_start + first,
        source_end=chains.source_end + first,
        target_start=chains.target_start + shift,
        target_end=chains.target_end + shift,
    )
