"""The languages that Tendrel reads, and the letters by which it tells them apart."""

import re
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from tendrel.lang import Rules

SAMPLE = 200_000
"""So many code points of a text tell its language."""


class Language(StrEnum):
    """Each has a folder of its code in `tendrel.lang`.

    Stored tokens name their language by its place in this list: add new ones at the end.
    """

    CHINESE = "zh"
    TIBETAN = "bo"

    @property
    def number(self) -> int:
        return list(Language).index(self)

    @property
    def other(self) -> "Language":
        """The language in which its translations are sought when a caller names none."""
        return Language.CHINESE if self is Language.TIBETAN else Language.TIBETAN

    @property
    def english_name(self) -> str:
        return self.name.title()

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.value)


class LanguagePair(NamedTuple):
    """Two languages, such as those of a query and of its translation."""

    first: Language
    second: Language

    @property
    def stretch(self) -> float:
        """The tokens of the second language for each token of the first."""
        return self.second.rules.traits.RELATIVE_LENGTH / self.first.rules.traits.RELATIVE_LENGTH

    def swapped(self) -> "LanguagePair":
        return LanguagePair(self.second, self.first)

    def in_order(self) -> "LanguagePair":
        """In the order of `Language`, which stored alignments and trained models keep."""
        return self if self.first.number < self.second.number else self.swapped()


FIRST_PAIR = LanguagePair(Language.CHINESE, Language.TIBETAN)
"""The languages of release 0.1.0, and so of every model, file and client that does not name its own."""
LETTERS = {language: language.rules.letters.RANGES for language in Language}


def listed_languages(conjunction: str = "or") -> str:
    """Their names, for a message."""
    *others, last = (language.english_name for language in Language)
    return f"{', '.join(others)} {conjunction} {last}"


def tagged_language() -> Language:
    """The language whose books have layers."""
    [language] = (it for it in Language if it.rules.traits.HAS_LAYERS)
    return language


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


def romanised(text: str) -> str:
    for language in Language:
        text = language.rules.romanisation.in_latin(text)
    return text
