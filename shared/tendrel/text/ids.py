"""The ids of works, and the numbers of the canons' catalogues, which people write in several ways."""

import re
import unicodedata
from functools import lru_cache

_NUMBERED = re.compile(
    r"(?:(?P<short>[TXD])|(?P<canon>[A-Z]{1,2})\d{2,3}n)(?P<number>[AB]?\d{1,4})(?P<part>[A-Za-z]?)"
)
_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\s<>"{}|\\^`]+')
_IN_PARTS = "T0220"
"""CBETA's letters after this number are files of one work. After any other, they are works."""


def canonical(work: str) -> str:
    """`T0251` for `T251` and `T08n0251`, and `D71` for `D0071`. Any other id is its own."""
    if not (parts := _NUMBERED.fullmatch(work)):
        return work
    canon, number = parts["short"] or parts["canon"], parts["number"]
    name = canon + (number.lstrip("0") or "0" if canon == "D" else number.rjust(4, "0"))
    return name if name == _IN_PARTS else name + parts["part"]


def is_iri(value: object) -> bool:
    """Whether it has a scheme, and none of the characters that RFC 3987 forbids."""
    return isinstance(value, str) and value.isprintable() and _IRI.fullmatch(value) is not None


def is_canon_number(work: str) -> bool:
    return _NUMBERED.fullmatch(work) is not None


@lru_cache(1 << 14)
def work_key(work: str, aliases: bool = True) -> str:
    """Equal for ids in any normal form, and with `aliases` for any spelling of a canon's number."""
    if not (aliases and is_canon_number(work)):
        return unicodedata.normalize("NFC", work)
    name = canonical(work)
    return name[:-1] + name[-1].lower()


def cbeta_ref(file: str, line: str) -> str:
    """`T31n1585_p0007c12`. A letter after the number takes the place of the underscore."""
    return f"{file}{'_' * file[-1].isdigit()}p{line}"
