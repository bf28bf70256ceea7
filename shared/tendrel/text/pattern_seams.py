"""The places where a pattern's signs meet its wordings, for a language to judge."""

import re
from collections.abc import Iterator

from tendrel.lang import Seam, Sign
from tendrel.text.patterns import is_punctuation, pieces_of

_GAP = ""


def seams_in(text: str) -> Iterator[Seam]:
    """Each pair of stretches that a hit could have in a row, and each stretch beside another sign."""
    lasts: set[str] = set()  # the stretches that may stand just before the current piece
    skipped: set[str] = set()  # those that may if the last part is left out
    groups: list[tuple[set[str], set[str]]] = [
        (set(), set())
    ]  # the `lasts` before each, and after its options
    stretch, is_list = "", False
    for piece in pieces_of(text):
        sign = piece[0]
        if piece["letters"] and is_punctuation(sign):
            lasts, skipped = ({f"{it.rstrip()} " for it in side if it} for side in (lasts, skipped))
            continue
        if piece["letters"] or sign == ".":
            options = [_GAP] if sign == "." else sign.split() if is_list else [sign]
            if is_list:
                yield Seam(sign, Sign.LIST)
            for before in sorted(lasts):
                yield from (Seam(before, Sign.BRACKET if before and it else Sign.GAP, it) for it in options)
            *earlier, _ = sign.split()
            skipped = set() if sign == "." else {f"{earlier[-1]} "} if earlier and not is_list else lasts
            lasts = set(options)
        elif piece["repeat"]:
            if stretch:
                yield Seam(stretch, Sign.REPEAT)
            if re.match(r"\?|\{\s*+0*+\s*+[,，}]", sign):
                lasts = lasts | skipped
        elif sign == "(":
            groups.append((lasts, set()))
        elif sign == "|":
            groups[-1][1].update(lasts)
            lasts = groups[-1][0]
        elif sign == ")" and len(groups) > 1:
            skipped, others = groups.pop()
            lasts = lasts | others
        elif piece["near"]:
            lasts = set()
        stretch, is_list = piece["letters"] or "", sign in ("[", "[^")
