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

from tendrel.errors import BadInputError
from tendrel.language import has_letters, tagged_language
from tendrel.options import Layer
from tendrel.runtime.checksums import replacing
from tendrel.settings import Settings
from tendrel.text.layer_spans import LayerSpans, Window, pieces, united, windows
from tendrel.text.words import read_words
from tendrel_tagger.llm.anchors import Found, Reply, locate
from tendrel_tagger.llm.endpoint import Endpoint, TooLongError
from tendrel_tagger.llm.prompts import FRONT_MATTER, prompt

log = logging.getLogger(__name__)

WINDOW = 16_000
OVERLAP = 2_000
SHORTEST_WINDOW = 1_000
"""A window that is too long for the model is sent again in halves, down to this many characters."""
AT_ONCE = 4
CACHE_FORMAT = 2
"""The replies that release 0.1.0 cached may answer a prompt that the server had cut, and are not used."""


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
        self._endpoint = Endpoint(self._url, self.name, settings.llm_key)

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
        new = [(layer, text) for layer, text in asked if not self._is_cached(layer, text)]
        tokens = sum(len(prompt(layer)) // 4 + len(text) for layer, text in new)
        return Estimate(len(new), tokens, len(asked) - len(new))

    def _spans(self, layer: Layer, text: str) -> LayerSpans:
        try:
            reply = self._reply(layer, text)
        except TooLongError as error:
            if len(text) < 2 * SHORTEST_WINDOW:
                raise BadInputError(f"{self.name} {error}") from error
            reply = None
        if reply is None:
            return united(
                half.keep(self._spans(layer, text[half.start : half.end])) for half in _halves(text)
            )
        found = list(locate(text, reply.spans))
        if lost := len(reply.spans) - len(found):
            log.warning(
                "%s names %d spans of %s that the text lacks. They are left out.", self.name, lost, layer
            )
        starts, ends, scores = np.array(found).reshape(-1, len(Found._fields)).T
        words = read_words(text)
        firsts, stops = words.snap(starts, ends)
        kept = firsts < stops
        return LayerSpans.of(layer, *words.offsets(firsts[kept], stops[kept]), scores[kept])

    def _reply(self, layer: Layer, text: str) -> Reply | None:
        """None if the text's halves are cached. Only whole replies are, so a raised limit takes effect."""
        kept = self._kept(layer, text)
        with suppress(FileNotFoundError, ValueError):
            return Reply.model_validate_json(kept.read_bytes())
        if self._are_halves_cached(layer, text):
            return None
        reply = self._endpoint.ask(layer, text)
        try:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(kept) as scratch:
                scratch.write_text(reply.model_dump_json(), encoding="utf-8")
        except OSError as error:
            log.warning("A reply cannot be cached in %s: %s", self._cache, error.strerror)
        return reply

    def _is_cached(self, layer: Layer, text: str) -> bool:
        return self._kept(layer, text).exists() or self._are_halves_cached(layer, text)

    def _are_halves_cached(self, layer: Layer, text: str) -> bool:
        halves = _halves(text) if len(text) >= 2 * SHORTEST_WINDOW else []
        return bool(halves) and all(self._is_cached(layer, text[it.start : it.end]) for it in halves)

    def _kept(self, layer: Layer, text: str) -> Path:
        question = json.dumps([CACHE_FORMAT, self._url, self.name, prompt(layer), text])
        return self._cache / f"{hashlib.sha256(question.encode()).hexdigest()}.json"


def _questions(text: str, offset: int, layers: Collection[Layer]) -> Iterator[tuple[Layer, Window]]:
    for window in _at_shads(text, windows(len(text), WINDOW, WINDOW - OVERLAP)):
        if has_letters(text[window.start : window.end], tagged_language()):
            yield from (
                (layer, window) for layer in layers if layer not in FRONT_MATTER or not offset + window.start
            )


def _halves(text: str) -> list[Window]:
    size = len(text) * 9 // 16
    return _at_shads(text, windows(len(text), size, size))


def _at_shads(text: str, cuts: list[Window]) -> list[Window]:
    """Shorten each window to the nearest shad, if the part that overlaps the next window has a shad."""

    def drawn_in(window: Window) -> Window:
        first, last = (
            text.find("།", window.start, window.own_start),
            text.rfind("།", window.own_end, window.end),
        )
        return window._replace(start=first + 1 if first >= 0 else window.start, end=last + 1 or window.end)

    return list(map(drawn_in, cuts))
