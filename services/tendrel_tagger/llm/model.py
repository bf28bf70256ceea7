"""A language model behind an OpenAI-compatible endpoint, as a layer model. It sends the text out."""

import hashlib
import json
import logging
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openai

from tendrel.errors import BadInputError, CutOffError
from tendrel.language import has_letters, tagged_language
from tendrel.options import Layer
from tendrel.runtime.checksums import replacing
from tendrel.settings import Settings
from tendrel.text.layer_spans import LayerSpans, Window, pieces, united, windows
from tendrel.text.words import read_words
from tendrel_tagger.llm.anchors import Found, Reply, locate
from tendrel_tagger.llm.prompts import FRONT_MATTER, prompt

log = logging.getLogger(__name__)

WINDOW = 16_000
OVERLAP = 2_000
SHORTEST_WINDOW = 1_000
"""If a reply is cut off, the window is sent again in halves, down to this many characters."""
TRIES = 3
"""The number of requests to make for a reply that is valid JSON."""
RETRIES = 4
"""How often the client retries a busy or failing endpoint, with back-off."""
AT_ONCE = 4
TIMEOUT_SECONDS = 300


class Estimate(NamedTuple):
    requests: int
    tokens: int
    """The tokens sent, counting one for a Tibetan code point or for four English letters.

    Models differ by a factor of 2.
    """
    cached: int
    """The number of further requests whose replies are cached, and so cost nothing."""


class LanguageModel:
    device = "remote"
    layers = tuple(Layer)

    def __init__(self, settings: Settings) -> None:
        if not (settings.llm_url and settings.llm_model):
            raise BadInputError("The tagger `llm` needs TENDREL_LLM_URL and TENDREL_LLM_MODEL. Set both.")
        self.name, self._url, self._cache = (
            settings.llm_model,
            settings.llm_url,
            settings.llm_cache.expanduser(),
        )
        # Always pass a key, or the client would send OPENAI_API_KEY to whichever endpoint this is.
        key = settings.llm_key.get_secret_value().strip() if settings.llm_key else "none"
        self._client = openai.OpenAI(
            base_url=self._url, api_key=key, max_retries=RETRIES, timeout=TIMEOUT_SECONDS
        )

    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Collection[Layer]
    ) -> list[LayerSpans]:
        def tag(text: str, offset: int) -> LayerSpans:
            def ask(layer: Layer, window: Window) -> LayerSpans:
                return window.keep(self._spans(layer, text[window.start : window.end]))

            asked = list(_questions(text, offset, layers))
            return united(pool.map(ask, [layer for layer, _ in asked], [window for _, window in asked]))

        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(map(tag, texts, offsets))

    def estimate(self, book: str, layers: Collection[Layer]) -> Estimate:
        parts = [(book[piece.start : piece.end], piece.start) for piece in pieces(len(book))]
        asked = [
            (layer, text[window.start : window.end])
            for text, offset in parts
            for layer, window in _questions(text, offset, layers)
        ]
        new = [(layer, text) for layer, text in asked if not self._kept(layer, text).exists()]
        tokens = sum(len(prompt(layer)) // 4 + len(text) for layer, text in new)
        return Estimate(len(new), tokens, len(asked) - len(new))

    def _spans(self, layer: Layer, text: str) -> LayerSpans:
        if (reply := self._reply(layer, text)) is None:
            if len(text) < 2 * SHORTEST_WINDOW:
                raise BadInputError(
                    f"{self.name} cuts off even short replies. Raise its limit on output tokens."
                )
            size = len(text) * 9 // 16
            halves = _at_shads(text, windows(len(text), size, size))
            return united(half.keep(self._spans(layer, text[half.start : half.end])) for half in halves)
        starts, ends, scores = np.array(list(locate(text, reply.spans))).reshape(-1, len(Found._fields)).T
        words = read_words(text)
        firsts, stops = words.snap(starts, ends)
        kept = firsts < stops
        return LayerSpans.of(layer, *words.offsets(firsts[kept], stops[kept]), scores[kept])

    def _reply(self, layer: Layer, text: str) -> Reply | None:
        """Return the model's reply, or None if it was cut off. Both outcomes are cached."""
        kept = self._kept(layer, text)
        with suppress(FileNotFoundError, ValueError):
            return Reply.model_validate_json(content) if (content := kept.read_bytes()) != b"null" else None
        reply = self._ask(layer, text)
        try:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(kept) as scratch:
                scratch.write_text(reply.model_dump_json() if reply else "null", encoding="utf-8")
        except OSError as error:
            log.warning("A reply cannot be cached in %s: %s", self._cache, error.strerror)
        return reply

    def _ask(self, layer: Layer, text: str) -> Reply | None:
        for _ in range(TRIES):
            # A proxy or a small server may answer 200 with anything at all.
            with suppress(ValueError, AttributeError, TypeError, IndexError):
                choice = self._complete(layer, text).choices[0]
                if choice.finish_reason == "length":
                    return None
                content = (choice.message.content or "").rpartition("</think>")[2]
                return Reply.model_validate_json(content[content.index("{") : content.rindex("}") + 1])
        raise BadInputError(
            f"{self.name} gave {TRIES} replies for {layer} that are not the JSON asked for. "
            "Choose another model."
        )

    def _complete(self, layer: Layer, text: str) -> openai.types.chat.ChatCompletion:
        try:
            return self._client.chat.completions.create(
                model=self.name,
                messages=[{"role": "system", "content": prompt(layer)}, {"role": "user", "content": text}],
            )
        except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError) as error:
            raise CutOffError(
                f"The language model does not answer: {error.message[:200]} Try again."
            ) from error
        except openai.APIError as error:
            raise BadInputError(
                f"The language model refuses: {error.message[:200]} Check TENDREL_LLM_URL, _MODEL and _KEY."
            ) from error

    def _kept(self, layer: Layer, text: str) -> Path:
        question = json.dumps([self._url, self.name, prompt(layer), text])
        return self._cache / f"{hashlib.sha256(question.encode()).hexdigest()}.json"


def _questions(text: str, offset: int, layers: Collection[Layer]) -> Iterator[tuple[Layer, Window]]:
    for window in _at_shads(text, windows(len(text), WINDOW, WINDOW - OVERLAP)):
        if has_letters(text[window.start : window.end], tagged_language()):
            yield from (
                (layer, window) for layer in layers if layer not in FRONT_MATTER or not offset + window.start
            )


def _at_shads(text: str, cuts: list[Window]) -> list[Window]:
    """Shorten each window to the nearest shad, if the part that overlaps the next window has a shad."""

    def drawn_in(window: Window) -> Window:
        first, last = (
            text.find("།", window.start, window.own_start),
            text.rfind("།", window.own_end, window.end),
        )
        return window._replace(start=first + 1 if first >= 0 else window.start, end=last + 1 or window.end)

    return list(map(drawn_in, cuts))
