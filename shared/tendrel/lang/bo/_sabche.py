"""Reading a sabche: "The second, the divisions, has two: A and B. The first is..."."""

import re
from itertools import pairwise
from typing import NamedTuple

from tendrel.lang import Step
from tendrel.lang.bo import _numerals
from tendrel.lang.bo.folding import folded_tokens

MOST_PARTS = 60
LONGEST_NOUN = 2
"""In syllables."""

_CLAUSE = re.compile(r"(?:[^།༎༑༔\s]|(?<=[་༌༽༼])\s|\s(?=[་༌༼༽]))+")
_SYLLABLE = re.compile("[ༀཀ-ྼ]+")
_BEFORE_ORDINAL = re.compile(
    "(?:(?:དེ|འདི|ད)(?:འི|ར|འང)?་|(?:ལ|ལའང|ཡང|ལས|ནི|ནས|དག|ལྟར|རྩ་བའི|ས་བཅད|སྤྱི་དོན|སྤྱི|དོན|སྐབས|ལེའུ|གནས|ཆེན|ཚན)་)*"
)
_FIRST = re.compile("(?:དང་པོ|ཐོག་མ)(?:ར|འི)?་")
_AFTER_COUNT = "(?:(?:སྟེ|ཏེ|ལས|ཀྱི|གྱི|གི|ཡི|ལ|དུ|སུ|ཡོད|ཡིན|སྟོན|བཤད|དབྱེ|འབྱུང|པ|བ|དེ|ནི|ནོ|དོ|སོ|མོ|གོ|འོ)་)*"
_COUNT_END = re.compile(f"(?<=་){_AFTER_COUNT}$")
_BEFORE_COUNT = re.compile(
    "(?:^|་)(?:ལ|ལའང|ནི|ལ་ཡང|དེའང|ཡང|ན)་(?:(?:སྤྱི་|ས་)?(?:དོན|སྐབས|ལེའུ|རྣམ་པ|བཅད|དབྱེ་ན|ཚན|ཆོས)་)*$"
)
_INTRODUCES = re.compile("(?:^|་)(?:ལ|ལའང|ལ་ཡང)་$")
_TOPIC = re.compile("་[པབ]་ལས་$")
"""As in "Under X, Y is...", which opens a level and gives no count."""
_HEADING_END = re.compile("ནི[་༌]?$|[་༌༽]ལ(?:[་༌]|འང|$)")
_FINAL = re.compile(r"(?:འོ|(.)་\1ོ|་[ཏསར]ོ)་$")
_JOINED_FIRST = re.compile("(?:^|་)(?:ལས|སྟེ|ཏེ|ཀྱི|གྱི|ལ)་(?=དང་པོ་)")
_UNTELLING = frozenset(
    "པ བ པོ པར བར ལ ལའང ཡང ཀྱང ནི དང དེ འདི དེའང ད ཀྱི གི གྱི ཡི ཀྱིས གིས གྱིས ལས ནས སུ དུ ཏུ སྟེ ཏེ ཞེས ཅེས སོགས "  # noqa: SIM905
    "གསུངས པས ལྟར འདིར ཉིད བཤད བསྟན ནོ དོ སོ མོ གོ ངོ རོ ལོ ཏོ".split()
)


class _Clause(NamedTuple):
    start: int
    written: str
    plain: str
    """Its syllables, each with a tsheg after it, and without an editor's brackets."""


def steps(heading: str) -> list[Step]:
    groups: list[list[_Clause]] = []
    for clause in _clauses(heading):
        if not groups or _begins_step(groups[-1], clause):
            groups.append([])
        groups[-1].append(clause)
    found = [_step(group) for group in groups] or [Step()]
    return [found[0]._replace(offset=0), *found[1:]]


def find_heading(text: str, number: int) -> int | None:
    for clause in _CLAUSE.finditer(text):
        if _HEADING_END.search(clause[0][-24:]):
            plain = _plain(clause[0].replace("༌", "་"))
            if _ordinal(plain)[0] == number and (plain.endswith(("་ནི་", "་ལ་")) or _announces(plain)):
                return clause.start()
    return None


def name(written: str) -> frozenset[str]:
    return frozenset(re.sub("འ[ིོ]$", "", it) for it in folded_tokens(written)) - _UNTELLING


def _clauses(heading: str) -> list[_Clause]:
    found = []
    for clause in _CLAUSE.finditer(heading):
        written = clause[0].replace("༌", "་")
        joints = (
            it.end() for it in _JOINED_FIRST.finditer(written) if _count(_plain(written[: it.end()]))[0]
        )
        cuts = [0, *joints, len(written)]
        for start, end in pairwise(cuts):
            if plain := _plain(written[start:end]):
                found.append(_Clause(clause.start() + start, clause[0][start:end], plain))
    return found


def _plain(written: str) -> str:
    return "".join(f"{it}་" for it in _SYLLABLE.findall(re.sub("[༵༷]", "", written)))


def _ordinal(plain: str) -> tuple[int | None, str]:
    """The ordinal that a clause begins with, or that follows a noun as in "question two"; and the rest."""
    lead = _BEFORE_ORDINAL.match(plain)
    syllables = plain[lead.end() if lead else 0 :].split("་")
    for noun in range(min(LONGEST_NOUN, len(syllables) - 2) + 1):
        if first := _FIRST.match("་".join(syllables[noun:])):
            number, rest = 1, first.string[first.end() :]
        else:
            value, length = _numerals.leading(syllables[noun:])
            is_ordinal = syllables[noun + length] in ("པ", "བ", "པར", "པའི", "པའང")
            number, rest = (is_ordinal and value) or 0, "་".join(syllables[noun + length + 1 :])
        if number and (not noun or rest in ("", "ནི་", "ལ་")):
            return number, "".join(f"{it}་" for it in syllables[:noun]) + rest
    return None, plain


def _count(plain: str) -> tuple[int | None, str]:
    """The number that a clause ends with, and what stands before it."""
    plain = re.sub("(?<=[ིུཔྔ])འོ་$", "་", plain)
    ending = _COUNT_END.search(plain)
    syllables = plain[: ending.start() if ending else 0].split("་")[:-1]
    number, length = _numerals.trailing(syllables)
    if not number or not 1 < number <= MOST_PARTS or (ending and ending[0].startswith(("པ་", "བ་"))):
        return None, plain
    return number, "".join(f"{it}་" for it in syllables[:-length])


def _announces(plain: str) -> int | None:
    number, before = _count(plain)
    is_counted_off = "་ལ་" in before and plain.endswith(("་ལས་", "་སྟེ་", "་ཏེ་"))
    return number if is_counted_off or _BEFORE_COUNT.search(before) else None


def _begins_step(group: list[_Clause], clause: _Clause) -> bool:
    number, rest = _ordinal(clause.plain)
    so_far = _step(group)
    is_heading = clause.plain.endswith("་ནི་") or bool(_announces(clause.plain) or _INTRODUCES.search(rest))
    has_ended = bool(_FINAL.search(group[-1].plain) or _count(group[-1].plain)[0])
    if number == 1:  # but a list may be "the first, the middle and the last"
        return is_heading or (has_ended and bool(so_far.part_names or (_FIRST.match(clause.plain) and rest)))
    if number:
        return is_heading and bool(so_far.number or so_far.parts)
    is_first_part = clause.plain.endswith("་ནི་") and bool(_TOPIC.search(group[-1].plain)) and not so_far.parts
    return is_first_part or (is_heading and has_ended and bool(so_far.parts))


def _step(group: list[_Clause]) -> Step:
    numbers, names = zip(*(_ordinal(it.plain) for it in group), strict=True)
    if (first := numbers[0]) and len(group) > 2 and numbers == tuple(range(first, first + len(group))):
        # "The first is A, the second B and the third C" lists the parts, and is none of them.
        return Step(group[0].start, parts=numbers[-1], part_names=names if first == 1 else ())
    opener = next((at for at in range(len(group)) if _opens_list(group, at)), None)
    head = [_ordinal(it.plain) for it in group[: None if opener is None else opener + 1]]
    number, subject = next((it for it in head if it[0]), (None, "".join(plain for _, plain in head)))
    if opener is None:  # a bare list may end with its count: "A, B and C, of these three"
        parts, listed = _count(group[-1].plain)[0], group
        if len(group) < 2 or parts not in (len(group), len(group) - 1):
            return Step(group[0].start, number, name(subject))
        subject = subject if parts < len(group) else ""
    else:
        parts, listed, subject = (
            _count(group[opener].plain)[0],
            _list(group[opener + 1 :]),
            _count(subject)[1],
        )
        if not parts and listed:
            counted = _count(listed[-1].plain)[0]
            is_list = len(listed) > 1 and _FINAL.search(listed[-1].plain)
            parts = counted if counted and (counted <= len(listed) + 2 or not is_list) else None
            parts = parts or (len(listed) if is_list else None)
    return Step(group[0].start, number, name(subject), parts, _part_names(listed, parts or 0))


def _opens_list(group: list[_Clause], at: int) -> bool:
    plain = group[at].plain
    return bool(_announces(plain) or _INTRODUCES.search(plain)) or _count(plain)[0] == len(
        _list(group[at + 1 :])
    )


def _list(clauses: list[_Clause]) -> list[_Clause]:
    """The clauses up to the end of their sentence."""
    return clauses[: next((at + 1 for at, it in enumerate(clauses) if _FINAL.search(it.plain)), None)]


def _part_names(listed: list[_Clause], parts: int) -> tuple[str, ...]:
    names = [it.written for it in listed[-parts:]]
    if len(names) < parts:
        names = [half for it in names for half in re.split("[་༌]དང[་༌](?=.)", it)]
    return tuple(re.sub("[་༌]དང[་༌]?$|འོ$", "", it) for it in names) if len(names) == parts else ()
