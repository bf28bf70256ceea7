"""Any Hugging Face token classifier as a layer model."""

import threading
from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RepositoryNotFoundError
from transformers import AutoModelForTokenClassification, AutoTokenizer

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel.runtime.arrays import Array
from tendrel.text.layer_spans import LayerSpans, Window, windows
from tendrel.text.words import read_words
from tendrel_tagger.devices import find_device, has_bfloat16
from tendrel_tagger.transformer.batches import Batcher
from tendrel_tagger.transformer.labels import layer_logits, schemes
from tendrel_tagger.transformer.presets import BASE_TOKENIZER, preset_of
from tendrel_tagger.viterbi import Decoding, TokenScores

NOTES = "tendrel"
"""The key, in a model's configuration, of the window and the decodings that training chose."""
LONGEST_WINDOW = 8192
STEP = 5 / 8
USUAL = Decoding(break_cost=4)
PROBE = "དེ་ནས་བཅོམ་ལྡན་འདས་ཀྱིས་བྱང་ཆུབ་སེམས་དཔའ་རྣམས་ལ་འདི་སྐད་ཅེས་བཀའ་སྩལ་ཏོ། །ཆོས་ཐམས་ཅད་ནི་སྟོང་པ་ཉིད་དུ་ཤེས་པར་བྱའོ། །"
MOST_UNKNOWN = 0.1
"""The largest share of the letters of `PROBE` that a tokenizer may turn into unknown tokens."""


class TokenClassifier:
    """A tokenizer that can read Tibetan, and the marks that it puts around a window."""

    def __init__(self, name: str) -> None:
        self.tokenizer, self._lock = pretrained(AutoTokenizer, name), threading.Lock()
        if not self.tokenizer.is_fast:
            raise BadInputError(f"The tokenizer of {name} gives no offsets. Choose a model with a fast one.")
        ids, offsets = self.encode(PROBE)
        is_read = np.zeros(len(PROBE), bool)
        for start, end in offsets[ids != self.tokenizer.unk_token_id]:
            is_read[start:end] = True
        if (lost := 1 - is_read[[sign.isalpha() for sign in PROBE]].mean()) > MOST_UNKNOWN:
            raise BadInputError(
                f"The tokenizer of {name} turns {lost:.0%} of Tibetan into unknown tokens, so the model "
                "cannot read it. Choose another, such as jhu-clsp/mmBERT-base or sentence-transformers/LaBSE."
            )
        framed = self.tokenizer(PROBE, return_special_tokens_mask=True)
        first = framed["special_tokens_mask"].index(0)
        self.head, self.tail = framed["input_ids"][:first], framed["input_ids"][first + len(ids) :]

    def encode(self, text: str) -> tuple[Array, Array]:
        """The ids, and int[n, 2] of their offsets."""
        with self._lock:
            found = self.tokenizer(
                text,
                add_special_tokens=False,
                split_special_tokens=True,
                return_offsets_mapping=True,
                verbose=False,
            )
        return np.array(found["input_ids"], np.int64), np.array(found["offset_mapping"], np.int64).reshape(
            -1, 2
        )

    def framed(self, ids: Array) -> Array:
        return np.concatenate([self.head, ids, self.tail]).astype(np.int64)

    def room(self, config: Any) -> int:
        """How many tokens of a text fit in a window."""
        limits = (
            getattr(config, NOTES, {}).get("window"),
            getattr(config, "max_position_embeddings", None),
            self.tokenizer.model_max_length,
            LONGEST_WINDOW,
        )
        return int(min(filter(None, limits))) - len(self.head) - len(self.tail)


class TransformerModel:
    def __init__(self, name: str, network: Any, encoder: TokenClassifier) -> None:
        config, preset = network.config, preset_of(name)
        self.name, self.device, self.batcher = name, str(network.device), Batcher(network.eval())
        self._encoder, self._schemes, self._room = encoder, schemes(config.id2label), encoder.room(config)
        if not self._schemes:
            raise BadInputError(
                f"{name} has the labels {', '.join(list(config.id2label.values())[:9])}, and none is a "
                f"layer's, such as B-TSAWA. Train it first: tendrel train tagger --base {name}"
            )
        self._step = min(preset.step if preset else max(1, int(STEP * self._room)), self._room)
        self._trusts_first_window = bool(preset and preset.trusts_first_window)
        tuned = getattr(config, NOTES, {}).get("decodings", {})
        usual = Decoding(preset.break_cost) if preset else USUAL
        self._decodings = {it: Decoding(**tuned[it]) if it in tuned else usual for it in self._schemes}

    @classmethod
    def load(cls, name: str, device_name: str = "auto") -> Self:
        device = find_device(device_name)
        dtype = torch.bfloat16 if device.type == "cuda" and has_bfloat16(device) else torch.float32
        preset = preset_of(name)
        encoder = TokenClassifier(BASE_TOKENIZER if preset and name.lower() == preset.name.lower() else name)
        return cls(name, pretrained(AutoModelForTokenClassification, name, dtype=dtype).to(device), encoder)

    @property
    def layers(self) -> Collection[Layer]:
        return self._schemes.keys()

    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Collection[Layer]
    ) -> list[LayerSpans]:
        return [
            LayerSpans.concatenate([scores.spans(layer, self._decodings[layer]) for layer in layers])
            for scores in self.score(texts)
        ]

    def score(self, texts: Sequence[str]) -> list[TokenScores]:
        """A token takes its scores from the window in which it has most context, unless a preset differs."""
        encoded = list(map(self._encoder.encode, texts))
        cuts = [self._windows(len(ids)) for ids, _ in encoded]
        rows = [
            self._encoder.framed(ids[window.start : window.end])
            for (ids, _), own in zip(encoded, cuts, strict=True)
            for window in own
        ]
        outputs, scored = (it[len(self._encoder.head) :] for it in self.batcher.run(rows)), []
        for text, (_, offsets), own in zip(texts, encoded, cuts, strict=True):
            logits = np.vstack([next(outputs)[it.own_start - it.start : it.own_end - it.start] for it in own])
            words = read_words(text)
            firsts = np.searchsorted(words.ends, offsets[:, 0], "right")
            stops = np.searchsorted(words.starts, offsets[:, 1])
            by_layer = {layer: layer_logits(logits, scheme) for layer, scheme in self._schemes.items()}
            scored.append(TokenScores(words, firsts, stops, by_layer))
        return scored

    def _windows(self, tokens: int) -> list[Window]:
        cuts = windows(tokens, self._room, self._step)
        if not self._trusts_first_window:
            return cuts
        reached = [0, *(it.end for it in cuts)]
        return [
            it._replace(own_start=start, own_end=it.end) for it, start in zip(cuts, reached, strict=False)
        ]


def is_open_to_us(name: str) -> bool:
    """Whether the hub gives this model to the token in `HF_TOKEN`, if any, or the cache already has it."""
    try:
        hf_hub_download(name, "config.json")
    except (RepositoryNotFoundError, LocalEntryNotFoundError):
        return False
    except HfHubHTTPError as error:
        raise BadInputError(f"The hub does not answer for {name} ({error}). Try again.") from error
    return True


def pretrained(kind: Any, name: str, **options: object) -> Any:
    """Code that comes with a model is never run."""
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # the hub, the parsers and the weights' readers each have their own kinds
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise BadInputError(
            f"The model {name} cannot be loaded ({cause}). Give `compact`, `bdrc`, `llm`, a compact model's "
            "file, or a Hugging Face model's name or folder."
        ) from error
