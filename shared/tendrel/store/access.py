"""Who may see which works. Each work has one access label, and a reader has a set of them."""

from collections.abc import Iterable

PUBLIC = "public"

Clearance = frozenset[str] | None
"""The labels that a reader may see. None is every label, as for whoever can read the library's folder."""


def clearance_of(labels: Iterable[str]) -> frozenset[str]:
    return frozenset((PUBLIC, *labels))


def is_cleared(clearance: Clearance, access: str) -> bool:
    return clearance is None or access in clearance
