"""The languages that Tendrel reads, and the letters by which it tells them apart."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from tendrel.errors import BadInputError
from tendrel.lang import Rules

SAMPLE = 200_000
"""So many code points of a text tell its language."""


class Language(StrEnum):
    """Each has a folder of its code in `tendrel.lang`.

    Stored tokens name their language by its place in this list: add new ones at the end.
    """

    CHINESE = "zh"
    TIBETAN = "bo"
    SANSKRIT = "sa"
    PALI = "pi"

    @cached_property
    def number(self) -> int:
        return list(Language).index(self)

    @property
    def other(self) -> "Language":
        """The language in which its translations are sought when a caller names none."""
        return Language.CHINESE if self is Language.TIBETAN else Language.TIBETAN

    @property
    def english_name(self) -> str:
        return "Pāli" if self is Language.PALI else self.name.title()

    @property
    def field_name(self) -> str:
        """What its side is called in the records of an alignment."""
        return self.name.lower()

    @property
    def is_declared(self) -> bool:
        """Whether it is read only in the texts that are said, or found, to be in it."""
        return bool(self.rules.letters.IF_DECLARED)

    @property
    def has_spaces(self) -> bool:
        """Whether it is written in words, of which its tokens are the syllables."""
        return self.rules.letters.JOINER == " "

    @cached_property
    def family(self) -> "tuple[Language, ...]":
        """The languages that share its token ids, with itself."""
        name = self.rules.traits.FAMILY
        return tuple(it for it in Language if it is self or (name and name == it.rules.traits.FAMILY))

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


_NAMES = {
    **dict.fromkeys(("sa", "san", "skt", "sanskrit"), Language.SANSKRIT),
    **dict.fromkeys(("pi", "pli", "pali", "pāli"), Language.PALI),
}


def listed_languages(languages: Iterable[Language] = Language) -> str:
    """Their names, for a message."""
    *others, last = (language.english_name for language in languages)
    return f"{', '.join(others)} or {last}" if others else last


def declared_by(name: object) -> Language | None:
    """The language that a catalogue's cell or a file's tag declares, such as `Pāli` or `sa-Latn`."""
    return _NAMES.get(str(name).strip().lower().partition("-")[0])


def tagged_language() -> Language:
    """The language whose books have layers."""
    [language] = (it for it in Language if it.rules.traits.HAS_LAYERS)
    return language


def _run_of(ranges: Iterable[tuple[int, int]]) -> re.Pattern[str]:
    spans = (f"{chr(low)}-{chr(high)}" for low, high in ranges)
    return re.compile(f"[{''.join(spans)}]+")


_RUN_OF_LETTERS = _run_of(it for ranges in LETTERS.values() for it in ranges)
_DECLARING_LETTERS = _run_of(it for language in Language if language.is_declared for it in LETTERS[language])
_RUNS = {language: _run_of(LETTERS[language]) for language in Language}


def has_letters(text: str, language: Language | None = None) -> bool:
    return (_RUNS[language] if language else _RUN_OF_LETTERS).search(text) is not None


def letters_only(text: str) -> str:
    return "".join(_RUN_OF_LETTERS.findall(text))


def count_letters(text: str, language: Language) -> int:
    return sum(map(len, _RUNS[language].findall(text)))


def main_language(
    text: str, declared: Language | None = None, among: Iterable[Language] = Language
) -> Language:
    """The language of most letters, judged by evenly spaced code points.

    Latin letters count for the `declared` language. So a Chinese book stays Chinese whatever is declared.
    """
    sample = text[:: len(text) // SAMPLE + 1]
    if declared and declared.is_declared and not _RUN_OF_LETTERS.search(sample):
        return declared
    counts = {language: count_letters(sample, language) for language in among}
    if declared and declared.is_declared:
        latin = sum(map(len, _run_of(declared.rules.letters.IF_DECLARED).findall(sample)))
        others = {it: count for it, count in counts.items() if not it.is_declared}
        counts = {declared: count_letters(sample, declared) + latin} | others
    return max(counts, key=counts.__getitem__)


def declared_language(text: str, declared: Language | None = None) -> Language | None:
    """The text's main language, if the tokeniser must be told of it."""
    if not (declared or _DECLARING_LETTERS.search(text[:: len(text) // SAMPLE + 1])):
        return None
    return language if (language := main_language(text, declared)).is_declared else None


def romanised(text: str) -> str:
    for language in Language:
        text = language.rules.romanisation.in_latin(text)
    return text


def untrained(encoder: str, pair: LanguagePair) -> BadInputError:
    """The error for an encoder that lacks a pair of languages."""
    newer, older = pair.in_order().swapped()
    if Language.PALI in pair:
        return BadInputError(
            f"The encoder has not been trained on {newer.english_name} with {older.english_name}. Pāli is "
            "compared with Sanskrit only, so find the passage in Sanskrit first."
        )
    return BadInputError(
        f"This library's encoder, {encoder}, has not been trained on {newer.english_name} with "
        f"{older.english_name}. The bundled encoder has Chinese, Tibetan and Sanskrit. Move the "
        "library to an encoder that has this pair, with `tendrel reprocess semantic`."
    )
