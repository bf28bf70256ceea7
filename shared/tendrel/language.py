"""The languages that Tendrel reads, and the letters by which it tells them apart."""

import re
from enum import StrEnum


class Language(StrEnum):
    """Stored tokens name their language by its place in this list: add new ones at the end."""

    CHINESE = "zh"
    TIBETAN = "bo"

    @property
    def number(self) -> int:
        return list(Language).index(self)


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

_RUN_OF_LETTERS = re.compile(
    "[" + "".join(f"{chr(low)}-{chr(high)}" for spans in LETTERS.values() for low, high in spans) + "]+"
)


def has_letters(text: str) -> bool:
    return _RUN_OF_LETTERS.search(text) is not None


def letters_only(text: str) -> str:
    return "".join(_RUN_OF_LETTERS.findall(text))
