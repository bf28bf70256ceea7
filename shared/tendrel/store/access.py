"""Who may see which works. Each work has one access label, and a reader has a set of them."""

from collections.abc import Iterable
from typing import NamedTuple

from tendrel.language import Language
from tendrel.options import PUBLIC, Stage

Labels = frozenset[str] | None
"""The labels that a reader may see. None is every label, as for whoever can read the library's folder."""


class Clearance(NamedTuple):
    """What one caller is shown."""

    labels: Labels = None
    languages: frozenset[Language] | None = None
    """For an old client, the languages that it knows. To that client, a work in any other is hidden."""
    stages: frozenset[Stage] | None = None
    """For an old client, the stages that it knows. Any other is shown as the nearest one before it."""


UNRESTRICTED = Clearance()


def clearance_of(labels: Iterable[str]) -> frozenset[str]:
    return frozenset((PUBLIC, *labels))


def is_cleared(clearance: Clearance, access: str) -> bool:
    return clearance.labels is None or access in clearance.labels
