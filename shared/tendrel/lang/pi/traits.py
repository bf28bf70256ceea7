"""As in Sanskrit."""

from tendrel.lang.sa.traits import (
    COLUMN_HEADING,
    FAMILY,
    HAS_LAYERS,
    RELATIVE_LENGTH,
    TERM_TOKENS,
    THRESHOLDS,
    VERBATIM_TOKENS,
)

__all__ = [
    "COLUMN_HEADING",
    "FAMILY",
    "HAS_LAYERS",
    "RELATIVE_LENGTH",
    "TERM_TOKENS",
    "THRESHOLDS",
    "VERBATIM_TOKENS",
]
