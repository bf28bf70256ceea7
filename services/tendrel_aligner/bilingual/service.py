"""The aligner's second service. It holds no state, and reads tokens and encoders in the library's folder."""

from functools import lru_cache

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.bilingual import (
    UNKNOWN_TOKENS,
    Beads,
    CounterpartScores,
    Regions,
    TranslationHits,
    TranslationQuery,
)
from tendrel.contracts.matches import Candidates
from tendrel.encoder import load_encoder
from tendrel.errors import BadInputError
from tendrel.language import LanguagePair
from tendrel.runtime.blobs import Blobs
from tendrel.runtime.model_copies import load_kept_model
from tendrel_aligner.bilingual.beads import align
from tendrel_aligner.bilingual.chains import counterpart_scores
from tendrel_aligner.bilingual.search import TranslationSearch, text_of


class CrossAlignerService:
    def __init__(self, stored: TokenSource, kept: Blobs) -> None:
        self._stored = stored
        self._named = lru_cache(2)(lambda name: load_kept_model(kept, name, load_encoder))

    def search(self, sought: TranslationQuery, regions: Regions, encoder: str) -> TranslationHits:
        search = TranslationSearch(self._named(encoder), sought, self._stored.tokens)
        if not search.is_known:
            raise BadInputError(UNKNOWN_TOKENS)
        return search.within(regions)

    def counterparts(self, revision: int, passages: int, hits: Candidates) -> CounterpartScores:
        tokens = self._stored.tokens(revision)
        others = {target: self._stored.tokens(target) for target in np.unique(hits.target).tolist()}
        if not others:
            return CounterpartScores.empty()
        languages = LanguagePair(tokens.language, next(iter(others.values())).language)
        sizes = {target: len(other) for target, other in others.items()}
        return counterpart_scores(hits, passages, len(tokens), languages.stretch, sizes)

    def align(self, first: int, second: int, encoder: str) -> Beads:
        model, texts = self._named(encoder), [self._stored.tokens(it) for it in (first, second)]
        model.check_languages(LanguagePair(*(tokens.language for tokens in texts)))
        return align(*(text_of(model, tokens, tokens.language, 0, len(tokens)) for tokens in texts))
