"""Tibetan syllables: where they begin and end, and which spellings are the same one."""

import re
import unicodedata

import numpy as np

from tendrel.runtime.arrays import Array, runs

PARTICLES = [
    *("གི", "ཀྱི", "གྱི", "ཡི", "གིས", "ཀྱིས", "གྱིས", "ཡིས"),  # genitive and agentive
    *("ལ", "ན", "ཏུ", "དུ", "སུ", "རུ", "ནས", "ལས"),  # locative and ablative
    *("ནི", "དང", "ཀྱང", "ཡང", "ཏེ", "སྟེ", "ཅིང", "ཞིང", "ཅེས", "ཞེས"),  # connectives
    *("པ", "བ", "པའི", "བའི", "པར", "བར", "པས", "བས", "པོ", "བོ"),  # nominalisers
    *("དེ", "འདི", "དག", "རྣམས", "སོ", "ནོ", "རོ", "ངོ", "ཏོ", "དོ"),  # pronouns, plurals, final particles
]

_OM = 0x0F00  # a whole syllable in one code point
_VISARGA = 0x0F7F  # ends its syllable, and takes no tsheg after it

# Marks that can stand inside a syllable and leave it the same: emphasis, the tsa-phru, invisible joiners.
_SILENT = "\u0f35\u0f37\u0f39\u00ad\u200b\u200c\u200d\u2060\ufeff"
_LINE_BREAKS = "\r\n"
_BLANKS = " \t"  # which may pad a line
_RESPELLINGS = str.maketrans(
    {"\u0f00": "ཨོཾ", "\u0f6a": "ར", "\u0f82": "\u0f7e", "\u0f83": "\u0f7e"}
    | dict.fromkeys(_SILENT + _LINE_BREAKS + _BLANKS)
)

# A prefix before the stacks that can take it, a vowel, then suffixes or an attached particle.
_NATIVE_SYLLABLE = re.compile(
    "(?:ག(?=[ཅཉཏདནཙཞཟཡཤས])|ད(?=[ཀགངཔབམ])|བ(?=[ཀགཅཏདཙཞཟཤས]|[རལ][\u0f90-\u0fbc])"
    "|མ(?=[ཁགངཆཇཉཐདནཚཛ])|འ(?=[ཁགཆཇཐདཕབཚཛ]))?"
    "[ཀ-ཬ][\u0f90-\u0fbc]*[\u0f71-\u0f83]*"
    "(?:[གངབམ]ས?|[དནསརལའ]|(?:འ[ིོུངམ])+[རས]?)?"
)


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    starts, ends = runs(is_letter)
    # Whatever follows these two opens a syllable, as does the first of them.
    closes = (points[:-1] == _OM) | (points[:-1] == _VISARGA) | (points[1:] == _OM)
    cuts = np.flatnonzero(closes & is_letter[:-1] & is_letter[1:]) + 1
    starts, ends = np.sort(np.append(starts, cuts)), np.sort(np.append(ends, cuts))
    return _mend(text, points, starts, ends)


def fold(written: str) -> str:
    return unicodedata.normalize("NFKD", written.translate(_RESPELLINGS))


def listed(text: str) -> list[str]:
    """The folded syllables of a short text, such as a title."""
    return re.findall("[\u0f40-\u0fbc]+", fold(re.sub(r"\s", "་", text)))


def _mend(text: str, points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Join the halves of syllables that a line break or a silent mark has parted."""
    interrupted = np.isin(points[ends[:-1]], [ord(mark) for mark in _SILENT + _LINE_BREAKS + _BLANKS])
    interrupted &= (points[ends[:-1] - 1] != _OM) & (points[ends[:-1] - 1] != _VISARGA)
    joined = [
        left
        for left in np.flatnonzero(interrupted).tolist()
        if _is_one_syllable(text[starts[left] : ends[left + 1]], text[ends[left] : starts[left + 1] + 1])
    ]
    seams = np.array(joined, np.int64)
    return np.delete(starts, seams + 1), np.delete(ends, seams)


def _is_one_syllable(whole: str, seam: str) -> bool:
    """`seam` is what lies between the two halves of `whole`, and the first letter of the second."""
    gap, following = seam[:-1], seam[-1]
    if gap.strip(_SILENT + _LINE_BREAKS + _BLANKS * ("\n" in gap)):
        return False
    if not gap.strip(_SILENT) or unicodedata.category(following).startswith("M"):
        return True
    # A line may also end with a whole syllable and no tsheg, so only spelling can tell.
    return _NATIVE_SYLLABLE.fullmatch(fold(whole)) is not None
