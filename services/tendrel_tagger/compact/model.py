"""The compact model, run with NumPy so that tagging needs no PyTorch."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
from safetensors.numpy import save

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel.runtime.arrays import Array
from tendrel.runtime.checksums import replacing
from tendrel.runtime.kernels import Matrix, Writable, kernel
from tendrel.text.layer_spans import LayerSpans
from tendrel.text.words import read_words
from tendrel_tagger.compact.features import FORMATS, SIGNS, Features, FeatureVocabulary
from tendrel_tagger.viterbi import Decoding, TokenScores

BUNDLED = Path(__file__).parents[1] / "models" / "tagger.safetensors"
LABELS = 3
DILATIONS = (1, 2)


@dataclass(frozen=True, eq=False)
class CompactModel:
    weights: dict[str, Array]
    """The names are the same as in `network.Network`."""
    vocabulary: FeatureVocabulary
    decodings: dict[Layer, Decoding]
    """The settings of each layer that the model has learnt, in the order of its outputs."""
    name: str = "compact"
    device = "cpu"

    @classmethod
    def load(cls, path: Path = BUNDLED) -> Self:
        try:
            with safetensors.safe_open(path, "numpy") as file:
                notes = json.loads(file.metadata().get(FORMATS[1]) or file.metadata()[FORMATS[0]])
                weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        except (OSError, safetensors.SafetensorError, KeyError, AttributeError) as error:
            raise BadInputError(
                f"{path} cannot be loaded as a compact tagger ({error}). Give a file that "
                "`tendrel train tagger` wrote."
            ) from error
        signs = weights["signs.weight"]
        weights["signs.weight"] = np.pad(signs, [(0, 0), (0, SIGNS - signs.shape[1])])
        decodings = {Layer(layer): Decoding(**settings) for layer, settings in notes["decodings"].items()}
        name = f"compact-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"
        return cls(weights, FeatureVocabulary(notes["vocabulary"]), decodings, name)

    def save(self, path: Path) -> None:
        decodings = {layer: asdict(decoding) for layer, decoding in self.decodings.items()}
        notes = json.dumps(
            {"vocabulary": self.vocabulary.entries, "decodings": decodings}, ensure_ascii=False
        )
        halves = {name: np.ascontiguousarray(weight, np.float16) for name, weight in self.weights.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(halves, {FORMATS[-1]: notes}))  # `save_file` lets no other user read it

    @property
    def layers(self) -> Collection[Layer]:
        return self.decodings.keys()

    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Collection[Layer]
    ) -> list[LayerSpans]:
        scored = (
            self.score(text, opens_book=not offset) for text, offset in zip(texts, offsets, strict=True)
        )
        return [
            LayerSpans.concatenate([scores.spans(layer, self.decodings[layer]) for layer in layers])
            for scores in scored
        ]

    def score(self, text: str, *, opens_book: bool) -> TokenScores:
        words = read_words(text)
        logits = np.empty((0, len(self.layers), LABELS), np.float32)
        if len(words):
            logits = self.logits(self.vocabulary.read(text, words, opens_book=opens_book))
        firsts = np.arange(len(words))
        return TokenScores(
            words, firsts, firsts + 1, dict(zip(self.layers, logits.swapaxes(0, 1), strict=True))
        )

    def logits(self, features: Features) -> Array:
        firsts, lengths = features.clauses()
        words = self._linear("signs", np.unpackbits(features.signs, axis=1).astype(np.float32))
        for rows in features.rows.T:
            words += self.weights["embedding"][rows]
        self._convolve("before", words)

        means = np.add.reduceat(words, firsts) / lengths[:, None].astype(np.float32)
        clauses = self._linear("pool", np.hstack([means, words[firsts], words[firsts + lengths - 1]]))
        clauses += self.weights["lengths"][lengths] + self.weights["places"][features.places[firsts]]
        clauses = np.maximum(clauses, 0)
        for depth in range(sum(name.endswith("weight_hh_l0") for name in self.weights)):
            inputs = clauses / np.sqrt(np.square(clauses).mean(axis=1, keepdims=True) + 1e-5)
            backwards = self._run_lstm(depth, "_reverse", inputs[::-1].copy())[::-1]
            clauses += np.hstack([self._run_lstm(depth, "", inputs), backwards])

        words += np.repeat(self._linear("spread", clauses), lengths, axis=0)
        self._convolve("after", words)
        return self._linear("head", words).reshape(len(words), -1, LABELS)

    def _linear(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def _convolve(self, name: str, words: Array) -> None:
        for depth, step in enumerate(DILATIONS):
            left, middle, right = self.weights[f"{name}.{depth}.weight"][:, :, 0].T.copy()
            change = words @ middle
            change += self.weights[f"{name}.{depth}.bias"]
            change[step:] += words[:-step] @ left
            change[:-step] += words[step:] @ right
            words += np.maximum(change, 0, out=change)

    def _run_lstm(self, depth: int, direction: str, inputs: Array) -> Array:
        def weight(name: str) -> Array:
            return self.weights[f"memories.{depth}.{name}_l0{direction}"]

        gates = inputs @ weight("weight_ih").T + (weight("bias_ih") + weight("bias_hh"))
        return lstm(gates, weight("weight_hh"))


@kernel
def lstm(gates: Writable[Matrix[np.float32]], recurrent: Matrix[np.float32]) -> np.ndarray:
    """Return float32[n, width]: an LSTM's outputs.

    `gates[n, 4 * width]` is what the inputs add to the input, forget, cell and output gates, and is
    overwritten. `recurrent[4 * width, width]` is what the previous output adds.
    """
    width = recurrent.shape[1]
    outputs, cell = np.zeros((len(gates) + 1, width), np.float32), np.zeros(width, np.float32)
    for step in range(len(gates)):
        gate, previous = gates[step], outputs[step]
        for unit in range(4 * width):
            total = gate[unit]
            for source in range(width):
                total += recurrent[unit, source] * previous[source]
            is_cell = 2 * width <= unit < 3 * width  # tanh(x) = 2 sigmoid(2x) - 1
            gate[unit] = 2 / (1 + np.exp(-total - total)) - 1 if is_cell else 1 / (1 + np.exp(-total))
        for unit in range(width):
            cell[unit] = gate[width + unit] * cell[unit] + gate[unit] * gate[2 * width + unit]
            outputs[step + 1, unit] = gate[3 * width + unit] * np.tanh(cell[unit])
    return outputs[1:]
