"""The embedder service. It holds no state but its models."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.bilingual import TranslationHits, TranslationQuery, Windowing
from tendrel.contracts.matches import Passages
from tendrel.contracts.vectors import Pooling, Synonyms
from tendrel.encoder import Encoder, load_encoder
from tendrel.language import Language
from tendrel.options import Profile
from tendrel.runtime.arrays import Array
from tendrel.runtime.blobs import Blobs
from tendrel.runtime.kernels import hash_spans
from tendrel.runtime.model_copies import ENCODER, keep_model, load_kept_model
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_embedder.model import BUNDLED, TokenVectors, bundled_vectors
from tendrel_embedder.passages import clause_passages, windows
from tendrel_embedder.pooling import encode, pool
from tendrel_embedder.projection import PROJECTION, Projection
from tendrel_embedder.sliding import slide

MODELS_IN_MEMORY = 8


class EmbedderService:
    def __init__(
        self,
        files: Mapping[str, Path | None] | None = None,
        kept: Blobs | None = None,
        stored: TokenSource | None = None,
    ) -> None:
        """`files` take the place of the bundled models. A library's own copies are `kept` among its files."""
        self._files, self._kept, self._stored = files or {}, kept, stored
        self._load = lru_cache(MODELS_IN_MEMORY)(TokenVectors.load)
        self._load_kept = lru_cache(MODELS_IN_MEMORY)(self._read_kept)
        self._load_kept_encoder = lru_cache(2)(lambda name: load_kept_model(kept, name, load_encoder))
        self._load_projection = lru_cache(1)(Projection.load)
        self._synonyms = lru_cache(MODELS_IN_MEMORY)(self._find_synonyms)
        self._loading = threading.Lock()  # so that threads which arrive together find the synonyms once

    def models(self) -> dict[str, str]:
        """Name the models. A language that has no token vectors has the encoder's name, if that knows it.

        Any other language is left out, and gets no semantic pass.
        """
        encoder = self._encoder()
        known = [it for it in Language if self._files.get(it) or bundled_vectors(it).exists()]
        models: dict[str, TokenVectors | Encoder] = {it.value: self._vectors(it) for it in known}
        models[ENCODER] = encoder
        for model in models.values():
            if self._kept:
                keep_model(self._kept, model.name, model.file)
        models |= {it.value: encoder for it in encoder.languages if it not in known}
        return {key: model.name for key, model in models.items()}

    def synonyms(self, models: Mapping[str, str]) -> Synonyms:
        with self._loading:
            known = (it for it in Language if it in models and models[it] != models.get(ENCODER))
            return self._synonyms(*((language, models[language]) for language in known))

    def passages(
        self, texts: Sequence[Tokens], language: Language, model: str, profile: Profile
    ) -> list[Passages]:
        if profile is Profile.PAPER:
            table = self._vectors(language, model)
            embed = partial(pool, table, pooling=Pooling.HIERARCHICAL)
            return parallel_map(lambda it: _passages(it, language, *windows(it), embed), texts)
        embed = partial(encode, self._encoder(model), language)
        return parallel_map(lambda it: _passages(it, language, *clause_passages(it, language), embed), texts)

    def spans(self, tokens: Tokens, starts: Array, ends: Array, language: Language, encoder: str) -> Passages:
        return _passages(tokens, language, starts, ends, partial(encode, self._encoder(encoder), language))

    def windows(self, texts: Sequence[Tokens], size: int, pooling: Pooling) -> list[Array]:
        if pooling is Pooling.ENCODER:
            return [encode(self._encoder(), it.language, it, *windows(it, size)) for it in texts]
        return [pool(self._vectors(it.language), it, *windows(it, size), pooling) for it in texts]

    def project(
        self, sought: TranslationQuery, among: Sequence[int], windowing: Windowing
    ) -> TranslationHits:
        assert self._stored, "only an embedder with a library is asked"
        projection = self._load_projection(self._files.get(PROJECTION))
        return slide(projection, sought, among, self._stored, windowing)

    def _vectors(self, language: Language, name: str | None = None) -> TokenVectors:
        own = self._load(language, self._files.get(language))
        return own if name in (None, own.name) else self._load_kept(language, str(name))

    def _read_kept(self, language: Language, name: str) -> TokenVectors:
        return load_kept_model(self._kept, name, partial(TokenVectors.load, language))

    def _encoder(self, name: str | None = None) -> Encoder:
        own = load_encoder(self._files.get(ENCODER) or BUNDLED / "encoder.safetensors")
        return own if name in (None, own.name) else self._load_kept_encoder(name)

    def _find_synonyms(self, *names: tuple[Language, str]) -> Synonyms:
        models = (self._vectors(language, name) for language, name in names)
        synonyms = Synonyms.concatenate([model.synonyms() for model in models])
        return synonyms[np.argsort(synonyms.ids)]


def _passages(
    tokens: Tokens, language: Language, starts: Array, ends: Array, embed: Callable[..., Array]
) -> Passages:
    """Embed the spans that are mostly in the language and have a known token."""
    ours = np.append(0, np.cumsum(tokens.languages == language.number))
    mostly_ours = 2 * (ours[ends] - ours[starts]) > ends - starts
    starts, ends = starts[mostly_ours].astype(np.int64), ends[mostly_ours].astype(np.int64)
    vectors, digests = embed(tokens, starts, ends), hash_spans(tokens.ids, starts, ends)
    passages = Passages(starts.astype(np.int32), ends.astype(np.int32), digests, vectors)
    known = vectors.view(np.uint16).max(axis=1) > 0  # Qdrant would accept a zero vector silently
    return passages if known.all() else passages[known]
