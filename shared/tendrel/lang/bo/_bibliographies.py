"""Wylie as bibliographies and catalogues print it, as the Extended Wylie that pyewts reads.

They capitalise a name's first letter or its root letter, where Extended Wylie has capitals only for Sanskrit.
They join syllables with hyphens, and stack Sanskrit letters without a plus. The Library of Congress and older
scholars have some letters of their own.
"""

import re
from collections.abc import Callable
from unicodedata import normalize

_LETTERS = str.maketrans(
    {"š": "sh", "ç": "sh", "ž": "zh", "č": "c", "ṛ": "r-i", "ʹ": ".", "ʾ": "'", "ʻ": "'", "`": "'", "‐": "-"}
)
_HYPHEN = re.compile(r"(?<=[\w'’ʼ])(?:(?<![gG])|(?!-y))-(?![iI](?![a-z]{3}))(?=[\w'’ʼ])")
_WORD = re.compile(r"(?:[^\W\d_]|['’‘ʼ+.-](?=[^\W\d_])|['’ʼ])+")
_VOWELS = "aeiouAIUāīū"
_CONSONANT = re.compile("tsh|ts|dz|ng|ny|[kctpszS]h|[^\\W\\d_aeiouAIUāīūMHṃṁḥ]")
_CLUSTER = re.compile(f"(?:{_CONSONANT.pattern}){{2,}}(?=[{_VOWELS}])")
_SANSKRIT_WORD = re.compile("[^fqx]*(?:[aiuAIUāīū]|[dgjmnrt][gdmr][eo]|[ṃṁḥMH])(?:'[io]|[rs])?")
_BEFORE_SYLLABLE = re.compile(f"(?<=[{_VOWELS}])(?=(?:{_CONSONANT.pattern})[{_VOWELS}])")
_LONGEST_WORD = 40


def from_print(text: str, is_syllable: Callable[[str], bool]) -> str:
    """`is_syllable` says whether a word is one syllable of Extended Wylie."""
    text = _HYPHEN.sub(" ", normalize("NFC", text).replace("‐", "-"))
    return _WORD.sub(lambda word: _word(word[0], word.start() > 0, is_syllable), text)


def _word(word: str, follows: bool, is_syllable: Callable[[str], bool]) -> str:
    if len(word) > _LONGEST_WORD:
        return word
    # Only a retroflex letter in an open syllable is taken for one, as in `ma Ni`.
    if not (follows and re.fullmatch("(?:[TDN]h?|Sh)[aeiou]", word)):
        word = re.sub(f"^[^{_VOWELS}]*", lambda onset: onset[0].lower(), word)
        word = re.sub("^['’‘ʼ]?[AEIOUĀĪŪ](?![MH])", lambda vowel: vowel[0].lower(), word)
    word = word.translate(_LETTERS)
    if (
        "ḥ" in word
        and is_syllable(with_achung := word.replace("ḥ", "'"))
        and not re.fullmatch(".h?[aāīi]ḥ", word)
    ):
        word = with_achung
    word = re.sub("(?<=[^\\Waāiīuūeor])v|(?<=^r)v", "w", word).replace("v", "b")
    if "+" in word or is_syllable(word) or not _SANSKRIT_WORD.fullmatch(word):
        return word
    word = re.sub("[nñ]j", "nydz", re.sub("[nñ]c", "nyts", word))
    stacked = _CLUSTER.sub(lambda cluster: "+".join(_CONSONANT.findall(cluster[0])), word)
    return stacked if "+" in stacked else _BEFORE_SYLLABLE.sub(" ", word)
