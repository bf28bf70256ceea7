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
