"""Finding a query's letters inside compounds and across sandhi, among the places that have its skeleton."""

import re
from functools import cache

import numpy as np

from tendrel.lang import Closeness
from tendrel.lang.sa._sounds import CONSONANTS, VOWELS, as_text, read_syllables
from tendrel.lang.sa._spelling import PLAIN, UNIT, VOWEL_RUN, respell
from tendrel.lang.sa.folding import fold, syllables_of
from tendrel.runtime.arrays import Array, distinct, ranges, span_hashes

_FINALS = ("", *"kgtdnṃrḥc")
"""What the word before may end in."""
_ONSETS = ("", "gh", "jh", "dh", "bh", *"kgcjtdnpmyrlvsh")
# What sandhi may make of a word's first sound, and of its last sounds.
_FIRST = {"a": "[aā']", "'": "[aā']", "i": "[iīe]", "ī": "[īe]", "u": "[uūo]", "ū": "[ūo]", "e": "[eE]"}
_FIRST |= {"o": "[oO]", "ṛ": "[ṛṝ]"}
_LAST = {"aḥ": "(?:a[ḥsśṣr]|o)", "as": "(?:a[ḥsśṣ]|o)", "ḥ": "[ḥsśṣr]", "s": "[ḥsśṣr]", "r": "[ḥsśṣr]"}
_LAST |= {"a": "[aāeoEO]", "ā": "[āeoEO]", "i": "[iīy]", "ī": "[īy]", "u": "[uūv]", "ū": "[ūv]"}
_LAST |= {"t": "[tdcjl]|ṃ(?=n)|n(?=m)", "d": "[tdcjl]|ṃ(?=n)|n(?=m)", "k": "[kgṅ]", "n": "[nṃ]"}
_LAST |= {"m": "[mṃ]", "ṃ": "[mṃ]", "ṛ": "[ṛṝ]|r(?=[aāiīuūeoEO])"}
_E_AND_O = list(map(ord, "eoēōेो"))


class SoughtSounds:
    """A query with no diacritic at all may stand for letters with any."""

    def __init__(self, query: str, closeness: Closeness) -> None:
        syllables = syllables_of(query)
        self._sounds, self._closeness = as_text(syllables.points), closeness
        self._written = re.sub("[\r\n]", "", query)
        self._is_plain = query.isascii() or closeness is Closeness.UNMARKED
        if self._is_plain:
            self._sounds = re.sub("(?<=[aiueoEO])h$", "ḥ", self._sounds).replace("sh", "s")
        self.length = len(syllables.nuclei)
        self.forms = self._forms(syllables.spelt()) if self.length else {}
        self._pattern = re.compile(self._as_compared(_pattern(self._sounds)))
        self._fits = cache(self._is_cognate if closeness is Closeness.COGNATE else self._is_spelt)

    def confirm(self, points: Array, starts: Array, ends: Array, firsts: Array) -> tuple[Array, Array]:
        lasts = firsts + self.length
        if self._closeness is Closeness.STRICT:
            kept = self._fitting(points, starts[firsts], ends[lasts - 1], strict=True)
            return firsts[kept], lasts[kept]
        # The letters of each place and of one token on each side, end to end.
        lows, highs = np.maximum(firsts - 1, 0), np.minimum(lasts + 1, len(starts))
        tokens = ranges(lows, highs)
        offsets = ranges(starts[tokens], ends[tokens])
        bounds = np.append(0, np.cumsum(ends[tokens] - starts[tokens]))
        own = np.cumsum(highs - lows) - (highs - firsts)  # the row in `tokens` of each place's first
        places = np.arange(len(offsets)) + np.cumsum(np.diff(offsets, prepend=0) != 1)
        heard = read_syllables(points[offsets], places)
        token_starts, final = places[bounds[:-1].clip(max=len(places) - 1)], len(heard.nuclei) - 1
        heads = np.searchsorted(heard.offsets[heard.nuclei], token_starts[own]).clip(max=final)
        tails = np.minimum(heads + self.length - 1, final)
        begins, stops = heard.with_consonants()
        kept = self._fitting(heard.points, begins[heads], stops[tails], strict=False)
        if self._sounds[-1] == "ā":  # at a word's end, no sandhi has made it e or o
            is_last = starts.take(lasts, mode="clip") != ends[lasts - 1]
            kept &= ~(is_last & np.isin(points[ends[lasts - 1] - 1], _E_AND_O))
        # A syllable that sandhi shares with a neighbouring word may have its offsets there.
        if self.length > 1 and self._sounds[0] in VOWELS:
            firsts = firsts + (heard.offsets[heard.ends[heads] - 1] >= token_starts[own + 1])
        if self.length > 1 and self._sounds[-1] in "iīuūṛ":
            is_in_next = heard.offsets[heard.nuclei[tails] - 1] < token_starts[own + self.length - 1]
            lasts = np.maximum(lasts - is_in_next, firsts + 1)
        return firsts[kept], lasts[kept]

    def _fitting(self, points: Array, starts: Array, ends: Array, *, strict: bool) -> Array:
        examples, labels = distinct(span_hashes(points, starts, ends))
        spans = (as_text(points[starts[row] : ends[row]]) for row in examples.tolist())
        fits = [self._written in re.sub("[\r\n]", "", it) if strict else self._fits(it) for it in spans]
        return np.asarray(np.array(fits, bool)[labels])

    def _forms(self, syllables: list[str]) -> dict[int, set[str]]:
        last = len(syllables) - 1
        is_cognate = self._closeness is Closeness.COGNATE
        ways = {at: {syllables[at]} for at in (range(len(syllables)) if is_cognate else (0, last))}
        for at in ways if is_cognate else ():
            for old, new in (("ṛ", "i"), ("ṛ", "u"), ("kṣ", "c"), ("sm", "s")):
                ways[at] |= {it.replace(old, new) for it in ways[at]}
        ways[last] = {other for it in ways[last] for other in _before_a_word(it)}
        ways[0] = {other for it in ways[0] for other in _after_a_word(it)}
        return {at: {fold(it)[0].form for it in spellings} for at, spellings in ways.items()}

    def _as_compared(self, sounds: str) -> str:
        return sounds.translate(PLAIN) if self._is_plain else sounds

    def _is_spelt(self, sounds: str) -> bool:
        if self._as_compared(self._sounds.replace("H", "ḥ")) in self._as_compared(sounds.replace("H", "ḥ")):
            return True
        readings = {sounds, re.sub("^[cñ]ch", "ś", sounds)}  # tac chūnyam
        return any(self._pattern.match(self._as_compared(_joined(it))) for it in readings)

    def _is_cognate(self, sounds: str) -> bool:
        """Pāli keeps the weight of a syllable: karma is kamma and not kāma, and mārga is magga."""
        for ours, theirs in zip(_weights(self._sounds), _weights(sounds), strict=False):
            (is_o, is_long, is_closed), (their_o, their_long, their_closed) = ours, theirs
            same_length = is_long == their_long or self._is_plain
            is_alike = (is_closed or same_length) if is_closed == their_closed else is_long and their_long
            if is_o != their_o or not is_alike:
                return False
        return True


def _weights(sounds: str) -> list[tuple[bool, bool, bool]]:
    """For each syllable but the last: whether its vowel is o, is long, and has a cluster after it."""
    parts = VOWEL_RUN.split(respell(sounds))
    return [
        (vowel[0] in "oO", vowel[0] not in "aiuṛ", len(UNIT.findall(after)) > 1 or after == "ch")
        for vowel, after in zip(parts[1:-2:2], parts[2:-1:2], strict=True)
    ]


def _after_a_word(syllable: str) -> set[str]:
    if syllable[0] in VOWELS:
        return {onset + vowel + syllable for onset in _ONSETS for vowel in ("", "a", "e")}
    return {final + syllable for final in _FINALS} | {re.sub("^[śs]", "c", syllable)}


def _before_a_word(syllable: str) -> set[str]:
    if glide := {"i": "y", "ī": "y", "u": "v", "ū": "v", "ṛ": "r"}.get(syllable[-1]):
        return {syllable, *(syllable.rstrip(VOWELS) + glide + vowel for vowel in "aiue")}
    if (open_syllable := re.sub("(?<=[aā])[ḥh]$", "", syllable))[-1] in VOWELS:
        return {syllable, *(open_syllable + vowel for vowel in "aiu")}
    return {syllable}


def _joined(sounds: str) -> str:
    """Respelt, and with the one sandhi of vowels that leaves a consonant: mahā ṛṣi is maharṣi."""
    return respell(re.sub("[aā]H?ṛ", "ar", sounds))


def _pattern(sounds: str) -> str:
    """For the joined sounds of a place, which begin with any consonants of the word before."""
    spelling = _joined(sounds)
    if len(spelling) < 2:
        return _beginning_with(None, spelling)
    pattern = _beginning_with(_FIRST.get(spelling[0]), spelling)
    return pattern + f"|{_beginning_with('a', _joined('a' + sounds))}" if spelling[0] == "ṛ" else pattern


def _beginning_with(first: str | None, spelling: str) -> str:
    """`first` is a pattern that takes the place of the first sound."""
    rest = spelling[bool(first) :].replace("'", "")
    end = next((it for it in _LAST if rest.endswith(it)), "")
    middle = re.sub("[eo]", r"\g<0>'?", rest.removesuffix(end))
    opening = f"[{CONSONANTS}]*" + (f"[eo]??{first}" if first == "[aā']" else first or "")
    return f"{opening}{middle}(?:{_LAST.get(end, '')})"
