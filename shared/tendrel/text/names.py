"""Finding a title or an author by a part of the name."""

import unicodedata


def has_part(name: str | None, part: str) -> bool:
    """Whether the name contains the part, in any case."""
    return _folded(part) in _folded(name or "")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()
