"""The embedder service. It holds no state but its models."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from tendrel.arrays import Array, replacing
from tendrel.errors import NotFoundError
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
MODELS_IN_MEMORY = 8


class EmbedderService:
    def __init__(self, files: Mapping[Language, Path | None] | None = None, kept: Path | None = None) -> None:
        """`files` take the place of the bundled vectors. `kept` is the folder of a library's own copies."""
        self._files, self._kept = files or {}, kept
        self._load = lru_cache(MODELS_IN_MEMORY)(TokenVectors.load)
        self._synonyms = lru_cache(MODELS_IN_MEMORY)(self._find_synonyms)

    def models(self) -> dict[Language, str]:
        models = {language: self._own(language) for language in Language}
        for model in models.values():
            if self._kept and not (copy := self._kept / f"{model.name}.safetensors").exists():
                self._kept.mkdir(parents=True, exist_ok=True)
                with replacing(copy) as scratch:
                    scratch.write_bytes(model.file)
        return {language: model.name for language, model in models.items()}

    def synonyms(self, models: Mapping[Language, str]) -> Synonyms:
        return self._synonyms(*sorted(models.items()))

    def passages(
        self, texts: Sequence[Tokens], language: Language, model: str, profile: Profile
    ) -> list[Passages]:
        choose, pooling = _METHODS[profile]
        table = self._named(language, model)

        def embed(tokens: Tokens) -> Passages:
            starts, ends = choose(tokens)
            ours = np.append(0, np.cumsum(tokens.languages == language.number))
            mostly_ours = 2 * (ours[ends] - ours[starts]) > ends - starts
            starts, ends = starts[mostly_ours], ends[mostly_ours]
            vectors = pool(table, tokens, starts, ends, pooling)
            digests = hash_spans(tokens.ids, starts, ends)
            passages = Passages(starts.astype(np.int32), ends.astype(np.int32), digests, vectors)
            known = vectors.view(np.uint16).max(axis=1) > 0  # Qdrant would take a zero vector without a word
            return passages if known.all() else passages[known]

        return parallel_map(embed, texts)

    def windows(self, texts: Sequence[Tokens], size: int, pooling: Pooling) -> list[Array]:
        return [pool(self._own(tokens.language), tokens, *windows(tokens, size), pooling) for tokens in texts]

    def _own(self, language: Language) -> TokenVectors:
        return self._load(language, self._files.get(language))

    def _named(self, language: Language, name: str) -> TokenVectors:
        if name == self._own(language).name:
            return self._own(language)
        for path in self._kept.glob("*.safetensors") if self._kept else ():
            if path.stem == name:
                return self._load(language, path)
        raise NotFoundError(
            f"The embedder does not have the library's vectors {name}. Put their file back in the library's "
            "folder `models`, or move to other vectors with `tendrel reprocess semantic`."
        )

    def _find_synonyms(self, *models: tuple[Language, str]) -> Synonyms:
        synonyms = Synonyms.concatenate([self._named(*model).synonyms() for model in models])
        return synonyms[np.argsort(synonyms.ids)]
