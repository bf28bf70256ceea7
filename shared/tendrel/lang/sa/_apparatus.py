"""What editors put into the line: references, page marks, tags, and remarks in English."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tendrel.runtime.arrays import Array, ranges, runs

LONGEST_SIGLUM = 5
"""In letters. A word that is longer and has a digit is text with the number of a note."""
WORDS_PER_ENGLISH = 8
"""A line is English if one in so many of its words is one of the commonest English ones."""

_REFERENCE = re.compile(
    r"[(\[{<](?:(?=[^()\[\]{}<>\d\n]{0,60}\d)[^()\[\]{}<>\n]{1,80}[)\]}>]|(?<=<)/?(?:[bijp]|br|em|sup)>)"
)
ENGLISH = "the of and by with from for this that which was how text input edition chapter based http https"
_LONGEST_ENGLISH = max(map(len, ENGLISH.split()))
_BRACKET = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_WORD = re.compile(r"[^\W\d_fqwxz]+(?:[aāiīuūeēoō][ṃṁḥm]?|[āī][tn]|(?<=..)a[tn])|oṃ|oṁ|om")
"""It ends as words do before a pause."""
_PLACE = re.compile(r"\d+[rv]a|(?:page|verse|line|note|plate|table)\d*", re.IGNORECASE)
_KEYS = np.array([int.from_bytes(word.encode(), "little") for word in ENGLISH.split()], np.uint64)


def find_apparatus(text: str, points: Array, is_letter: Array) -> Array:
    """A mask of the code points that are no text."""
    is_digit = (points - np.uint32(ord("0")) < 10) | (points - np.uint32(0x966) < 10)
    starts, ends = runs(is_letter | is_digit | (points == ord("_")))
    spans = [*(it.span() for it in _REFERENCE.finditer(text)), *_english(text, points, starts, ends)]
    firsts, lasts = np.array(spans, np.int64).reshape(-1, 2).T
    labels = _labels(text, points, is_digit, starts, ends)
    mask = np.zeros(len(points), bool)
    mask[ranges(np.append(firsts, starts[labels]), np.append(lasts, ends[labels]))] = True
    return mask


def _labels(text: str, points: Array, is_digit: Array, starts: Array, ends: Array) -> Array:
    """The words that are references, such as MMK_1, 30r3, and the Vkn of Vkn 1.1.

    What could be a word of the text is one only with a number of several parts, as in Du 1.1.
    """

    def syllables(words: Array) -> Array:
        spans = map(slice, starts[words].tolist(), ends[words].tolist())
        return np.fromiter(map(_syllables_as_word, map(text.__getitem__, spans)), np.int64, len(words))

    def has_parts(words: Array) -> Array:
        is_dotted = points.take(ends[words], mode="clip") == ord(".")
        return np.asarray(is_dotted & is_digit.take(ends[words] + 1, mode="clip"))

    numbered, digits = np.unique(
        np.searchsorted(starts, np.flatnonzero(is_digit), "right") - 1, return_counts=True
    )
    joined = np.searchsorted(starts, np.flatnonzero((points[:-1] == ord("_")) & is_digit[1:]), "right") - 1
    letters = ends[numbered] - starts[numbered] - digits
    is_short = letters <= np.where(_is_capital(points[starts[numbered]]), LONGEST_SIGLUM, 2)
    short = numbered[is_short & (letters > 0)]
    short = short[(syllables(short) == 0) | has_parts(short)]

    numbers = numbered[is_digit[starts[numbered]] & (numbered > 0)]
    names, gaps = numbers - 1, starts[numbers] - ends[numbers - 1]
    is_named = _is_capital(points[starts[names]]) & (ends[names] - starts[names] <= LONGEST_SIGLUM)
    is_named &= (gaps <= 2) & np.isin(points[starts[numbers] - 1], (ord(" "), ord(".")))
    names, gaps = names[is_named], gaps[is_named]
    follows_word = (starts[names] - ends[names - 1] == 1) & (points[starts[names] - 1] == ord(" "))
    lengths, stands_apart = syllables(names), (gaps == 1) & ~follows_word
    is_siglum = (lengths == 0) | (has_parts(names + 1) & ((lengths == 1) | stands_apart))
    return np.concatenate([joined, numbered[letters == 0], short, names[is_siglum]])


@lru_cache(1 << 12)
def _syllables_as_word(written: str) -> int:
    """The syllables of a short word, which may have the number of a note. 0 if it can only be a siglum."""
    if re.fullmatch(r"[\u0900-\u0963]+\d+", written):
        return 1
    word = unicodedata.normalize("NFC", written).strip("0123456789")
    syllables = len(re.findall("[aāiīuūṛeēoō]+", word.lower()))
    is_cased = word.islower() or word.istitle() or (word.isupper() and syllables > 1)
    is_word = is_cased and _WORD.fullmatch(word.lower()) and not _PLACE.fullmatch(written)
    return syllables if is_word else 0


def _is_capital(points: Array) -> Array:
    return np.asarray((points - np.uint32(ord("A")) < 26) | np.isin(points, list(map(ord, "ĀĪŪṚŚṢ"))))


def _english(text: str, points: Array, starts: Array, ends: Array) -> Iterator[tuple[int, int]]:
    """The lines that are English, and in other lines the brackets that have an English word."""
    short = np.flatnonzero(ends - starts <= _LONGEST_ENGLISH)
    starts, sizes, keys = starts[short], (ends - starts)[short], np.zeros(len(short), np.uint64)
    for place in range(_LONGEST_ENGLISH):
        letters = np.minimum(points.take(starts + place, mode="clip") | 0x20, 0xFF) * (place < sizes)
        keys |= letters.astype(np.uint64) << np.uint64(8 * place)
    if not len(found := starts[np.isin(keys, _KEYS)]):
        return
    breaks = np.concatenate([[-1], np.flatnonzero(points == ord("\n")), [len(points)]])
    for line in np.unique(np.searchsorted(breaks, found)).tolist():
        start, end = int(breaks[line - 1]) + 1, int(breaks[line])
        outside = _count(found, start, end)
        for bracket in _BRACKET.finditer(text, start, end):
            if inside := _count(found, *bracket.span()):
                outside -= inside
                yield bracket.span()
        if outside * WORDS_PER_ENGLISH >= len(text[start:end].split()):
            yield start, end


def _count(places: Array, start: int, end: int) -> int:
    return int(np.searchsorted(places, end) - np.searchsorted(places, start))
