"""Pāli frames its quotations as Sanskrit does."""

from tendrel.lang.sa.frames import (
    CLOSINGS,
    NEWER_TERMS,
    OLDER_TERMS,
    OWN_TITLES,
    SCAFFOLDING,
    SHORT_TITLES,
    frames,
    quotation_end,
    read_title,
)

__all__ = [
    "CLOSINGS",
    "NEWER_TERMS",
    "OLDER_TERMS",
    "OWN_TITLES",
    "SCAFFOLDING",
    "SHORT_TITLES",
    "frames",
    "quotation_end",
    "read_title",
]
