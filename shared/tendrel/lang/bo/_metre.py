"""The lines of Tibetan verse: single clauses that end in a double shad."""

import re

import numpy as np

from tendrel.lang import VerseLines

_CLAUSE = re.compile(
    "(?<![ༀཀ-ྼ་༌])(?P<words>[ༀཀ-ྼ][ༀཀ-ྼ་༌༵༷]{6,200}+)"
    "(?:(?P<double>(?:(?<=ང) )?[།༑] *[།༑]|༎|༔|(?:(?<=[ཀགཤ])|(?<=[ཀགཤ][ིེོུ]))[ \n]+།|། *(?=\n))|[།༑] ?| )"
)
_OPEN_ENDINGS = "དང ན ལ ནི ཞིང ཅིང ཤིང པས བས ཏེ སྟེ ཀྱི གི གྱི ཡི ཀྱིས གིས གྱིས ཡིས པའི བའི ལས ནས ཀྱང ཡང གང པ བ པར བར དུ ཏུ དག རྣམས"
_CLOSING_ENDINGS = "ཡིན མིན མེད ཡོད འགྱུར བྱ བགྱི ཤོག ཅིག བཤད གསུངས འདོད བྱེད ཅི ཡིན མཆི འཚལ རིགས ངོ དོ ནོ མོ རོ ལོ སོ ཏོ གོ"
_FINALITY = dict.fromkeys(_OPEN_ENDINGS.split(), -1) | dict.fromkeys(_CLOSING_ENDINGS.split(), 1)


def verse_lines(text: str) -> VerseLines | None:
    """A clause that has lost one of its shads is a line too, if it is as long as the line beside it."""
    text = text.replace("༌", "་")
    clauses = [(*it.span(), it.end("words"), it.start("double") >= 0) for it in _CLAUSE.finditer(text)]
    starts, ends, word_ends, is_double = np.array(clauses, np.int64).reshape(-1, 4).T
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    joints = np.flatnonzero((points == ord("་")) | (points == ord("ཿ")) & (np.roll(points, -1) != ord("་")))
    lengths = np.searchsorted(joints, word_ends - 1) - np.searchsorted(joints, starts) + 1
    is_alike = (lengths == np.roll(lengths, 1)) & (starts - np.roll(ends, 1) <= 1)
    is_double = is_double.astype(bool)
    kept = is_double | is_alike & np.roll(is_double, 1) | np.roll(is_alike & is_double, -1)
    words = [
        text[start:end].rstrip("་") for start, end in np.column_stack([starts, word_ends])[kept].tolist()
    ]
    finality = [_FINALITY.get(it.rpartition("་")[2], it.endswith("འོ")) for it in words]
    is_homage = [it.endswith(("ཕྱག་འཚལ", "ཕྱག་འཚལ་ལོ")) for it in words]
    return VerseLines(starts[kept], ends[kept], lengths[kept], *np.array([finality, is_homage], np.int64))
