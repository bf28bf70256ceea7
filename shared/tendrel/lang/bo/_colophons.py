"""The canon's chapters, each named at its end: "The examination of conditions, the first chapter".

A bam po, which is a measure of length, is named at its beginning.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from tendrel.lang import Division
from tendrel.lang.bo import _numerals

SHORTEST_CHAPTER = 150
"""In code points. Colophons that are nearer are a table of contents, or close a chapter and its book."""
LONGEST_TITLE = 250
LEAST_SIMILARITY = 80
"""A misread colophon ends this like the one that the numbering expects, in percent."""

_LETTER = "ༀཀ-ྼ"
_SYLLABLE = re.compile(f"[{_LETTER}]+")
_LAST_DIGIT = "གཅིག|གཉིས|གསུམ|བཞི|ལྔ|དྲུག|བདུན|བརྒྱད|དགུ|བཅུ|ཅུ|ཤུ|ཐམ|བརྒྱ"
_ORDINAL = re.compile(f"[་། \n](?:(?:{_LAST_DIGIT})་[པབ](?=[འ་།༎༔]|$)|དང་པོ)")
_COMMENTARY = "(?:འི|འི་[^། ]{0,20}?)་(?:འགྲེལ|བཤད|བསྡུས)(?:་[པབ]|་བཤད)?"
_FINAL = "འོ|་དོ|་བཤད་ཟིན་ཏོ|(?:་སྟེ|་ཡོངས་སུ)?་རྫོགས་སྷ?ྟ?ོ|་རྫོགས་སྟེ|"
_ENDING = re.compile(f"(?:{_COMMENTARY}|་ཞེས་བྱ་བ|་སྟེ་ཐ་མ)?(?P<final>{_FINAL})་?(?P<marks>[།༎༔][།༎༔ \n]*|$)")
_CLOSE = re.compile("[།༎༔](?:[ \n]*[།༎༔]){2,}|༎")
"""Three or more shads end a section."""
_CHAPTER = "(?:ལེའུ|རབ་ཏུ་བྱེད་པ|རབ་བྱེད|ལེའུར་བཅད་པ|ཚོམས)(?:འི)?"
_CALLED = "(?:[་། \n]+(?:[ཞཅཤ]ེས་བྱ(?:་བ(?:འི)?)?|སྟེ|ཏེ|དེ|ནི))*[་། \n]*"
_ENDS_IN_UNIT = re.compile(f"{_CHAPTER}{_CALLED}$")
_AFTER_TITLE = re.compile(f"(?:{_CALLED}(?<!ི་){_CHAPTER})?{_CALLED}$")
_COMPLETE = re.compile(f"ལེའུ{_CALLED}(?P<verb>རྫོགས་སྷ?ོ)[།༎༔ ]*")
_CLAUSE_END = re.compile("[།༎༔ \n]+")
_BAM_PO = re.compile("བམ་པོ་")


class _Colophon(NamedTuple):
    ordinal: int
    """Where its ordinal begins."""
    end: int
    number: int
    has_unit: bool
    is_closed: bool
    """Whether the marks that end a section follow it."""


def divisions(text: str) -> list[Division]:
    text = text.replace("༌", "་")
    candidates = [it for found in _ORDINAL.finditer(text) if (it := _colophon(text, found))]
    colophons = _with_unnumbered(text, _with_misread(text, _in_sequence(candidates, len(text))))
    return sorted([*_titled(text, colophons), *_fascicles(text)])


def division(title: str, after: str) -> Division:
    text = f" {title}{after}".replace("༌", "་")
    for found in _ORDINAL.finditer(text):
        colophon = _colophon(text, found)
        if (
            colophon
            and colophon.end >= len(title)
            and not _CLAUSE_END.search(_AFTER_TITLE.sub("", text[len(title) + 1 : colophon.ordinal]))
        ):
            return Division(0, len(title), colophon.number, closes_at=colophon.end - 1)
    return Division(0, len(title), None)


def _colophon(text: str, found: re.Match[str]) -> _Colophon | None:
    if not (ending := _ENDING.match(text, found.end())):
        return None
    number, start = 1, found.start() + 1
    if not found[0].endswith("དང་པོ"):
        syllables = list(_SYLLABLE.finditer(text, max(found.end() - 50, 0), found.end() - 1))
        value, length = _numerals.trailing([it[0] for it in syllables])
        number, start = value or 0, syllables[-length].start()
    before = text[max(start - 50, 0) : start]
    has_unit, is_closed = bool(_ENDS_IN_UNIT.search(before)), bool(_CLOSE.match(ending["marks"]))
    if not number or before.rstrip("སྟེ་། ").endswith("བམ་པོ") or "བམ་པོ" in before[-12:]:
        return None
    if not (has_unit and (is_closed or ending["final"])) and not (is_closed and ending["final"]):
        return None
    return _Colophon(start, ending.end(), number, has_unit, is_closed)


def _in_sequence(candidates: list[_Colophon], length: int) -> list[_Colophon]:
    """Those that name a chapter and are closed as one, and the others if the numbers bear them out."""
    chosen = [it for it in candidates if it.has_unit and it.is_closed]
    if len(chosen) < 2:
        chosen = max(
            chosen,
            _in_runs([it for it in candidates if it.has_unit]),
            _in_runs([it for it in candidates if it.is_closed]),
            key=len,
        )
    if not chosen:
        return []
    chosen = _with_those_before(chosen, candidates)
    kept: list[_Colophon] = []
    sure, upcoming = set(chosen), iter([*chosen, None])
    following = next(upcoming)
    for it in candidates:
        last = kept[-1] if kept else _Colophon(0, 0, 0, False, False)
        is_next = it.number == last.number + 1
        if it in sure:
            following = next(upcoming)
            # The last chapter's colophon is often followed by one that numbers the work in its collection.
            is_outer = not is_next and (it.ordinal - last.end < 3 * SHORTEST_CHAPTER if kept else False)
            kept += [it] * (not is_outer)
        elif is_next and it.ordinal - last.end >= SHORTEST_CHAPTER:
            kept += [it] * (following.number > it.number if following else it.is_closed or it.has_unit)
    return [] if len(kept) == 1 and (kept[0].number > 1 or kept[0].end > 0.8 * length) else kept


def _with_those_before(chosen: list[_Colophon], candidates: list[_Colophon]) -> list[_Colophon]:
    """Add those that name a chapter and count up to the first of the chosen."""
    for it in reversed(candidates):
        is_before = it.end + 2 * SHORTEST_CHAPTER <= chosen[0].ordinal
        if is_before and it.has_unit and it.number == chosen[0].number - 1:
            chosen = [it, *chosen]
    return chosen


def _in_runs(candidates: list[_Colophon]) -> list[_Colophon]:
    """Those whose neighbour has the number before or after theirs."""
    pairs = (
        (one, other)
        for one, other in pairwise(candidates)
        if other.number == one.number + 1 and other.ordinal - one.end >= 2 * SHORTEST_CHAPTER
    )
    return sorted({it for pair in pairs for it in pair})


def _with_misread(text: str, colophons: list[_Colophon]) -> list[_Colophon]:
    """Add the colophons with a misread letter, where the numbers show that one is missing."""
    if len(colophons) < 2:
        return colophons
    model = colophons[len(colophons) // 2]
    unit, tail = text[max(model.ordinal - 14, 0) : model.ordinal], text[model.ordinal : model.end]
    ending = re.split("་[པབ]ོ?", tail.rstrip("།༎༔ \n"), maxsplit=1)[-1]
    complete: list[_Colophon] = []
    for following in [*colophons, None]:
        start, number = (complete[-1].end, complete[-1].number) if complete else (0, 0)
        for close in _CLOSE.finditer(text, start, following.ordinal if following else len(text)):
            if following and number + 1 >= following.number:
                break
            ordinals = [f"{it}་པ" for it, value in _numerals.VALUES.items() if value == number + 1]
            for ordinal in ordinals if number else ["དང་པོ"]:
                words, at = ordinal + ending, close.start()
                found = text[max(at - len(words), 0) : at], text[max(at - len(words + unit), 0) : at]
                is_like = min(map(fuzz.ratio, found, (words, unit + words))) >= LEAST_SIMILARITY - 10
                if is_like and fuzz.ratio(found[0], words) >= LEAST_SIMILARITY and "བམ་པོ" not in found[1]:
                    complete.append(_Colophon(at - len(words), close.end(), number := number + 1, True, True))
                    break
        complete += filter(None, [following])
    return complete


def _with_unnumbered(text: str, colophons: list[_Colophon]) -> list[_Colophon]:
    """The last chapter may only be said to be complete."""
    found = _COMPLETE.search(text, colophons[-1].end + 10 * SHORTEST_CHAPTER) if len(colophons) > 1 else None
    if not found or len(text) - found.end() > 10 * SHORTEST_CHAPTER:
        return colophons
    return [*colophons, _Colophon(found.start("verb"), found.end(), colophons[-1].number + 1, True, True)]


def _titled(text: str, colophons: list[_Colophon]) -> list[Division]:
    """A title is the clause before the word for a chapter, without the name of the work."""
    spans = []
    for reached, it in zip([0, *(it.end for it in colophons)], colophons, strict=False):
        low = max(it.ordinal - LONGEST_TITLE, reached)
        end = low + len(_AFTER_TITLE.sub("", text[low : it.ordinal], count=1))
        start = max((found.end() for found in _CLAUSE_END.finditer(text, low, end)), default=low)
        is_unit_unknown = not it.has_unit and end == it.ordinal - 1  # as in "the first thought"
        if (
            is_unit_unknown or start >= end or re.search("(?:འོ|(.)་\\1ོ|་ལས)$", text[start:end])
        ):  # a sentence, or the work's name
            start = max((found.end() for found in _CLAUSE_END.finditer(text, low, it.ordinal)), default=low)
            end = start + len(text[start : it.end].rstrip("།༎༔ \n"))
        spans.append((start, end))
    sources = [
        [text[start : it.end()] for it in re.compile("་ལས་").finditer(text, start, end)]
        for start, end in spans
    ]
    counts = Counter(source[-24:] for own in sources for source in own)
    named = [
        max((len(it) for it in own if counts[it[-24:]] > 1 and len(it) > 12), default=0) for own in sources
    ]
    return [
        Division(start + length, end, it.number, closes_at=it.end)
        for (start, end), length, it in zip(spans, named, colophons, strict=True)
    ]


def _fascicles(text: str) -> list[Division]:
    found: list[Division] = []
    for it in _BAM_PO.finditer(text):
        clause = re.compile(f"[{_LETTER}་]*").match(text, it.end(), it.end() + 60)
        assert clause, "it may be empty"
        syllables = clause[0].split("་")
        number, length = (1, 1) if clause[0].startswith("དང་པོ") else _numerals.leading(syllables)
        is_last = re.fullmatch("ཐ་མ(?:འོ)?་?", clause[0]) and found
        if is_last:
            number = (found[-1].number or 0) + 1
        elif not number or not re.fullmatch(
            "(?:པོ?|བ|)(?:(?:་སྟེ)?་+ཐ་མ)?(?:འོ|་སྟེ)?་?", "་".join(syllables[length:])
        ):
            continue
        if not found or found[-1].number != number:
            found.append(Division(it.start(), clause.end(), number, is_fascicle=True))
    return found
