"""The shared space of Felbur et al. 2022: fastText words of each language, and a linear map between them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from tendrel.errors import BadInputError
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array
from tendrel.runtime.checksums import replacing
from tendrel.runtime.kernels import hash_spans
from tendrel.text.word_lists import WordList
from tendrel_embedder.model import BUNDLED

PROJECTION = "projection"
TIERS = 2


@dataclass(frozen=True, eq=False)
class Segmenter:
    """Finds the words of the first list, and then words of the next list in the remaining tokens.

    Any other token is a word by itself.
    """

    lists: Sequence[WordList]
    inflected: Array
    """uint32, sorted: the tokens that have a particle attached, which is dropped."""
    stems: Array

    def stemmed(self, ids: Array) -> Array:
        ids, is_inflected = ids.copy(), np.isin(ids, self.inflected)
        ids[is_inflected] = self.stems[np.searchsorted(self.inflected, ids[is_inflected])]
        return ids

    def words(self, ids: Array) -> tuple[Array, Array, Array]:
        """Return the start, the end and the hash of each word."""
        ids, continues = self.stemmed(ids), np.zeros(len(ids), bool)
        for words in self.lists:
            is_taken = continues | np.append(continues[1:], False)
            continues |= words.continuations(ids * ~is_taken)
        starts = np.flatnonzero(~continues)
        ends = np.append(starts, len(ids))[1:]
        return starts, ends, hash_spans(ids, starts, ends)


@dataclass(frozen=True, eq=False)
class Space:
    """One language's words."""

    segmenter: Segmenter
    keys: Array
    """uint64, sorted."""
    vectors: Array
    """float32[n + 1, dimensions]. The extra row is zero, and stands for unknown words."""

    def words(self, ids: Array) -> tuple[Array, Array, Array]:
        """Return the start, the end and the row of each word."""
        starts, ends, keys = self.segmenter.words(ids)
        rows = np.searchsorted(self.keys, keys)
        rows[self.keys[np.minimum(rows, len(self.keys) - 1)] != keys] = len(self.keys)
        return starts, ends, rows

    def mean(self, ids: Array) -> Array | None:
        """The mean vector of a term's words, or None if any word is unknown."""
        rows = self.words(ids)[2]
        return self.vectors[rows].mean(axis=0) if len(rows) and rows.max() < len(self.keys) else None

    def tensors(self) -> dict[str, Array]:
        scales = np.maximum(np.abs(self.vectors).max(axis=1, keepdims=True), 1e-12) / 127
        lists = {
            f"{name}{tier}": getattr(words, name)
            for tier, words in enumerate(self.segmenter.lists)
            for name in ("prefixes", "is_term")
        }
        stems = {"inflected": self.segmenter.inflected, "stems": self.segmenter.stems}
        rounded = np.rint(self.vectors / scales).astype(np.int8)
        return lists | stems | {"keys": self.keys, "vectors": rounded, "scales": scales.astype(np.float16)}

    @classmethod
    def of(cls, tensors: dict[str, Array]) -> Self:
        tiers = (tier for tier in range(TIERS) if f"prefixes{tier}" in tensors)
        lists = [WordList(tensors[f"prefixes{tier}"], tensors[f"is_term{tier}"]) for tier in tiers]
        segmenter = Segmenter(lists, tensors["inflected"], tensors["stems"])
        return cls(segmenter, tensors["keys"], tensors["vectors"] * tensors["scales"].astype(np.float32))


class Standard(NamedTuple):
    """What takes the direction that all of a language's words share out of them, and evens their spread."""

    centre: Array
    scaling: Array

    def apply(self, space: Space) -> Space:
        vectors = (space.vectors[:-1] - self.centre) @ self.scaling
        return replace(space, vectors=np.pad(vectors, ((0, 1), (0, 0))))


@dataclass(frozen=True, eq=False)
class Projection:
    spaces: dict[Language, Space]
    matrix: Array
    """Takes the vectors of the first language into the second's space, once both are standardised."""
    standards: dict[Language, Standard] = field(default_factory=dict)
    """A projection from release 0.1.0 has none, and takes the vectors as they are."""
    name: str = ""

    @property
    def languages(self) -> LanguagePair:
        return LanguagePair(*self.spaces).in_order()

    @cached_property
    def shared(self) -> dict[Language, Space]:
        spaces = self.spaces | {key: it.apply(self.spaces[key]) for key, it in self.standards.items()}
        moved = spaces[first := self.languages.first]
        return spaces | {first: replace(moved, vectors=moved.vectors @ self.matrix)}

    def save(self, path: Path) -> None:
        tensors = {
            f"{key}.{name}": it for key, space in self.spaces.items() for name, it in space.tensors().items()
        }
        for key, standard in self.standards.items():
            tensors |= {f"{key}.{name}": np.ascontiguousarray(it) for name, it in standard._asdict().items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(tensors | {"matrix": np.ascontiguousarray(self.matrix, np.float32)}))

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        path = path or BUNDLED / "projection.safetensors"
        try:
            tensors = load(content := path.read_bytes())
            spaces = {
                language: Space.of({name[3:]: it for name, it in tensors.items() if name[:2] == language})
                for language in Language
                if f"{language}.keys" in tensors
            }
            if len(spaces) != len(LanguagePair._fields):
                raise KeyError("it needs the words of two languages")
            standards = {
                it: Standard(*(tensors[f"{it}.{name}"] for name in Standard._fields))
                for it in spaces
                if f"{it}.centre" in tensors
            }
            return cls(
                spaces, tensors["matrix"], standards, f"projection-{hashlib.sha256(content).hexdigest()[:8]}"
            )
        except (OSError, SafetensorError, KeyError) as error:
            raise BadInputError(
                f"{path} is not a projection ({error}). Make one with `tendrel train projection`."
            ) from error
