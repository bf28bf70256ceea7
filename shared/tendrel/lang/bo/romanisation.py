"""Wylie and ACIP as Tibetan script. pyewts spells each word, and the spaces between them are settled here."""

import re
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

from tendrel.lang.bo._bibliographies import from_print

LEAST_SPELT = 0.7
"""Of a text's words. Many short English ones are Wylie too."""
LEAST_IN_QUERY = 0.5
"""Of a query's words. A slip or a Sanskrit word passes, and an English phrase seldom does."""
SAMPLE_WORDS = 2000

_TYPED = str.maketrans("āīūṃṁḥṭḍṇ’‘ʼ", "AIUMMHTDN'''")
_DIGRAPHS = str.maketrans({"ṣ": "Sh", "ś": "sh", "ṅ": "ng", "ñ": "ny", "ź": "zh"})
_WORD = re.compile(r"[A-Za-z'](?:[A-Za-z'+~^%-]|\.(?=[A-Za-z]))*")
_WYLIE_MARKS = str.maketrans("/;|!:=@#<>()_*0123456789", "།༏༑༈༔༴༄༅༺༻༼༽\xa0༌༠༡༢༣༤༥༦༧༨༩")
_ACIP_MARKS = str.maketrans("0123456789,;`:", "༠༡༢༣༤༥༦༧༨༩།༑༈ཿ", "()/\\")
_ACIP_FLOURISHES = str.maketrans({"*": "༄༅", "#": "༄༅༅"})
_VOWEL = re.compile("(?<![aeiouAIU]')[aeiouAIU]")
_LONG_VOWEL = re.compile("(^a|[b-df-hj-np-tv-zDNT])'([aiu])")
_SPACE_AFTER_SYLLABLE = re.compile(r"(?<=[\u0f20-\u0f29\u0f40-\u0f7e\u0f80-\u0fbc])\s+")
_TERM = re.compile(r"(?:[A-Za-z' +._~-]|/(?![A-Za-z]))+")
_TERM_AS_TYPED = str.maketrans({"ā": "A", "ī": "I", "ū": "U"} | dict.fromkeys("’‘ʼ", "'"))


def query_in_script(text: str) -> str | None:
    """It may be printed as in a bibliography: `rDo-rje`, `Shes rab`, `ḥdul ba`, `padma`."""
    if is_acip(text):
        return to_tibetan(text, acip=True)
    typed = from_print(text.strip(), lambda word: _is_syllable(_as_typed(word)))
    return to_tibetan(typed) if is_wylie(typed, LEAST_IN_QUERY) else None


def term_in_script(term: str, least: float) -> str | None:
    """The words of headings and of English are seldom spelt as Tibetan is."""
    if not _TERM.fullmatch(term := term.translate(_TERM_AS_TYPED)):
        return None
    if sum(map(is_spelt_right, words := term.split())) < least * len(words):
        return None
    converted = to_tibetan(term)
    return None if re.search("[A-Za-z]", converted) else converted


def in_latin(text: str) -> str:
    return re.sub("[\u0f00-\u0fff]+", lambda run: str(_converter().toWylie(run[0], None, False)), text)


def is_wylie(text: str, least: float = LEAST_SPELT) -> bool:
    words = _words(text)
    spelt = [word for word in words if not word.isupper() and _is_syllable(word)]
    return len(spelt) >= least * len(words) > 0


def is_acip(text: str) -> bool:
    words = _words(text)
    return (
        sum(word.isupper() and _is_syllable(_from_acip(word)) for word in words)
        >= LEAST_SPELT * len(words)
        > 0
    )


def is_spelt_right(word: str) -> bool:
    return _spell(_as_typed(word))[1]


def to_tibetan(text: str, *, acip: bool = False) -> str:
    """Any space after a syllable is a tsheg. Before a shad only ང keeps it, and ཀ and ག a space."""
    if acip:
        text = _WORD.sub(lambda word: _spell(_from_acip(word[0]))[0], text)
        text = text.translate(_ACIP_MARKS).translate(_ACIP_FLOURISHES)
    else:
        text = _WORD.sub(lambda word: _spell(word[0])[0], _as_typed(text))
        text = re.sub("// *", "/ /", text).translate(_WYLIE_MARKS)
    text = re.sub("(?<![ངཀག])་(?=[།༑])", "", _SPACE_AFTER_SYLLABLE.sub("་", text).replace("ག་།", "ག །"))
    return re.sub(r"\s+", " ", re.sub("ང(?=།)", "ང་", text).replace("ཀ་།", "ཀ །"))


def _as_typed(text: str) -> str:
    """With diacritics and curly quotes as plain Wylie has them, and `g-y` as `g.y`."""
    return normalize("NFC", text).translate(_TYPED).translate(_DIGRAPHS).replace("g-y", "g.y")


def _is_syllable(word: str) -> bool:
    """pyewts finds no fault with `have` or `time`, which could be Sanskrit. So one vowel is asked for too."""
    return _spell(word)[1] and ("+" in word or len(_VOWEL.findall(word)) == 1)


def _words(text: str) -> list[str]:
    sample = re.sub(r"\[[^][]*\]|@\w+", " ", _as_typed(text[: 10 * SAMPLE_WORDS]))
    return _WORD.findall(sample)[:SAMPLE_WORDS]


@lru_cache(1 << 14)
def _spell(word: str) -> tuple[str, bool]:
    """Its letters, and whether it is spelt as Tibetan is. A long vowel may be written as in ACIP: `n'a`."""
    from pyewts.ACIP import add_plus

    if len(word) > 40:
        return word, False
    word = re.sub("^M", "m", word)  # an anusvāra begins no word, and pyewts would drop letters or fail
    faults: list[str] = []
    letters: str = _converter().toUnicode(word, faults)
    if faults and (lengthened := _LONG_VOWEL.sub(lambda it: it[1].strip("a") + it[2].upper(), word)) != word:
        letters = _converter().toUnicode(add_plus(lengthened))
    elif faults and "+" not in word:
        letters = _converter().toUnicode(add_plus(word))
    return letters, not faults


@lru_cache(1 << 14)
def _from_acip(word: str) -> str:
    from pyewts.ACIP import ACIPtoEWTS

    return str(ACIPtoEWTS(word)) if len(word) <= 40 else word


@cache
def _converter() -> Any:
    from pyewts import pyewts

    return pyewts()


def in_script(text: str) -> str:
    return text


def long_words(text: str) -> int | None:
    return None
