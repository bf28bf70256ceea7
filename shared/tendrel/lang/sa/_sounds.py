"""From letters in any script to sounds, and from sounds to syllables, for a whole text at once.

A sound is one character of `ALPHABET`, which is IAST but for four. An aspirate is its stop and an h.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from tendrel.lang.sa.letters import IF_DECLARED
from tendrel.runtime.arrays import Array

VOWELS = "aāiīuūṛṝeoEO'H"
"""E and O are ai and au, the apostrophe is the avagraha, and H is a visarga that two vowels swallow."""
CONSONANTS = "kgṅcjñṭḍṇtdnpbmyrlḷvśṣshṃḥ"
ALPHABET = f"\0{VOWELS}{CONSONANTS}"
APOSTROPHES = "'’ʼ"

_MARKED = {
    "\u0304": "aā iī uū ṛṝ",
    "\u0302": "aā iī uū",  # some editors mark so the vowels that sandhi has joined
    "\u0323": "rṛ lḷ tṭ dḍ nṇ sṣ mṃ hḥ",
    "\u0325": "rṛ lḷ",
    "\u0307": "nṅ mṃ",
    "\u0310": "mṃ",
    "\u0301": "sś",
    "\u0303": "nñ",
    "\u0331": "lḷ hḥ",
}
_MARKS, _DEVANAGARI = range(0x300, 0x370), range(0x900, 0x980)
_NUKTA, _VIRAMA = 0x93C, 0x94D
_POINTS = np.array(list(map(ord, ALPHABET)), np.uint32)
_CODE = {sound: code for code, sound in enumerate(ALPHABET)}


def _table(groups: str, values: str | None = None) -> Array:
    """For each sound, the sound that its group has in `values`, or the group's number from 1, or else 0."""
    table = np.zeros(len(ALPHABET), np.uint8)
    for number, group in enumerate(groups.split()):
        table[[_CODE[it] for it in group]] = _CODE[values[number]] if values else number + 1
    return table


def _among(sounds: str) -> Array:
    return _table(sounds).astype(bool)


_QUALITY = _table("aā' iī uū ṛṝ eE oO H")
_GLIDE = _table("iī uū ṛṝ", "yvr")
_IS_VOWEL, _IS_A, _TAKES_AVAGRAHA = _among(VOWELS), _among("aā"), _among("eo")
IS_CODA = _among("ṃḥ")


class Syllables(NamedTuple):
    sounds: Array
    """uint8: places in `ALPHABET`."""
    offsets: Array
    """Of the letter that each sound comes from."""
    nuclei: Array
    """For each syllable, the row of its first vowel. Vowels that meet are one syllable, as in sandhi."""
    ends: Array
    """The row after its last vowel."""

    @property
    def points(self) -> Array:
        return np.asarray(_POINTS[self.sounds])

    def with_consonants(self) -> tuple[Array, Array]:
        """The rows of each syllable together with the consonants on both of its sides."""
        return np.append(0, self.ends)[:-1], np.append(self.nuclei, len(self.sounds))[1:]

    def spelt(self) -> list[str]:
        text = as_text(self.points)
        return list(map(text.__getitem__, map(slice, *(it.tolist() for it in self.with_consonants()))))


def as_text(points: Array) -> str:
    return points.tobytes().decode("utf-32-le")


def read_syllables(letters: Array, offsets: Array) -> Syllables:
    """Take code points and their offsets. What is no letter is passed over."""
    sounds, offsets = _join(*_sounds(letters, offsets))
    edges = np.flatnonzero(np.diff(_IS_VOWEL[sounds], prepend=False, append=False))
    return Syllables(sounds, offsets, edges[::2], edges[1::2])


def _sounds(letters: Array, offsets: Array) -> tuple[Array, Array]:
    latin, marked = _latin()
    sounds = latin.take(letters, mode="clip")
    marks = np.flatnonzero(letters - np.uint32(_MARKS.start) < len(_MARKS))
    for depth in (1, 2) if len(marks) else ():
        is_its = (marks >= depth) & (sounds.take(marks - depth, mode="clip") > 0)
        bases = marks[is_its] - depth
        sounds[bases] = marked[sounds[bases], letters[marks[is_its]] - _MARKS.start]
        marks = marks[~is_its]
    if len(rows := np.flatnonzero(letters - np.uint32(_DEVANAGARI.start) < len(_DEVANAGARI))):
        table, silences_a = _devanagari()
        several = np.zeros((len(letters), 3), np.uint8)
        several[:, 0], several[rows] = sounds, table[letters[rows] - _DEVANAGARI.start]
        following = np.append(letters, np.zeros(2, np.uint32))
        signs = following[rows + 1 + (following[rows + 1] == _NUKTA)]
        several[rows[np.isin(signs, silences_a)], 2] = 0
        sounds, offsets = several.ravel(), np.repeat(offsets, 3)
    return _sounding(sounds, offsets)


def _join(sounds: Array, offsets: Array) -> tuple[Array, Array]:
    """Apply the sandhi that changes the number of syllables, so that editions without it have the same."""
    padded, code = np.concatenate([np.zeros(1, np.uint8), sounds, np.zeros(2, np.uint8)]), _CODE
    before, sounds, after, second = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]

    rows = np.flatnonzero(sounds == code["'"])
    sounds[rows[~_TAKES_AVAGRAHA[before[rows]]]] = 0
    for vowel, diphthong in (("i", "E"), ("u", "O")):
        rows = np.flatnonzero((sounds == code["a"]) & (after == code[vowel]))
        rows = rows[offsets[rows + 1] - offsets[rows] <= 1]
        opens = _IS_VOWEL[second[rows]] & (vowel == "u")  # tau api is tāv api
        sounds[rows[opens]] = code["ā"]
        sounds[rows[~opens]], after[rows[~opens]] = code[diphthong], 0

    sounds, offsets = _sounding(sounds, offsets)
    padded = np.concatenate([np.zeros(1, np.uint8), sounds, np.zeros(1, np.uint8)])
    before, sounds, after = padded[:-2], padded[1:-1], padded[2:]
    rows = np.flatnonzero(sounds == code["ḥ"])
    rows = rows[_IS_VOWEL[after[rows]]]
    sounds[rows] = np.where(_IS_A[before[rows]], code["H"], code["r"])
    # Between consonants these are vowels, as in kḷpta, and in krsna without its dots.
    rows = np.flatnonzero((sounds == code["r"]) | (sounds == code["l"]) | (sounds == code["ḷ"]))
    sounds[rows[~(_IS_VOWEL[before[rows]] | IS_CODA[before[rows]] | _IS_VOWEL[after[rows]])]] = code["ṛ"]
    is_vowel = padded - np.uint8(1) < len(VOWELS)
    rows = np.flatnonzero(is_vowel[1:-1] & is_vowel[2:])
    rows = rows[(_GLIDE[sounds[rows]] > 0) & (_QUALITY[sounds[rows]] != _QUALITY[after[rows]])]
    sounds[rows] = _GLIDE[sounds[rows]]
    return sounds, offsets


def _sounding(sounds: Array, offsets: Array) -> tuple[Array, Array]:
    kept = sounds > 0
    return sounds[kept], offsets[kept]


@cache
def _latin() -> tuple[Array, Array]:
    """The sound of each code point, and uint8[sounds, marks]: what a combining mark makes of a sound."""
    marked = np.repeat(np.arange(len(ALPHABET), dtype=np.uint8)[:, None], len(_MARKS), axis=1)
    for mark, pairs in _MARKED.items():
        for pair in pairs.split():
            marked[_CODE[pair[0]], ord(mark) - _MARKS.start] = _CODE[pair[1]]
    table = np.zeros(max(map(ord, APOSTROPHES)) + 2, np.uint8)
    for point in (point for low, high in IF_DECLARED for point in range(low, high + 1)):
        base, *marks = list(unicodedata.normalize("NFD", chr(point).lower()))
        table[point] = _CODE.get({"f": "p", "w": "v"}.get(base, base), 0)
        for mark in marks if table[point] else ():
            table[point] = marked[table[point], ord(mark) - _MARKS.start]
    table[list(map(ord, APOSTROPHES))] = _CODE["'"]
    return table, marked


@cache
def _devanagari() -> tuple[Array, Array]:
    """uint8[code points, 3]: up to two sounds and an inherent a. Also the signs that replace that a."""
    from indic_transliteration import sanscript

    scheme = sanscript.SCHEMES[sanscript.IAST]
    table = np.zeros((len(_DEVANAGARI), 3), np.uint8)
    latin, _ = _latin()
    for group in ("vowels", "vowel_marks", "yogavaahas", "consonants", "symbols"):
        for sign, letters in scheme[group].items():
            if len(sign) == 1 and ord(sign) in _DEVANAGARI:
                sounds = latin[list(map(ord, letters.replace("~", "ṃ")))]
                row = table[ord(sign) - _DEVANAGARI.start]
                row[: len(sounds)], row[2] = sounds, _CODE["a"] * (group == "consonants")
    for point in _DEVANAGARI:  # a letter with a nukta, in its composed form
        table[point - _DEVANAGARI.start] = table[
            ord(unicodedata.normalize("NFD", chr(point))[0]) - _DEVANAGARI.start
        ]
    return table, np.array([_VIRAMA, *map(ord, scheme["vowel_marks"])])
