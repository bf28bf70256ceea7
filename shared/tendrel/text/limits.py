"""What Tendrel accepts as a text."""

import re

from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import has_letters

SIZE_LIMIT = 50_000_000
"""A text must have fewer code points than this."""

_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


def check_text(text: str, name: str) -> None:
    """Refuse what cannot be matched, calling it by `name`."""
    if len(text) >= SIZE_LIMIT:
        raise TooLargeError(
            f"{name} has {SIZE_LIMIT:,} code points or more, which is past the limit for one text. "
            "Split it into volumes."
        )
    if not text or text.isspace():
        raise BadInputError(f"{name} is empty. Give a text in Chinese or Tibetan.")
    if found := _NOT_TEXT.search(text):
        raise BadInputError(
            f"{name} is binary, or not UTF-8: it has U+{ord(found[0]):04X} at offset {found.start()}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        )
    if not has_letters(text):
        raise BadInputError(
            f"{name} has no Chinese or Tibetan letters. If it is in a legacy font, or in a "
            "transliteration other than Wylie or ACIP, convert it to Unicode Chinese or Tibetan script."
        )
