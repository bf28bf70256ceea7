"""As in Sanskrit."""

from tendrel.lang.sa.headings import (
    citations,
    division,
    divisions,
    find_heading,
    lemmas,
    name,
    steps,
    verse_lines,
)

__all__ = ["citations", "division", "divisions", "find_heading", "lemmas", "name", "steps", "verse_lines"]
