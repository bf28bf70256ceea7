"""Tibetan numbers in words, up to 199."""

_UNITS = ["གཅིག", "གཉིས", "གསུམ", "བཞི", "ལྔ", "དྲུག", "བདུན", "བརྒྱད", "དགུ"]
_DECADES = [
    (["ཉི་ཤུ"], "ཉེར"),
    (["སུམ་ཅུ", "སུམ་བཅུ", "གསུམ་ཅུ"], "སོ"),
    (["བཞི་བཅུ"], "ཞེ"),
    (["ལྔ་བཅུ"], "ང"),
    (["དྲུག་ཅུ", "དྲུག་བཅུ"], "རེ"),
    (["བདུན་ཅུ", "བདུན་བཅུ"], "དོན"),
    (["བརྒྱད་ཅུ", "བརྒྱད་བཅུ"], "གྱ"),
    (["དགུ་བཅུ"], "གོ"),
]
"""The spellings of each ten from twenty on, and the syllable that joins it to a unit or stands for it."""


def _values() -> dict[str, int]:
    values, tens = {"བཅུ": 10, "བཅུ་ཐམ": 10}, dict.fromkeys(["བཅུ་", "བཅོ་", "བཅྭ་", "བཅྭོ་"], 10) | {"": 0}
    for decade, (spellings, joint) in enumerate(_DECADES, 2):
        for spelling in spellings:
            values |= dict.fromkeys([spelling, f"{spelling}་ཐམ"], 10 * decade)
            tens |= {f"{spelling}་{between}": 10 * decade for between in ("", "རྩ་", f"{joint}་")}
        if joint not in ("དོན", "རེ"):  # དོན་གཉིས is "two topics", and རེ is "each"
            tens[f"{joint}་"] = 10 * decade
    values |= {ten + unit: value + ones for ten, value in tens.items() for ones, unit in enumerate(_UNITS, 1)}
    hundreds = {f"བརྒྱ་{joint}{it}": 100 + value for it, value in values.items() for joint in ("", "དང་", "རྩ་")}
    return values | hundreds | {"བརྒྱ": 100, "བརྒྱ་ཐམ": 100}


VALUES = _values()
LONGEST = max(it.count("་") for it in VALUES) + 1
"""In syllables."""


def leading(syllables: list[str]) -> tuple[int | None, int]:
    """The number that the syllables begin with, and how many of them it takes."""
    for length in range(min(LONGEST, len(syllables)), 0, -1):
        if value := VALUES.get("་".join(syllables[:length])):
            return value, length
    return None, 0


def trailing(syllables: list[str]) -> tuple[int | None, int]:
    """The same for the number that they end with."""
    for length in range(min(LONGEST, len(syllables)), 0, -1):
        if value := VALUES.get("་".join(syllables[-length:])):
            return value, length
    return None, 0
