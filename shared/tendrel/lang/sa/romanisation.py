"""Showing a text in the other script. Both are read as they are, so no query needs converting."""

import re
import unicodedata
from functools import lru_cache

from tendrel.lang.sa._apparatus import ENGLISH
from tendrel.lang.sa._spelling import PLAIN

SAMPLE = 2000

_AS_IAST = str.maketrans("ṁēōâêîôû’", "ṃeoāeīoū'")
_ONSET = "(?:s?(?:[kgcjtdpb]h?|[mnlvh])?(?:[nml]|(?<=[kp])s)?h?r?[yv]?|[yr])"
_WORD = re.compile(f"'?(?:{_ONSET}[aiueo]|[^aiueo]?r[^aiueo])[^fqwxz]*|[hnst][yv]")
_ENDING = re.compile("(?:[aiueor](?:[^aiueo]|ms|nn)?|[yv])$")


def query_in_script(text: str) -> str | None:
    return None


def term_in_script(term: str, least: float) -> str | None:
    return None


def in_latin(text: str) -> str:
    return re.sub("[\u0900-\u097f]+", lambda run: _converted(run[0], "devanagari", "iast"), text)


def in_script(text: str) -> str:
    """References and words that cannot be Sanskrit or Pāli stay as they are."""

    def converted(found: re.Match[str]) -> str:
        word = unicodedata.normalize("NFC", found[0].lower()).translate(_AS_IAST)
        if re.search(r"[\d_fqwxz]|[\u0900-\u1dff\u2020-\U0010ffff]", word) or word in ENGLISH.split():
            return found[0]
        # Before a vowel or an h, ḷ is Pāli's consonant.
        return _converted(re.sub("ḷ(?=[aāiīuūeoh])", "ḻ", word), "iast", "devanagari")

    return re.sub(r"(?:(?<=[eo])['’]|(?<=[eo] )['’]|^['’])?\w[\w\u0300-\u036f]*", converted, text)


@lru_cache(1 << 14)
def _converted(word: str, source: str, target: str) -> str:
    from indic_transliteration import sanscript

    return str(sanscript.transliterate(word, source, target))


def long_words(text: str) -> int | None:
    plain = unicodedata.normalize("NFC", text[:SAMPLE]).lower().replace("ṁ", "m").translate(PLAIN)
    plain = re.sub(r"(?<!\S)[^\s\d]*+\d\S*+", " ", plain)
    words = re.findall(r"(?:[^\W\d_]|\+|(?<!\w)')+", plain)[: SAMPLE // 20]
    if not words or not all("+" not in it and _WORD.fullmatch(it) and _ENDING.search(it) for it in words):
        return None
    return sum(len(re.findall("[aiueo]+|(?<=[^aiueo])r(?=[^aiueo])", it)) > 1 for it in words)
