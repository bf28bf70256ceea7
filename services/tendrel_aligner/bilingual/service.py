"""The aligner's second service. It holds no state, and reads tokens and encoders in the library's folder."""

from pathlib import Path

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.bilingual import (
    UNKNOWN_TOKENS,
    Beads,
    CounterpartScores,
    Regions,
    TranslationHits,
    TranslationQuery,
    stretching,
)
from tendrel.contracts.matches import Candidates
from tendrel.encoder import Encoder, load_encoder
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.runtime.model_copies import kept_model
from tendrel_aligner.bilingual.beads import align
from tendrel_aligner.bilingual.chains import kinship
from tendrel_aligner.bilingual.search import TranslationSearch, text_of


class CrossAlignerService:
    def __init__(self, stored: TokenSource, kept: Path) -> None:
        self._stored, self._kept = stored, kept

    def search(self, sought: TranslationQuery, regions: Regions, encoder: str) -> TranslationHits:
        search = TranslationSearch(self._named(encoder), sought, self._stored.tokens)
        if not search.is_known:
            raise BadInputError(UNKNOWN_TOKENS)
        return search.within(regions)

    def counterparts(self, revision: int, passages: int, hits: Candidates) -> CounterpartScores:
        tokens = self._stored.tokens(revision)
        sizes = {target: len(self._stored.tokens(target)) for target in np.unique(hits.target).tolist()}
        return kinship(hits, passages, len(tokens), stretching(tokens.language), sizes)

    def align(self, chinese: int, tibetan: int, encoder: str) -> Beads:
        model, texts = self._named(encoder), map(self._stored.tokens, (chinese, tibetan))
        return align(
            *(text_of(model, it, language, 0, len(it)) for it, language in zip(texts, Language, strict=True))
        )

    def _named(self, name: str) -> Encoder:
        return load_encoder(kept_model(self._kept, name))
