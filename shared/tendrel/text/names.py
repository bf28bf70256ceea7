"""Finding a title or an author by a part of the name."""

import unicodedata
from functools import lru_cache

from tendrel.language import Language


def has_part(name: str | None, part: str) -> bool:
    """Whether the name contains the part, in any case."""
    return _folded(part) in _folded(name or "")


def has_words(name: str, words: str) -> bool:
    """As `has_part`, but also in variant characters or in a romanisation."""
    return has_part(name, words) or any(
        sought in _tokens(name, language) for language, sought in _as_tokens(words)
    )


@lru_cache(64)
def _as_tokens(words: str) -> list[tuple[Language, str]]:
    """Words that mix a script with Latin letters or digits are in no one language."""
    written = ((it, it.rules.romanisation.query_in_script(words) or words) for it in Language)
    pure = ((it, _tokens(text, it)) for it, text in written if not any(map(_is_latin, text)))
    return [(language, tokens) for language, tokens in pure if tokens.strip()]


def _is_latin(letter: str) -> bool:
    return letter.isascii() and letter.isalnum()


@lru_cache(1 << 15)
def _tokens(text: str, language: Language) -> str:
    return f" {' '.join(language.rules.folding.folded_tokens(text))} "


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()
