"""One question to an OpenAI-compatible endpoint, and the ways in which servers fail to answer it."""

import logging
import re
import threading
from contextlib import suppress
from functools import cached_property

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from pydantic import SecretStr

from tendrel.errors import BadInputError, CutOffError
from tendrel.language import count_letters, tagged_language
from tendrel.options import Layer
from tendrel_tagger.llm.anchors import Reply
from tendrel_tagger.llm.prompts import prompt

log = logging.getLogger(__name__)

TRIES = 3
"""The number of requests to make for a reply that is valid JSON."""
RETRIES = 4
"""How often the client retries a busy or failing endpoint, with back-off."""
TIMEOUT_SECONDS = 300
SAMPLE = "དེ་ནས་བཅོམ་ལྡན་འདས་ཀྱིས་བྱང་ཆུབ་སེམས་དཔའ་རྣམས་ལ་འདི་སྐད་ཅེས་བཀའ་སྩལ་ཏོ། །ཆོས་ཐམས་ཅད་ནི་སྟོང་པ་ཉིད་དུ་ཤེས་པར་བྱའོ། །"
SAMPLE_COPIES = 4
LEAST_READ = 0.75
"""A prompt was cut if the server counts less than this share of the tokens that `SAMPLE` predicts."""
CONTEXT_STEP = 1024
"""A prompt that just fills a multiple of this many tokens has most likely been cut to the context."""

_TOO_LONG = re.compile("context[ _](?:length|size|window)|prompt is too long|too many tokens", re.IGNORECASE)
_SHORT_CONTEXT = "cannot read even a short window with its instructions. Give it a longer context."


class TooLongError(Exception):
    """The window or its reply is too long. The message says what to do if even a short window is."""


class Endpoint:
    def __init__(self, url: str, model: str, key: SecretStr | None) -> None:
        self._model, self._lock = model, threading.Lock()
        self._context = 0
        """The tokens to which the server has been seen to cut a prompt. A prompt that has as many is cut."""
        # Always pass a key, or the client would send OPENAI_API_KEY to whichever endpoint this is.
        secret = key.get_secret_value().strip() if key else "none"
        self._client = openai.OpenAI(
            base_url=url, api_key=secret, max_retries=RETRIES, timeout=TIMEOUT_SECONDS
        )

    def ask(self, layer: Layer, text: str) -> Reply:
        for _ in range(TRIES):
            # A proxy or a small server may answer 200 with anything at all.
            with suppress(ValueError, AttributeError, TypeError, IndexError):
                completion = self._complete(
                    [{"role": "system", "content": prompt(layer)}, {"role": "user", "content": text}]
                )
                choice = completion.choices[0]
                if choice.finish_reason == "content_filter" or choice.message.refusal:
                    raise self._filtered()
                if completion.usage and self._was_cut(text, completion.usage.prompt_tokens):
                    raise TooLongError(_SHORT_CONTEXT)
                if choice.finish_reason == "length":
                    raise TooLongError(
                        "cuts off even short replies. Raise its limit on output tokens, or its context."
                    )
                content = (choice.message.content or "").rpartition("</think>")[2]
                return Reply.model_validate_json(content[content.index("{") : content.rindex("}") + 1])
        raise BadInputError(
            f"{self._model} gave {TRIES} replies for {layer} that are not the JSON asked for. Choose "
            "another model."
        )

    def _was_cut(self, text: str, tokens: int) -> bool:
        """Ollama drops the beginning of a long prompt with no error. Only its count of tokens shows that."""
        with self._lock:
            expected = self._tokens_per_letter * count_letters(text, tagged_language())
        fills_context = -tokens % CONTEXT_STEP <= 1 and tokens < expected / LEAST_READ
        if tokens > 0 and (tokens < LEAST_READ * expected or fills_context):
            self._context = max(self._context, tokens)
        return 0 < self._context <= tokens + 1 or 0 < tokens < LEAST_READ * expected

    @cached_property
    def _tokens_per_letter(self) -> float:
        """Tokenizers differ tenfold on Tibetan, so two short requests measure this one. 0 if they cannot."""
        counts = []
        for copies in (1, SAMPLE_COPIES):
            try:
                usage = self._complete([{"role": "user", "content": SAMPLE * copies}], most_tokens=16).usage
            except BadInputError as error:
                log.warning("Whether %s reads its prompts whole cannot be checked: %s", self._model, error)
                return 0
            counts.append(usage.prompt_tokens if usage else 0)
        return max(counts[1] - counts[0], 0) / (
            (SAMPLE_COPIES - 1) * count_letters(SAMPLE, tagged_language())
        )

    def _complete(
        self, messages: list[ChatCompletionMessageParam], most_tokens: int | None = None
    ) -> ChatCompletion:
        try:
            return self._client.chat.completions.create(
                model=self._model, messages=messages, max_completion_tokens=most_tokens or openai.omit
            )
        except openai.APIError as error:
            if error.code == "content_filter":
                raise self._filtered() from error
            if not isinstance(error, openai.RateLimitError) and _TOO_LONG.search(
                f"{error.code} {error.message}"
            ):
                raise TooLongError(_SHORT_CONTEXT) from error
            if isinstance(
                error, openai.APIConnectionError | openai.RateLimitError | openai.InternalServerError
            ):
                raise CutOffError(
                    f"The language model does not answer: {error.message[:200]} Try again."
                ) from error
            raise BadInputError(
                f"The language model refuses: {error.message[:200]} Check TENDREL_LLM_URL, _MODEL and _KEY."
            ) from error

    def _filtered(self) -> BadInputError:
        return BadInputError(
            f"The content filter of {self._model} has refused a passage of the book. Have the filter "
            "relaxed, or give this book to another model."
        )
