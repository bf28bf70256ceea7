"""One spelling for what editions write differently, and the skeleton that Sanskrit and Pāli share."""

import re
from functools import lru_cache, reduce

from tendrel.lang.sa._sounds import VOWELS

VOWEL_RUN = re.compile(f"([{VOWELS}]+)")
UNIT = re.compile("[kgcjṭḍtdpb]h|.")
"""A consonant, of which an aspirate is one."""
PLAIN = str.maketrans("āīūṛṝṅñṇṭḍḷśṣṃḥH", "aiurrnnntdlssmhh")

_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (f"ṃ(?=[{VOWELS}])", "m"),
        (f"m(?=[^{VOWELS}])|[ṅñṇn](?=[kgcjṭḍtdpb])|([ñṇn])(?=\\1)|ṅ(?=[śṣsh])", "ṃ"),
        ("(?<![kgcjṭḍtdpbs])h(?=[kcṭtpśṣs])", "ḥ"),
        ("ḥ(?=t)", "s"),
        ("ḥ(?=c)", "ś"),
        ("ḥ([śṣs])", r"\1\1"),
        ("[td]([cj])", r"\1\1"),
        ("t(?=[gdb])", "d"),
        ("cch", "ch"),
        (f"(?<=r)(?:ṃ(?=[mṇn])|([^{VOWELS}])(?=\\1))", ""),  # dharmma, sarvva
        (f"([^{VOWELS}])(?=\\1h?[yrv])", ""),  # sattva, pattra
    )
]
_AFTER_A = dict(zip("aā'iīuūṛṝeEoO", "āāāeeooaaEEOO", strict=True))
_LONG = dict(zip("iīuūṛṝ", "īīūūṝṝ", strict=True))
_SKELETON_VOWELS = dict(zip("aāoOṛṝeEiīuū", "aaaaaaeeiiuu", strict=True))
# The first that fits a cluster gives its one consonant, much as it does in Pāli.
_CLUSTERS = [
    (re.compile(pattern), consonant)
    for pattern, consonant in (
        ("ks[mnyv]*$", "k"),
        ("jny?$", "n"),
        ("th?y$|ps$", "c"),
        ("dhy$", "jh"),
        ("dy$", "j"),
        ("smy?$", "h"),  # asmi, amhi
        ("sny?$", "n"),
        ("sh?[yrlv]*$", "s"),
    )
]
_STOP = re.compile("[gjdb]h|[kgcjtdpb]")


def respell(sounds: str) -> str:
    """With vowels joined, a nasal before a consonant as ṃ, and no doubling beside a semivowel."""
    parts = VOWEL_RUN.split(sounds)
    parts[1::2] = map(_joined, parts[1::2])
    last = len(parts) - 1
    parts[::2] = (_respelt(parts[at], at < last) for at in range(0, len(parts), 2))
    return "".join(parts)


@lru_cache(1 << 14)
def _respelt(cluster: str, has_vowel: bool) -> str:
    cluster += "a" * has_vowel
    for pattern, replacement in _RULES:
        cluster = pattern.sub(replacement, cluster)
    return cluster.removesuffix("a")


@lru_cache(1 << 10)
def _joined(vowels: str) -> str:
    def join(first: str, second: str) -> str:
        if first[0] in "eo" and second in "a'":
            return first[0] + "'"
        return _LONG.get(first[0]) or _AFTER_A[second]

    return reduce(join, vowels.replace("aHa", "o'").replace("H", "") or "a")


def skeleton(cluster: str, vowel: str) -> str:
    """Of a syllable that `respell` has written. No diacritic changes it."""
    return _consonant(cluster) + _SKELETON_VOWELS.get(vowel[0], "a")


@lru_cache(1 << 14)
def _consonant(cluster: str) -> str:
    plain = re.sub("[ṃḥ]", "", cluster).translate(PLAIN)
    if known := next((it for pattern, it in _CLUSTERS if pattern.search(plain)), None):
        return known
    if stops := _STOP.findall(plain):
        return "v" if stops[-1] == "b" else str(stops[-1])
    return next((it for it in "smnlvyhr" if it in plain), "")
