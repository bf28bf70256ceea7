"""The stacks of a written word, each in one order of its marks, and the shape of a native syllable."""

import re
import unicodedata
from typing import NamedTuple

# Marks that can stand inside a syllable and leave it the same: emphasis, the tsa-phru, invisible joiners.
SILENT = "\u0f35\u0f37\u0f39\u0fc6\u00ad\u200b\u200c\u200d\u2060\ufeff"
LINE_BREAKS = "\r\n"
BLANKS = " \t"  # which may pad a line
SUBJOINED = "\u0f90-\u0fbc"
SUBJOINED_TO_BASE = {point: point - 0x50 for point in range(0x0F90, 0x0FBA)}

PREFIX = (
    f"ག(?=[ཅཉཏདནཙཞཟཡཤས])|ད(?=[ཀགངཔབམ])|བ(?=[ཀགཅཏདཙཞཟཤས]|[རལ][{SUBJOINED}])"
    "|མ(?=[ཁགངཆཇཉཐདནཚཛ])|འ(?=[ཁགཆཇཐདཕབཚཛ])"
)
HEADED = "ར[ྐྒྔྗྙྟྡྣྦྨྩྫ]|ལ[ྐྒྔྕྗྟྡྤྦྷ]|ས[ྐྒྔྙྟྡྣྤྦྨྩ]"
"""A root letter under a head letter."""
NATIVE_STACK = f"(?:{HEADED}|[ཀ-ཨ])[ྱྲླ]?ྭ?"
_NATIVE_SYLLABLE = re.compile(f"(?:{PREFIX})?{NATIVE_STACK}[ིེོུ]?ཾ?(?:[གངབམ]ས?|[དནསརལའ]|(?:འ[ིེོུངམ])+[རས]?)?")

_ENCODINGS = str.maketrans(
    {"\u0f00": "ཨོཾ", "\u0f6a": "ར", "\u0f82": "\u0f7e", "\u0f83": "\u0f7e"}
    | dict.fromkeys(SILENT + LINE_BREAKS + BLANKS)
)
# The fixed forms of subjoined wa, ya and ra, the reversed i, and the halanta.
_SHAPES = str.maketrans("\u0fba\u0fbb\u0fbc\u0f80", "ྭྱྲི", "\u0f84\u0fb0-་༌")
# Retroflex letters and long vowels, which scribes and typists often leave out.
_SANSKRIT_MARKS = str.maketrans("ཊཋཌཎཥྚྛྜྞྵ", "ཏཐདནཤྟྠྡྣྴ", "\u0f71")
_STACK = re.compile("[^\u0f00\u0f40-\u0f6c]+|.[^\u0f00\u0f40-\u0f6c]*", re.DOTALL)
_SAME_STACKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        "ེེ+": "ཻ",
        "ོོ+": "ཽ",
        "([\u0f71-\u0f7fྱྲླྭ])\\1+": r"\1",  # a mark that is typed twice
        f"^ར([{SUBJOINED}])\\1": r"ར\1",  # doubling after r
        "^རྟྠ": "རྠ",
        "^ཀྐ": "ཀ",
        "^(ར?)([ཙྩ])ྪ": r"\1\2",
        "^[ཎན]ྱ": "ཉ",
        "[ྞྣ]ྱ": "ྙ",
        # Sanskrit's c and j are ཙ and ཛ, or in some books ཅ and ཇ.
        "^[ཅཚ](?=\u0f71)": "ཙ",
        "^ཇ(?=[\u0f71ྙྭྲ])": "ཛ",
        "^ཉྕ": "ཉྩ",
        "^ཉྗ": "ཉྫ",
    }.items()
]


class Stack(NamedTuple):
    offset: int
    form: str
    is_marked: bool
    """Whether it was written with a retroflex letter or a long vowel, which `form` has lost."""
    is_bare: bool
    """Whether it was written as one letter with no mark, and so may close a syllable."""


def normalize(written: str) -> str:
    return unicodedata.normalize("NFKD", written.translate(_ENCODINGS))


def is_native(form: str) -> bool:
    return _NATIVE_SYLLABLE.fullmatch(form) is not None


def read_stacks(written: str) -> list[Stack]:
    stacks = []
    for found in _STACK.finditer(written):
        stack = "".join(sorted(normalize(found[0]).translate(_SHAPES), key=_place_in_stack))
        is_bare = len(stack) == 1
        for pattern, replacement in _SAME_STACKS:
            stack = pattern.sub(replacement, stack)
        plain = stack.translate(_SANSKRIT_MARKS)
        stacks.append(Stack(found.start(), plain or stack or found[0], plain != stack, is_bare))
    return stacks


def _place_in_stack(sign: str) -> int:
    """The letters keep the order in which they were typed, and come before the vowels and other marks."""
    return ord(sign) if "\u0f71" <= sign <= "\u0f87" else 0
