"""Old Tibetan spellings as classical ones.

The kinds are those of Faggionato and Garrett 2019, as BDRC's lucene-bo lists them.
"""

import re

from tendrel.lang.bo._stacks import HEADED, PREFIX, SUBJOINED_TO_BASE, Stack, is_native

_ASPIRATED = str.maketrans("ཀཅཏཔཙ", "ཁཆཐཕཚ")
_UNASPIRATED = str.maketrans("ཁཆཐཕཚྑྖྠྥྪ", "ཀཅཏཔཙྐྕྟྤྩ")
_AFTER_NASAL_PREFIX = re.compile("^(?:མ[ཀཅཏཙ]|འ[ཀཅཏཔཙ])(?=.)")
_AFTER_OTHER_LETTER = re.compile("^(?:(?:ད[ཁཕ]|ག[ཆཐཚ]|བ[ཁཆཐཚ])(?=.)|བ?[རལས][ྑྖྠྥྪ])")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        "^(ད?)མྱ(?=[ིེ])": r"\1མ",
        "^པྱ(?=ག|ི)": "ཕྱ",
        "^(ག)སྩ(?=ན|ུག)|^([གབ]?)སྩ(?=ང|ོགས|ུབ)|^(བ)སྩ(?=ག)": r"\1\2\3ས",
        "ེོ$": "ོའི",
        "(?<=.[ནརལ])(?<!^[གམ]ན)ད$": "",  # the da drag
        "(?<=.)འ(?=[དརལསའ])": "",  # a medial འ
        "(?<=.)འིས$": "ས",
        f"^(?!(?:{PREFIX}).འ$)(.+)འ$": r"\1",  # a final འ that does not show which letter is the root
    }.items()
]
_SURELY_TIBETAN = re.compile(f"(?:(?:{PREFIX}).|{HEADED}).+|.+[གངབམ]ས")
_NOT_OLD = ("མཏི",)  # mati


def modernize(form: str) -> str:
    """The classical spelling of a syllable, or the form itself if that would be no Tibetan syllable."""
    modern = _AFTER_NASAL_PREFIX.sub(lambda it: it[0].translate(_ASPIRATED), form)
    modern = _AFTER_OTHER_LETTER.sub(lambda it: it[0].translate(_UNASPIRATED), modern)
    for pattern, replacement in _RULES:
        modern = pattern.sub(replacement, modern)
    return modern if is_native(modern) and form not in _NOT_OLD else form


def part_merged(stacks: list[Stack]) -> tuple[str, int, str] | None:
    """If these stacks are two Tibetan syllables without a tsheg: the first, its number of stacks, the second.

    A particle may hang under the letter before it, as in དྲངསྟེ, or share that letter, as in དུསུ.
    """
    forms = [stack.form for stack in stacks]
    head, last = "".join(forms[:-1]), forms[-1]
    readings = []
    if re.fullmatch("སྟེ|སྣ|[ནརལ]ྟ[ེོ]", last):
        readings.append((head + last[0], len(forms) - 1, last[1:].translate(SUBJOINED_TO_BASE)))
    elif last == "འོ" and len(forms) > 2:
        readings.append((head, len(forms) - 1, head[-1] + "ོ"))
    elif (last == "གི" and head[-1:] not in "ིེོུ") or (re.fullmatch("སུ|[གངདནབམརལས]ོ", last) and len(head) > 1):
        readings.append((head + last[0], len(forms) - 1, last))
    for cut in range(len(forms) - 1, 1, -1):
        if _SURELY_TIBETAN.fullmatch(first := "".join(forms[:cut])) and first[-1] != "འ":
            readings.append((first, cut, "".join(forms[cut:])))
    modern = ((modernize(first), cut, modernize(second)) for first, cut, second in readings if cut)
    return next((it for it in modern if is_native(it[0]) and is_native(it[2])), None)
