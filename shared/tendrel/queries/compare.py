"""Comparing one text with the library: the same steps for a stored revision and for a query."""

from collections.abc import Sequence
from dataclasses import replace

from tendrel.contracts import Services
from tendrel.contracts.matches import Candidates, Neighbourhood, SpanMatches, SpanPairs
from tendrel.options import Profile
from tendrel.records import Method
from tendrel.text.tokens import Tokens

REWORDED = Neighbourhood(limit=16, min_score=0.65, max_occurrences=64, needs_support=True, shares_limit=True)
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
) -> SpanMatches:
    """The reworded parallels of the whole text, or those that begin in a `chunk` of it."""
    if method.profile is Profile.PAPER:
        rule = PAPER
    else:
        rule = SENTENCE if revision is None and len(tokens) <= SENTENCE_TOKENS else REWORDED
    chunk = chunk or range(len(tokens))
    first, last = max(0, chunk.start - CHUNK_MARGIN), chunk.stop + CHUNK_MARGIN
    part, found = tokens[first:last], []
    for language in filter(method.knows, part.languages_used()):
        collection = method.collection(language)
        [passages] = services.embedder.passages([part], language, collection.model, method.profile)
        passages = replace(passages, start=passages.start + first, end=passages.end + first)
        found.append(services.vectors.neighbours(collection.name, passages, revision, among, rule))
    hits = Candidates.concatenate(found)
    if method.profile is Profile.PAPER and revision is not None:
        aligned = services.aligner.paper(tokens, revision, hits)
    else:
        nearby = literal[(literal.source_end > first) & (literal.source_start < last)]
        aligned = services.aligner.reworded(
            tokens, revision, hits, nearby, services.embedder.synonyms(method.models)
        )
    return aligned[(chunk.start <= aligned.source_start) & (aligned.source_start < chunk.stop)]
