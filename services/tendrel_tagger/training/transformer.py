"""Fine-tuning a Hugging Face encoder, with a head for each layer."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from tendrel.options import Layer
from tendrel.runtime.arrays import Array
from tendrel.text.labelled import LabelledBook
from tendrel.text.layer_spans import windows
from tendrel.text.words import read_words
from tendrel_tagger.training.loop import Batch
from tendrel_tagger.training.targets import PLAIN_SHARE, Targets, count_labels, label, worn_pieces
from tendrel_tagger.transformer.batches import run_padded
from tendrel_tagger.transformer.labels import label_names
from tendrel_tagger.transformer.model import NOTES, TokenClassifier, TransformerModel, pretrained
from tendrel_tagger.viterbi import OUTSIDE, Decoding, TokenScores

EPOCHS = 4
RATE = 5e-5
BATCH_TOKENS = 8192


class TransformerLearner:
    weight_decay = 0.01

    def __init__(
        self,
        books: Sequence[LabelledBook],
        layers: Sequence[Layer],
        device: torch.device,
        base: str,
        *,
        labels: int = 3,
        window: int | None = None,
        seed: int = 0,
    ) -> None:
        """`labels` is 3 for BIO and 4 for BIOE."""
        self.layers, self._books, self._labels, self._encoder = (
            list(layers),
            books,
            labels,
            TokenClassifier(base),
        )
        self.counts = sum(
            count_labels(label(book, layers, read_words(book.text).starts, labels), labels) for book in books
        ) + np.zeros((len(layers), labels), np.int64)
        self.origin = f"{base} with windows of {window}"
        names = label_names(layers, labels)
        torch.manual_seed(seed)
        network = pretrained(
            AutoModelForTokenClassification,
            base,
            id2label=names,
            label2id={name: number for number, name in names.items()},
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        )
        setattr(network.config, NOTES, {"window": window})
        self.network: nn.Module = network.to(device)
        self._room = self._encoder.room(network.config)

    def batches(self, rng: np.random.Generator) -> list[Batch]:
        passages = []
        for number, book in enumerate(self._books):
            for text, origins, _ in worn_pieces(book, rng):
                ids, offsets = self._encoder.encode(text)
                middles = origins[np.maximum(offsets.sum(axis=1) - 1, 0) // 2]
                labels = label(book, self.layers, middles, self._labels)
                targets = Targets(labels, np.full(len(ids), number, np.int32))
                for window in windows(len(ids), self._room, self._room) if len(ids) else ():
                    part = slice(window.start, window.end)
                    if (labels[part] > OUTSIDE).any() or rng.random() < PLAIN_SHARE:
                        passages.append((ids[part], targets[part]))
        order, size = rng.permutation(len(passages)), max(1, min(16, BATCH_TOKENS // self._room))
        return [
            partial(self._run, [passages[at] for at in order[n : n + size]])
            for n in range(0, len(order), size)
        ]

    def _run(self, passages: list[tuple[Array, Targets]]) -> tuple[Tensor, Targets]:
        rows, targets = zip(*passages, strict=True)
        padded = run_padded(self.network, list(map(self._encoder.framed, rows)))[:, len(self._encoder.head) :]
        logits = torch.cat([scores[: len(row)] for scores, row in zip(padded, rows, strict=True)])
        return logits.view(len(logits), -1, self._labels), Targets.concatenate(targets)

    def score(self, network: nn.Module, text: str, *, opens_book: bool) -> TokenScores:
        return TransformerModel("training", network, self._encoder).score([text])[0]

    def save(self, network: Any, decodings: dict[Layer, Decoding], output: Path) -> None:
        getattr(network.config, NOTES)["decodings"] = {it.value: asdict(decodings[it]) for it in decodings}
        output.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=output) as scratch:
            network.save_pretrained(scratch)
            self._encoder.tokenizer.save_pretrained(scratch)
            mode = Path(scratch, "config.json").stat().st_mode  # safetensors lets no other user read its own
            for file in Path(scratch).iterdir():
                file.chmod(mode)
                file.replace(output / file.name)
