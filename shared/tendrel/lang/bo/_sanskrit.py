"""Cutting a Sanskrit word into the syllables that it has when it is written apart: པདྨ is པད and མ."""

import re

from tendrel.lang.bo._stacks import SUBJOINED, SUBJOINED_TO_BASE, Stack

MEDIAL_CLUSTER = re.compile(f"(?!ཀྴ|ཛྙ|ས|[^ར][ྱྲླྭྷ])[ཀ-ཨ][{SUBJOINED}]")
"""Consonants with which no Sanskrit word begins. The first of them closes the syllable before."""
_CLOSING_LETTER = re.compile("[ཀགངཉཏདནཔབམཛརལཤསཧའ]")
_ATTACHED = re.compile("[ངརསའ]|འ[ིེོུ]")
_OPEN = re.compile(f"[ཀ-ཨ][{SUBJOINED}]*[\u0f72-\u0f7d]?")
# Words whose closing letter is often written beside the next one, where it could be a syllable of its own.
_UNSTACKED = re.compile("(པད)(?=མ)|(རཏ)(?=ན)|(པན)(?=དི)|(ཀར|དྷར)(?=མ)|(སར)(?=བ)|(རབ)(?=ལ$)|(ཐོག)(?=སླ)")


def cut_sanskrit(stacks: list[Stack]) -> list[tuple[int, str]]:
    """The offset and the form of each syllable. No syllable begins inside a stack."""
    word = "".join(stack.form for stack in stacks)
    syllables = [(stacks[0].offset, stacks[0].form)]
    for number, stack in enumerate(stacks[1:], 1):
        offset, form = stack.offset, stack.form
        start, before = syllables[-1]
        is_open = _OPEN.fullmatch(before)
        if is_open and MEDIAL_CLUSTER.match(form):
            syllables[-1] = start, before + form[0]
            syllables.append((offset, form[1].translate(SUBJOINED_TO_BASE) + form[2:]))
        elif (is_open and _closes(stack, number, len(stacks), word)) or (before[-1] == "འ" and form in "ངམ"):
            syllables[-1] = start, before + form
        else:
            syllables.append((offset, form))
    return syllables


def _closes(stack: Stack, number: int, stacks: int, word: str) -> bool:
    """Whether a stack belongs to the syllable before it, as a final letter or as a Tibetan particle."""
    form = stack.form
    if len(form) == 1 and not stack.is_bare:
        return False
    if number == 1 and _CLOSING_LETTER.fullmatch(form) and (stacks == 2 or _UNSTACKED.match(word)):
        return True
    return form in ("ང", "འ") or (number == stacks - 1 and _ATTACHED.fullmatch(form) is not None)
