"""Where written words begin and end. Most are one syllable, and `folding` parts the others."""

import re
import unicodedata

import numpy as np

from tendrel.lang.bo._stacks import BLANKS, LINE_BREAKS, SILENT
from tendrel.lang.bo.folding import TIBETAN, fold
from tendrel.lang.bo.particles import inflections
from tendrel.runtime.arrays import Array, runs

LINES_FOR_A_HABIT = 4
"""A text's lines end between syllables if so many do for each one that may end inside a syllable."""

_OM = 0x0F00  # a whole syllable in one code point
_VISARGA = 0x0F7F  # ends its syllable, and takes no tsheg after it
_ACHUNG, _I, _RA, _SA = map(ord, "འིརས")
# Word segmenters put a space, and some a hyphen, before a particle that is written into its syllable.
_PARTED_PARTICLE = re.compile(r"(?: +-?|-)(?:(?:འ[ིོངམ])+ས?|[རས](?![་༌][^\s།]))|[་༌] *-?འིས?")


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    starts, ends = runs(is_letter)
    # Whatever follows these two opens a syllable, as does the first of them.
    closes = (points[:-1] == _OM) | (points[:-1] == _VISARGA) | (points[1:] == _OM)
    cuts = np.flatnonzero(closes & is_letter[:-1] & is_letter[1:]) + 1
    starts, ends = np.sort(np.append(starts, cuts)), np.sort(np.append(ends, cuts))
    seams = np.union1d(
        _broken_syllables(text, points, starts, ends), _parted_particles(text, points, starts, ends)
    )
    return np.delete(starts, seams + 1), np.delete(ends, seams)


def _broken_syllables(text: str, points: Array, starts: Array, ends: Array) -> Array:
    """The first halves of the syllables that a line break or a silent mark has parted."""
    last = points[ends[:-1] - 1]
    interrupted = np.isin(points[ends[:-1]], [ord(mark) for mark in SILENT + LINE_BREAKS + BLANKS])
    interrupted &= (last != _OM) & (last != _VISARGA)
    sure, possible, whole_lines = [], [], 0
    for left in np.flatnonzero(interrupted).tolist():
        gap, following = text[ends[left] : starts[left + 1]], text[starts[left + 1]]
        if gap.strip(SILENT + LINE_BREAKS + BLANKS * ("\n" in gap)):
            continue
        if not gap.strip(SILENT) or unicodedata.category(following).startswith("M"):
            sure.append(left)
        elif _is_one_syllable(text[starts[left] : ends[left + 1]]):
            possible.append(left)
        else:
            whole_lines += 1
    # A line may also end with a whole syllable and no tsheg. The tokeniser weighs the seams that are left.
    has_habit = whole_lines >= LINES_FOR_A_HABIT * len(possible)
    return np.array(sure if has_habit else sure + possible, np.int64)


def _is_one_syllable(whole: str) -> bool:
    [first, *others] = fold(whole)
    return not others and first.sense == TIBETAN


def _parted_particles(text: str, points: Array, starts: Array, ends: Array) -> Array:
    """The syllables whose attached particle stands apart, as in རྒྱལ་པོ འི."""
    firsts, sizes = points[starts[1:]], ends[1:] - starts[1:]
    is_genitive = np.isin(points.take(starts[1:] + 1, mode="clip"), (_I, 0x0F80))
    is_spaced = np.isin(points[ends[:-1]], (ord(" "), ord("-")))
    is_particle = (firsts == _ACHUNG) & (sizes <= 4) & (is_spaced | is_genitive)
    is_particle |= np.isin(firsts, (_RA, _SA)) & (sizes == 1) & is_spaced
    hosts = []
    for left in np.flatnonzero(is_particle).tolist():
        after = text[ends[left] : ends[left + 1] + 2].replace("\u0f80", "ི")
        parted = _PARTED_PARTICLE.match(after)
        is_whole = parted and parted.end() == ends[left + 1] - ends[left]
        if is_whole and _is_open(text[starts[left] : ends[left]], after):
            hosts.append(left)
    return np.array(hosts, np.int64)


def _is_open(host: str, after: str) -> bool:
    """Before འི, a segmenter leaves དགའ as དག."""
    form = fold(host)[-1].form
    return bool(inflections(form)) or ("འི" in after and fold(form + "འི")[0].form == form + "འི")
