"""What Tendrel accepts as a text."""

import re

from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import (
    SAMPLE,
    Language,
    count_letters,
    declared_language,
    has_letters,
    listed_languages,
    tagged_language,
)

SIZE_LIMIT = 50_000_000
"""A text must have fewer code points than this."""
QUERY_LIMIT = 2_000_000

_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_LATIN = re.compile("[A-Za-z]")


def check_text(text: str, name: str, declared: Language | None = None) -> None:
    """Refuse what cannot be matched, calling it by `name`."""
    if len(text) >= SIZE_LIMIT:
        raise TooLargeError(
            f"{name} has {SIZE_LIMIT:,} code points or more, which is past the limit for one text. "
            "Split it into volumes."
        )
    if not text or text.isspace():
        raise BadInputError(f"{name} is empty. Give a text in {listed_languages()}.")
    if found := _NOT_TEXT.search(text):
        raise BadInputError(
            f"{name} is binary, or not UTF-8: it has U+{ord(found[0]):04X} at offset {found.start()}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        )
    if language := declared_language(text, declared):
        if not _has_tokens(text, language):
            raise BadInputError(
                f"{name} has no {language.english_name} syllable outside its references and its English."
            )
    elif not has_letters(text):
        latin = [it for it in Language if it.is_declared]
        raise BadInputError(
            f"{name} has no {listed_languages(it for it in Language if it not in latin)} letters, and no "
            f"Devanāgarī. If it is in Latin letters, name its language with --language: "
            f"{', '.join(f'{it} for {it.english_name}' for it in latin)}, or bo for a file or a query in "
            "Wylie or ACIP. If it is in a legacy font, convert it to Unicode."
        )


def _has_tokens(text: str, language: Language) -> bool:
    """Most texts show it in their first lines."""
    start = 0
    while start < len(text):
        end = text.find("\n", 2 * start + 200, 4 * start + 2000) + 1 or 4 * start + 2000
        if language.rules.folding.folded_tokens(text[start:end]):
            return True
        start = end
    return False


def can_have_layers(text: str) -> bool:
    """Whether it is chiefly in the taggers' language.

    A translation takes four times as many Latin letters.
    """
    sample, own = text[:: len(text) // SAMPLE + 1], tagged_language()
    others = sum(count_letters(sample, language) for language in Language if language is not own)
    return count_letters(sample, own) > others + len(_LATIN.findall(sample)) / 4


def check_taggable(text: str, name: str) -> None:
    check_text(text, name)
    if not can_have_layers(text):
        language = tagged_language().english_name
        raise BadInputError(
            f"{name} is not {language}, and only {language} books have layers. Give one in {language} script."
        )
