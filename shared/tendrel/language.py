"""The languages that Tendrel reads, and the letters by which it tells them apart."""

import re
from enum import StrEnum

SAMPLE = 200_000
"""So many code points of a text tell its language."""


class Language(StrEnum):
    """Stored tokens name their language by its place in this list: add new ones at the end."""

    CHINESE = "zh"
    TIBETAN = "bo"

    @property
    def number(self) -> int:
        return list(Language).index(self)

    @property
    def other(self) -> "Language":
        """The one that it is translated into."""
        return Language.TIBETAN if self is Language.CHINESE else Language.CHINESE


# Inclusive ranges of code points.
LETTERS = {
    Language.CHINESE: [
        (0x2F00, 0x2FD5),  # Kangxi radicals, which text copied from a PDF has in place of characters
        (0x3007, 0x3007),
        (0x3400, 0x4DBF),
        (0x4E00, 0x9FFF),
        (0xF900, 0xFAFF),
        (0x20000, 0x3FFFD),
    ],
    Language.TIBETAN: [(0x0F00, 0x0F00), (0x0F40, 0x0F6C), (0x0F71, 0x0F84), (0x0F86, 0x0FBC)],
}


def _run_of(*languages: Language) -> re.Pattern[str]:
    spans = (f"{chr(low)}-{chr(high)}" for language in languages for low, high in LETTERS[language])
    return re.compile(f"[{''.join(spans)}]+")


_RUN_OF_LETTERS = _run_of(*Language)
_RUNS = {language: _run_of(language) for language in Language}


def has_letters(text: str, language: Language | None = None) -> bool:
    return (_RUNS[language] if language else _RUN_OF_LETTERS).search(text) is not None


def letters_only(text: str) -> str:
    return "".join(_RUN_OF_LETTERS.findall(text))


def count_letters(text: str, language: Language) -> int:
    return sum(map(len, _RUNS[language].findall(text)))


def main_language(text: str) -> Language:
    """The language of most letters, judged by evenly spaced code points."""
    sample = text[:: len(text) // SAMPLE + 1]
    return max(Language, key=lambda language: count_letters(sample, language))
