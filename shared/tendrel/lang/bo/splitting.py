"""Where syllables begin and end."""

import re
import unicodedata

import numpy as np

from tendrel.lang.bo.folding import BLANKS, LINE_BREAKS, SILENT, normalize
from tendrel.runtime.arrays import Array, runs

_OM = 0x0F00  # a whole syllable in one code point
_VISARGA = 0x0F7F  # ends its syllable, and takes no tsheg after it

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


def _mend(text: str, points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Join the halves of syllables that a line break or a silent mark has parted."""
    interrupted = np.isin(points[ends[:-1]], [ord(mark) for mark in SILENT + LINE_BREAKS + BLANKS])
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
    if gap.strip(SILENT + LINE_BREAKS + BLANKS * ("\n" in gap)):
        return False
    if not gap.strip(SILENT) or unicodedata.category(following).startswith("M"):
        return True
    # A line may also end with a whole syllable and no tsheg, so only spelling can tell.
    return _NATIVE_SYLLABLE.fullmatch(normalize(whole)) is not None
