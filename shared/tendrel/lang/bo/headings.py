"""The numbers in a Tibetan heading: "the second has three parts", for example."""

import re

from tendrel.lang.bo.folding import folded_tokens

_UNITS = ["གཅིག", "གཉིས", "གསུམ", "བཞི", "ལྔ", "དྲུག", "བདུན", "བརྒྱད", "དགུ"]
_TENS = {"": 0, "བཅུ་": 10, "བཅོ་": 10, "ཉེར་": 20, "ཉི་ཤུ་རྩ་": 20, "སོ་": 30, "སུམ་ཅུ་རྩ་": 30}
_NUMBERS = {"བཅུ": 10, "ཉི་ཤུ": 20, "སུམ་ཅུ": 30} | {
    f"{ten}{unit}": tens + ones for ten, tens in _TENS.items() for ones, unit in enumerate(_UNITS, 1)
}
_NUMBER = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_ORDINAL = re.compile(f"(?:(?:དེ་ལ|དེ་ཡང|དེ་ལས|ས་བཅད|སྤྱི་དོན|དོན|རྩ་བའི|ད་ནི)་)*(?:(དང་པོ|ཐོག་མ)|({_NUMBER})་པ)")
_PARTS = re.compile(f"་(?:ལ|ལའང|ལ་ཡང|ནི|དང)་({_NUMBER})་(?:(?:སྟེ|ཏེ|ལས|ཡོད|དང་པོ)་|$)")


def numbers(title: str) -> tuple[int | None, int | None]:
    plain = "".join(f"{syllable}་" for syllable in folded_tokens(title))
    ordinal, parts = _ORDINAL.match(plain), _PARTS.search(plain)
    return _NUMBERS.get(ordinal[2], 1) if ordinal else None, _NUMBERS[parts[1]] if parts else None


def citations(text: str) -> list[tuple[int, str]]:
    return []
