"""Training the compact model."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel.text.labelled import LabelledBook
from tendrel.text.words import read_words
from tendrel_tagger.compact.features import Features, FeatureVocabulary, forms
from tendrel_tagger.compact.model import LABELS, CompactModel
from tendrel_tagger.compact.network import Network
from tendrel_tagger.training.loop import Batch
from tendrel_tagger.training.targets import PLAIN_SHARE, Targets, count_labels, label, worn_pieces
from tendrel_tagger.viterbi import BEGIN, OUTSIDE, Decoding, TokenScores

EPOCHS = 12
RATE = 3e-3
CLAUSES = 80
PASSAGES = 12
"""A batch has this many passages, each of `CLAUSES` clauses."""
LEAST_BOOKS = 4
"""A word has its own embedding if this many books have it, or a quarter of all books.

A rarer word would only identify a book.
"""
RARE = (Layer.CHAPTER, Layer.AUTHOR, Layer.BOOK_TITLE)
"""An epoch reads a passage twice if it has any of these layers."""


class CompactLearner:
    weight_decay = 0.1

    def __init__(
        self,
        books: Sequence[LabelledBook],
        layers: Sequence[Layer],
        device: torch.device,
        seed: int = 0,
        start: CompactModel | None = None,
    ) -> None:
        """A model to `start` from gives its weights and its vocabulary. It must have all the `layers`."""
        self.origin = start.name if start else "random weights"
        self.layers, self._books = list(layers), books
        self.counts = np.zeros((len(layers), LABELS), np.int64)
        spread: Counter[str] = Counter()
        for book in books:
            words = read_words(book.text)
            if not start:
                spread.update({entry.form for entries, _ in forms(book.text, words) for entry in entries})
            self.counts += count_labels(label(book, layers, words.starts, LABELS), LABELS)
        least = min(LEAST_BOOKS, len(books) / 4)
        common = sorted(form for form, count in spread.items() if count >= least)
        self._vocabulary = start.vocabulary if start else FeatureVocabulary(common)
        torch.manual_seed(seed)
        network = Network(len(self._vocabulary), len(layers))
        if start:
            network.start_from(_weights_for(start, self.layers))
        self.network: nn.Module = network.to(device)

    def batches(self, rng: np.random.Generator) -> list[Batch]:
        passages = []
        for number, book in enumerate(self._books):
            for text, origins, offset in worn_pieces(book, rng):
                if len(words := read_words(text)):
                    features = self._vocabulary.read(text, words, opens_book=not offset)
                    labels = label(book, self.layers, origins[(words.starts + words.ends - 1) // 2], LABELS)
                    targets = Targets(labels, np.full(len(words), number, np.int32))
                    passages += [
                        (features[part], targets[part]) for part in self._draw(features, targets, rng)
                    ]
        if not passages:
            raise BadInputError(f"No training book has {CLAUSES} clauses. Give longer books.")
        order = np.array_split(rng.permutation(len(passages)), -(-len(passages) // PASSAGES))
        return [partial(self._run, [passages[at] for at in chosen]) for chosen in order]

    def _draw(self, features: Features, targets: Targets, rng: np.random.Generator) -> list[slice]:
        cuts = np.append(features.clauses()[0], len(features))
        last = len(cuts) - 1 - CLAUSES
        rare = [self.layers.index(layer) for layer in RARE if layer in self.layers]
        drawn = []
        for first in range(-int(rng.integers(CLAUSES)), last + CLAUSES, CLAUSES) if last >= 0 else ():
            start = min(max(first, 0), last)
            part = slice(cuts[start], cuts[start + CLAUSES])
            labels = targets.labels[part]
            if (labels > OUTSIDE).any() or rng.random() < PLAIN_SHARE:
                drawn += [part] * (1 + bool((labels[:, rare] == BEGIN).any()))
        return drawn

    def _run(self, passages: list[tuple[Features, Targets]]) -> tuple[Tensor, Targets]:
        features, targets = zip(*passages, strict=True)
        return self.network(Features.concatenate(features), len(passages)), Targets.concatenate(targets)

    def score(self, network: nn.Module, text: str, *, opens_book: bool) -> TokenScores:
        return self._model(network, dict.fromkeys(self.layers, Decoding())).score(text, opens_book=opens_book)

    def save(self, network: nn.Module, decodings: dict[Layer, Decoding], output: Path) -> None:
        self._model(network, decodings).save(output)

    def _model(self, network: nn.Module, decodings: dict[Layer, Decoding]) -> CompactModel:
        weights = {name: weight.cpu().numpy() for name, weight in network.state_dict().items()}
        return CompactModel(weights, self._vocabulary, decodings)


def _weights_for(model: CompactModel, layers: Sequence[Layer]) -> dict[str, Tensor]:
    """The model's weights, with outputs for these layers only."""
    known = list(model.layers)
    if missing := ", ".join(layer for layer in layers if layer not in known):
        raise BadInputError(f"The model to start from does not mark {missing}. Train those from nothing.")
    rows = [known.index(layer) * LABELS + label for layer in layers for label in range(LABELS)]
    return {
        name: torch.tensor(weight[rows] if name.startswith("head.") else weight)
        for name, weight in model.weights.items()
    }
