"""As in Sanskrit."""

from tendrel.lang.sa.headings import citations, numbers

__all__ = ["citations", "numbers"]
