"""The embedder service. It holds no state but its models."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from tendrel.arrays import Array
from tendrel.kernels import hash_spans
from tendrel.language import Language
from tendrel.matches import Passages
from tendrel.options import Profile
from tendrel.threads import parallel_map
from tendrel.tokens import Tokens
from tendrel.vectors import Pooling, Synonyms
from tendrel_embedder.model import TokenVectors
from tendrel_embedder.passages import clause_passages, windows
from tendrel_embedder.pooling import pool

_METHODS = {
    Profile.DEFAULT: (clause_passages, Pooling.WHITENED),
    Profile.PAPER: (windows, Pooling.HIERARCHICAL),
}


class EmbedderService:
    def __init__(self, files: Mapping[Language, Path | None] | None = None) -> None:
        self._model = cache(lambda language: TokenVectors.load(language, (files or {}).get(language)))

    def models(self) -> dict[Language, str]:
        return {language: self._model(language).name for language in Language}

    def synonyms(self) -> Synonyms:
        return self._synonyms

    @cached_property
    def _synonyms(self) -> Synonyms:
        synonyms = Synonyms.concatenate([self._model(language).synonyms() for language in Language])
        return synonyms[np.argsort(synonyms.ids)]

    def passages(self, texts: Sequence[Tokens], language: Language, profile: Profile) -> list[Passages]:
        choose, pooling = _METHODS[profile]
        model = self._model(language)

        def embed(tokens: Tokens) -> Passages:
            starts, ends = choose(tokens)
            ours = np.append(0, np.cumsum(tokens.languages == language.number))
            mostly_ours = 2 * (ours[ends] - ours[starts]) > ends - starts
            starts, ends = starts[mostly_ours], ends[mostly_ours]
            vectors = pool(model, tokens, starts, ends, pooling)
            digests = hash_spans(tokens.ids, starts, ends)
            passages = Passages(starts.astype(np.int32), ends.astype(np.int32), digests, vectors)
            known = vectors.view(np.uint16).max(axis=1) > 0  # Qdrant would take a zero vector without a word
            return passages if known.all() else passages[known]

        return parallel_map(embed, texts)

    def windows(self, texts: Sequence[Tokens], size: int, pooling: Pooling) -> list[Array]:
        return [
            pool(self._model(tokens.language), tokens, *windows(tokens, size), pooling) for tokens in texts
        ]
