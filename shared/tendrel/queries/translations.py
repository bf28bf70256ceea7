"""Searching another language: the index says where to look, and the aligner reads those regions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tendrel.context import Context
from tendrel.contracts.bilingual import (
    Regions,
    TranslationHits,
    TranslationQuery,
    Windowing,
)
from tendrel.contracts.matches import Candidates, Neighbourhood, Passages
from tendrel.errors import BadInputError, NotFoundError, TooLargeError
from tendrel.language import FIRST_PAIR, Language, LanguagePair, untrained
from tendrel.options import HitSort, Pass, Profile, SearchMethod
from tendrel.queries.ordering import sort_keys
from tendrel.queries.parsing import ParsedQuery, excerpt, in_context
from tendrel.records import Hit, Method, WordPair
from tendrel.requests import Query, Scope, Windows
from tendrel.runtime.arrays import among_first, groups
from tendrel.runtime.model_copies import ENCODER
from tendrel.store import ledger
from tendrel.store.files import ServedRevision
from tendrel.upkeep.indexes import require_vectors

LONGEST_QUERY = 5000
READ_WHOLE = 300_000
"""Works of up to so many code points in all are read from end to end, which misses nothing."""
PROBES = 16
NEIGHBOURS = 800
LENGTH_COST, LONG_WORK = 0.025, 15_000
"""A hit loses so much of its cosine for each factor of e by which its work has more tokens than that. A vast
work has near misses for everything, which would take all the places. Chosen on the development pairs."""
LEAST_COSINE = 0.2
COPIES = 4
"""The most hits of one wording for each probe, so that a stock phrase leaves room for others."""
PLACES = 800
MARGIN = 24
"""Tokens around the place where a hit puts the translation."""
CONVINCING_SENTENCE = 0.5
CONVINCING_PAGE = 0.05
"""A page's score is a mean over all its sentences, which chance cannot lift."""


def find_translations(
    context: Context, query: Query, asked: ParsedQuery, languages: LanguagePair, index: int
) -> list[Hit]:
    if query.exact:
        raise BadInputError(
            "No translation is exact. Do not ask for exact wording, or search the query's own language."
        )
    if len(asked.sought) > LONGEST_QUERY:
        raise TooLargeError(
            f"The query has {len(asked.sought):,} characters or syllables, and the limit across languages is "
            f"{LONGEST_QUERY:,}. Add it to the library, and align it with its counterpart."
        )
    check_translated(context, asked.method, languages)
    works = works_in(context, query, languages.second)
    sought = TranslationQuery(asked.tokens, asked.start, asked.end, query.top, query.term, languages.second)
    if query.method is SearchMethod.PROJECTION:
        if query.term:
            raise BadInputError("Only the encoder lists a term's equivalents. Leave `method` out.")
        found = context.services.embedder.project(sought, list(works), Windowing(**dict(query.windows)))
        return _hits(context, query, asked, works, found, index, None)
    if query.windows != Windows():
        raise BadInputError("Only the projection method has windows. Set `method` (--method) to projection.")
    encoder = (asked.method.models or context.services.embedder.models())[ENCODER]
    found = context.services.cross_aligner.search(
        sought,
        _regions(context, query, asked, sought, works),
        encoder,
        sum(it.tokens for it in works.values()),
    )
    convincing = CONVINCING_PAGE if sought.is_page else CONVINCING_SENTENCE
    return _hits(context, query, asked, works, found, index, convincing)


def check_translated(context: Context, method: Method, languages: LanguagePair) -> None:
    """Refuse a language that the encoder lacks. Only the aligner can tell if it lacks just this pair."""
    if not set(languages) <= set(FIRST_PAIR):
        models = method.models or context.services.embedder.models()
        if not all(language in models for language in languages):
            raise untrained(models[ENCODER], languages)


def works_in(context: Context, scope: Scope, language: Language) -> dict[int, ServedRevision]:
    works = {
        work.revision: work for work in context.visible_works().within(scope) if work.language == language
    }
    if not works:
        name = language.english_name
        if any(work.language == language for work in context.visible_works().works.values()):
            raise NotFoundError(f"None of the works chosen is in {name}. Choose others.")
        raise NotFoundError(f"The library has no {name} works. Ingest some first.")
    return works


def indexed(context: Context, method: Method, language: Language, revisions: Sequence[int]) -> list[int]:
    """The revisions whose passages the vector index has, as the encoder made them."""
    if method.profile is Profile.PAPER or not method.knows(language):
        return []
    with context.database.autocommit() as connection:
        among = sorted(set(revisions).intersection(ledger.revisions_with_pass(connection, Pass.VECTORS)))
    if among:
        require_vectors(context, method, [language], among)
    return among


def _regions(
    context: Context,
    query: Query,
    asked: ParsedQuery,
    sought: TranslationQuery,
    works: dict[int, ServedRevision],
) -> Regions:
    languages = sought.languages
    is_small = sum(work.characters for work in works.values()) <= READ_WHOLE
    among = [] if is_small else indexed(context, asked.method, languages.second, list(works))
    whole = np.array(sorted(works.keys() - set(among)), np.int64)
    regions = Regions(
        whole,
        np.zeros_like(whole),
        np.array([len(context.files.tokens(it)) for it in whole.tolist()], np.int64),
    )
    if not among:
        return regions
    rule = Neighbourhood(max(NEIGHBOURS, query.top), LEAST_COSINE, 2**30, False, query.exhaustive)
    collection = asked.method.collection(languages.second)
    hits = context.services.vectors.neighbours(
        collection.name, _probes(context, asked, sought), None, among, rule
    )
    revisions, labels = np.unique(hits.target, return_inverse=True)
    lengths = np.array([max(works[it].tokens, LONG_WORK) for it in revisions.tolist()])
    hits = replace(hits, score=hits.score - LENGTH_COST * np.log(lengths / LONG_WORK)[labels])
    return Regions.concatenate([regions, _around(hits, sought, max(PLACES, 2 * query.top))])


def _probes(context: Context, asked: ParsedQuery, sought: TranslationQuery) -> Passages:
    """A sentence as a whole, and evenly spaced passages of it and of its neighbours."""
    embedder, language = context.services.embedder, asked.sought.language
    encoder = asked.method.models[ENCODER]
    [parts] = embedder.passages([asked.tokens], language, encoder, Profile.DEFAULT)
    parts = parts[:: max(1, -(-len(parts) // PROBES))]
    if sought.is_page:
        return parts
    whole = embedder.spans(asked.tokens, np.array([asked.start]), np.array([asked.end]), language, encoder)
    return Passages.concatenate([whole, parts])


def _around(hits: Candidates, asked: TranslationQuery, places: int) -> Regions:
    """Where each probe's best hits put the translation, with those that touch joined."""
    hits = hits[np.lexsort((hits.target_start, hits.target, -hits.score))]
    probes = hits.source_start.astype(np.int64) << 16 | hits.source_end
    is_kept = among_first(probes << 32 | hits.score.astype(np.float32).view(np.uint32), COPIES)
    hits, probes = hits[is_kept], probes[is_kept]
    stretch = asked.languages.stretch
    hits = hits[among_first(probes, places // max(1, len(np.unique(probes))) // (4 if asked.is_page else 1))]
    margin = MARGIN + stretch * (len(asked.tokens) - (asked.end - asked.start) * 0.8) / 1.5
    starts = hits.target_start + stretch * (asked.start - hits.source_start) - margin
    ends = np.maximum(hits.target_end + stretch * (asked.end - hits.source_end) + margin, 1)
    line = hits.target.astype(np.int64) << 32
    starts, ends = np.sort(line + starts.clip(0).astype(np.int64)), np.sort(line + ends.astype(np.int64))
    opens = np.append(True, starts[1:] > ends[:-1])[: len(starts)]
    return Regions(starts[opens] >> 32, starts[opens] & 0xFFFFFFFF, ends[np.roll(opens, -1)] & 0xFFFFFFFF)


def _hits(
    context: Context,
    query: Query,
    asked: ParsedQuery,
    works: dict[int, ServedRevision],
    found: TranslationHits,
    index: int,
    convincing: float | None,
) -> list[Hit]:
    files, hits, pairs_of = context.files, list[Hit](), dict(groups(found.pairs.rendering))
    columns, order = list(found.renderings.arrays().values()), np.arange(len(found.renderings))
    if query.sort is not HitSort.SCORE:
        order = np.lexsort(sort_keys(files, list(works.values()), query.sort, *columns[:3]))
    for row in order.tolist():
        revision, start, end, score, equivalent = (column[row].item() for column in columns)
        if query.min_score is not None and round(score, 4) < query.min_score:
            continue
        cut, tokens = files.text(revision).cut, files.tokens(revision)
        pairs = zip(*found.pairs[pairs_of.get(row, slice(0))].arrays().values(), strict=True)
        hits.append(
            Hit(
                query=index,
                rank=len(hits) + 1,
                score=round(score, 4),
                kind="equivalent" if equivalent else "translation",
                source=asked.excerpt(asked.start, asked.end),
                **in_context(files, works[revision], start, end),
                pairs=[
                    WordPair(source=asked.excerpt(a, b), target=excerpt(cut, tokens, c, d))
                    for _, a, b, c, d in pairs
                ],
                equivalent=equivalent or None,
                model=found.model,
                convincing=None if equivalent or convincing is None else score >= convincing,
            )
        )
    return hits
