"""The aligner's second service. It holds no state, and reads tokens and encoders in the library's folder."""

from functools import cache, lru_cache

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.bilingual import (
    UNKNOWN_TOKENS,
    Beads,
    CounterpartScores,
    Regions,
    TranslationHits,
    TranslationQuery,
    TranslationSpans,
)
from tendrel.contracts.matches import Candidates
from tendrel.encoder import load_encoder
from tendrel.errors import BadInputError
from tendrel.language import LanguagePair
from tendrel.runtime.blobs import Blobs
from tendrel.runtime.model_copies import load_kept_model
from tendrel_aligner.bilingual.beads import align
from tendrel_aligner.bilingual.chains import counterpart_scores
from tendrel_aligner.bilingual.renderings import renderings
from tendrel_aligner.bilingual.search import TranslationSearch
from tendrel_aligner.bilingual.texts import Text, text_of


class CrossAlignerService:
    def __init__(self, stored: TokenSource, kept: Blobs) -> None:
        self._stored = stored
        self._named = lru_cache(2)(lambda name: load_kept_model(kept, name, load_encoder))

    def search(
        self, sought: TranslationQuery, regions: Regions, encoder: str, searched: int = 0
    ) -> TranslationHits:
        search = TranslationSearch(self._named(encoder), sought, cache(self._stored.tokens))
        if not search.is_known:
            raise BadInputError(UNKNOWN_TOKENS)
        return search.within(regions, searched or int((regions.end - regions.start).sum()))

    def counterparts(self, revision: int, passages: int, hits: Candidates) -> CounterpartScores:
        tokens = self._stored.tokens(revision)
        others = {target: self._stored.tokens(target) for target in np.unique(hits.target).tolist()}
        if not others:
            return CounterpartScores.empty()
        languages = LanguagePair(tokens.language, next(iter(others.values())).language)
        sizes = {target: len(other) for target, other in others.items()}
        return counterpart_scores(hits, passages, len(tokens), languages.stretch, sizes)

    def align(self, first: int, second: int, encoder: str, fixed: Beads | None = None) -> Beads:
        return align(*self._texts(first, second, encoder), fixed)

    def renderings(self, places: Regions, target: int, pairs: Beads, encoder: str) -> TranslationSpans:
        ours, theirs = self._texts(int(places.revision[0]), target, encoder)
        return renderings(ours, places, theirs, pairs)

    def _texts(self, first: int, second: int, encoder: str) -> tuple[Text, Text]:
        model, texts = self._named(encoder), [self._stored.tokens(it) for it in (first, second)]
        model.check_languages(LanguagePair(*(tokens.language for tokens in texts)))
        ours, theirs = (text_of(model, tokens, tokens.language) for tokens in texts)
        return ours, theirs
