"""As in Sanskrit."""

from tendrel.lang.sa.frames import naming_tokens

__all__ = ["naming_tokens"]
