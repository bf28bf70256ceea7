"""Where a pattern may have its signs.

Each wording is sought as a word: in whole syllables, and with whatever sandhi may make of its ends. So the
parts of a word do not add up to that word.
"""

import re
import unicodedata
from functools import lru_cache

from tendrel.lang import Seam, Sign
from tendrel.lang.sa._sounds import CONSONANTS, VOWELS, as_text
from tendrel.lang.sa._spelling import VOWEL_RUN
from tendrel.lang.sa.folding import syllables_of

SHORTEST_MEMBER = 2
"""In syllables. Longer parts of a word are taken for the members of a compound, which sandhi may change."""

_INSIDE_A_WORD = (
    "has a sign inside a word or a syllable, which would give wrong hits. Write whole words, as in "
    "(karma|dharma). A dot, a repeat and each word in square brackets stand for one whole syllable."
)
_BETWEEN_VOWELS = (
    "has a sign between two vowels, which sandhi may join in one syllable. Write both words in each choice, "
    "as in (ca api|ca eva)."
)
_BETWEEN_WORDS = re.compile(r"[^\w\u0300-\u036f\u0900-\u0963\u200c\u200d'’]+")
_SYLLABLE = re.compile(f"[{CONSONANTS}]*[{VOWELS}][{CONSONANTS}]*")


def seam_fault(seam: Seam) -> str | None:
    before, after = _sounds_of_words(seam.before), _sounds_of_words(seam.after)
    words = list(filter(None, before))
    if seam.sign in (Sign.LIST, Sign.REPEAT):
        first = 0 if seam.sign is Sign.LIST else max(0, len(words) - 1)
        if not all(map(_SYLLABLE.fullmatch, words[first:])):
            return _INSIDE_A_WORD
        meeting = range(max(first, 1), len(words))
        return _BETWEEN_VOWELS if any(_vowels_meet(words[at - 1], words[at]) for at in meeting) else None
    left, right = before[-1], after[0]
    is_whole = (not left or left[-1] in VOWELS + "ṃḥ") and (not right or right[0] not in VOWELS + "ṃḥ")
    is_whole &= all(VOWEL_RUN.search(it) for it in (left, right) if it)
    if seam.after and unicodedata.category(seam.after[0]).startswith("M"):
        return _INSIDE_A_WORD
    if seam.sign is Sign.GAP:
        return None if is_whole else _INSIDE_A_WORD
    if left and right:
        is_compound = min(len(VOWEL_RUN.findall(it)) for it in (left, right)) >= SHORTEST_MEMBER
        return None if is_whole and is_compound else _INSIDE_A_WORD
    following = next(filter(None, after), "")
    return _BETWEEN_VOWELS if words and following and _vowels_meet(words[-1], following) else None


def _vowels_meet(word: str, following: str) -> bool:
    return word[-1] in VOWELS and following[0] in VOWELS


@lru_cache(1 << 8)
def _sounds_of_words(stretch: str) -> list[str]:
    """The first or the last is empty if a space or a mark stands at that end."""
    return [as_text(syllables_of(it).points) if it else "" for it in _BETWEEN_WORDS.split(stretch)]
