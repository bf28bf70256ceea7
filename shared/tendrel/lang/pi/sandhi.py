"""As in Sanskrit."""

from tendrel.lang.sa.sandhi import recut, sought

__all__ = ["recut", "sought"]
