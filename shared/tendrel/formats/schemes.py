"""Harvard-Kyoto, Velthuis and SLP1 as IAST. They cannot be told from each other, so they must be named."""

import re
from functools import lru_cache

from tendrel.options import Scheme

# A word with a digit is a reference, whose capitals and dots are no sounds.
_WORDS = {
    Scheme.HARVARD_KYOTO: re.compile(r"\w+(?:[.,]\d\w*)*"),
    Scheme.SLP1: re.compile(r"[\w~]+(?:[.,]\d\w*)*"),
    Scheme.VELTHUIS: re.compile(r"""(?:\w|\.(?=[adhlmnrRstL\d])|"(?=[ns])|~(?=n))+"""),
}
_SIGNS = {
    "Harvard-Kyoto or SLP1": re.compile("[a-z][A-Z]|[A-Z]{2}[a-z]|^z[a-zA-Z]"),
    "Velthuis": re.compile(r"""aa|ii|uu|~n|[a-z](?:\.[dhmnrst]|"[ns])"""),
}
SAMPLE = 20_000
LEAST_SIGNED = 0.1
"""The share of words that must have a scheme's signs. In IAST, only a few sigla and slips have them."""


def likely_scheme(text: str) -> str | None:
    """The name of the scheme that a text seems to be in, judged by its middle, which no header reaches."""
    start = max(0, (len(text) - SAMPLE) // 2)
    words = [it for it in text[start : start + SAMPLE].split() if not re.search(r"\d", it)]
    plain = [it for it in words if it.isascii()]
    count, name = max((sum(bool(signs.search(it)) for it in plain), name) for name, signs in _SIGNS.items())
    return name if count > max(LEAST_SIGNED * len(words), len(words) - len(plain)) else None


def to_iast(text: str, scheme: Scheme) -> str:
    return _WORDS[scheme].sub(lambda word: _word(word[0], scheme), text)


@lru_cache(1 << 16)
def _word(word: str, scheme: Scheme) -> str:
    from indic_transliteration import sanscript

    if re.search(r"\d", word) or not word.isascii():
        return word
    if scheme is Scheme.VELTHUIS:  # Pāli editions capitalise names and verses
        word = word[:1].lower() + word[1:]
    return str(sanscript.transliterate(word, scheme.value, sanscript.IAST))
