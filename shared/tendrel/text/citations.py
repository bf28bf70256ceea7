"""Citations as scholars write them: reading a work and a place from one, and writing a range."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tendrel.text.ids import canonical

Place = tuple[int | str, ...]
"""The numbers and letters of a place, from the largest unit on: `(465, "a", 12)`, `("vol", 14, 1, "b")`."""
VerseNumber = tuple[int | None, int]
"""A chapter, if there is one, and a verse in it."""

CBETA_REF = re.compile(r"([A-Z]{1,2}\d{2,3}n\w{4}[A-Za-z]?_?p)(\w\d{3})([a-z])(\d\d)")

_SIGNS = str.maketrans("\u2010\u2012\u2013\u2014\u2212~\u301c上中下ō", "-------abco")
_CANON = r"(?:CBETA[^,]*,? ?)??(?P<canon>Taisho|大正[藏蔵]?|[A-Z]{1,2})[.,]? ?"
_VOLUME = r"(?:vol\.? ?)?(?P<volume>\d{1,3})"
_NUMBER = r"(?P<number>[AB]?\d{1,4})(?P<part>[A-Za-z]??)"
_NO = r"[Nn]o\.? ?"
_BEFORE_PAGE = r"(?:(?:_\d{3}:)|[_ ,.:]+|(?=p\.? ?\w?\d)|$)"
_CHINESE_FORMS = [
    # T31n1600_p0465a12, and T31, no. 1600, p. 465a12
    re.compile(rf"{_CANON}{_VOLUME}(?:n|[,.]? ?{_NO}){_NUMBER}{_BEFORE_PAGE}"),
    # T31.1600.465a12
    re.compile(rf"{_CANON}(?=\d\d[.:]\d{{3}}){_VOLUME}[.:]{_NUMBER}[.:, ]+(?=(?:p\.? ?)?\d+[a-z])"),
    # T1600 465a12, and SAT's T1600_.31.0465a12
    re.compile(rf"{_CANON}(?:{_NO})?{_NUMBER}{_BEFORE_PAGE}"),
]
_DERGE = re.compile(r"(?i:toh(?:oku)?|derge|dege|sde dge|d)\.? ?(?:[Nn]o\.? ?)?(\d{1,4}[a-z]?)(?:[ ,:;]+|$)")
_FOLIO = re.compile(r"(?<!\d)\d++\.? ?x?[abrv](?![a-z])")
_KANRIPO = re.compile(r"(KR\d[a-z]\d{4})[_ ](?:[A-Za-z@]+_)?(\d{3})-(?=\d)")
_UNIT = re.compile(
    r"(?<![a-z])(?:(?<!\d)(?:pp?|ff?|ll?)|fols?|folios?|pages?|lines?|cols?)(?![a-z])|[頁页行]"
)
_AFTER_UNIT = re.compile(r"(?<=[ .])")
_VERSES = re.compile(
    r"(?P<word>(?-i:vv?|kk?|[Vv]erses?)(?:\. ?| |(?=\d)))?"
    r"(?:(?P<chapter>\d{1,4}|(?-i:[IVXLC]{1,9}))[.,] ?)?(?P<first>\d{1,6})"
    r"(?: ?- ?(?:(?P<other>\d{1,4}|[IVXLC]{1,9})[.,] ?)?(?P<last>\d{1,6}))?",
    re.IGNORECASE | re.ASCII,
)
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_SHORT_UNITS = {"volume": "vol", "image": "img"}


class Named(NamedTuple):
    """The beginning of a citation that gives a work by its number in a canon."""

    works: list[str]
    """The ids that the work may have in a library, the likeliest first."""
    length: int
    """Of the work's name in the citation."""
    place: str


def tidied(citation: str) -> str:
    """Without the brackets around it, the text after a line's head, and variant dashes and digits."""
    citation = " ".join(unicodedata.normalize("NFKC", citation).split()).rstrip(" .;,。")
    if citation[:1] + citation[-1:] in ("()", "[]"):
        citation = citation[1:-1]
    citation = re.split(r"(?:\(\d+\))?[║∥‖]| //|(?<=\d[a-z]\d\d):", citation)[0]
    return citation.translate(_SIGNS).strip(" .;,。")


def canon_work(citation: str) -> Named | None:
    """The work that a tidied citation names, if it does so as a canon's readers do."""
    if found := _DERGE.match(citation):
        place = citation[found.end() :]
        if folio := _FOLIO.search(place):  # a section and a volume's letter may stand before it
            named = re.search(r"vol(?:ume)?\.? ?\d+", place[: folio.start()])
            place = f"{named[0] if named else ''} {place[folio.start() :]}".strip()
        return Named([f"D{found[1]}", canonical(f"D{found[1]}")], found.end(1), place)
    if found := _KANRIPO.match(citation):
        return Named([found[1]], found.end(1), f"{found[2]}.{citation[found.end() :]}")
    if not (found := next(filter(None, (form.match(citation) for form in _CHINESE_FORMS)), None)):
        return None
    canon = found["canon"] if re.fullmatch("[A-Z]+", found["canon"]) else "T"
    volume, number = found.groupdict().get("volume"), found["number"] + found["part"]
    file = f"{canon}{volume or '':0>2}n{found['number']:0>4}{found['part']}"
    place = f"vol.{volume} " * bool(volume) + citation[found.end() :]
    return Named([canonical(file), canon + number, file], found.end("part"), place.strip())


def read_place(written: str) -> Place:
    written = re.sub(r"\bp(?=[a-z]\d{3}[a-z])", "", written.lower())  # a preface's page: pa001a01
    words = re.findall(r"\d{1,9}|[^\W\d_]+", _UNIT.sub(" ", written))
    return tuple(int(it) if it.isdecimal() else _SHORT_UNITS.get(it, it) for it in words)


def read_verses(place: str) -> tuple[VerseNumber, VerseNumber] | None:
    """The first and last verse of `24.18`, `XXIV.18-19`, `24.40-25.1` or, without chapters, `v. 18`."""
    if not (found := _VERSES.fullmatch(place.strip())) or not (found["word"] or found["chapter"]):
        return None
    chapter, other = (_chapter_number(found[name]) for name in ("chapter", "other"))
    return (chapter, int(found["first"])), (other or chapter, int(found["last"] or found["first"]))


def _chapter_number(written: str | None) -> int | None:
    if not written or written.isdecimal():
        return int(written) if written else None
    values = [_ROMAN[letter] for letter in written.upper()]
    return sum(-it if it < later else it for it, later in zip(values, [*values[1:], 0], strict=True))


def range_ends(first: Place, last: Place) -> Iterator[Place]:
    """What the end of a range may stand for, since it leaves out what it shares with the beginning."""
    kinds, own = [type(it) for it in first], [type(it) for it in last]
    whole = (at for at in reversed(range(len(first))) if kinds[at : at + len(own)] == own)
    longer = (at for at in range(len(first)) if kinds[at:] == own[: len(first) - at])
    if last and (at := next(whole, next(longer, None))) is not None:
        before, number = first[at], last[0]
        if isinstance(before, int) and isinstance(number, int) and number < before:  # 12-4 is 12 to 14
            number = int(str(before)[: -len(str(number))] + str(number))
        yield (*first[:at], number, *last[1:])
    if len(last) > 1:
        yield last


def written_range(work: str, first: str, last: str) -> str:
    """`T31n1600_p0465a12-14`, `D71 182a.7-182b.1`: the end has only the units that change."""
    one, other = CBETA_REF.fullmatch(first), CBETA_REF.fullmatch(last)
    if one and other:
        return f"{first}-{_changed(one.groups(), other.groups())}"
    beginning, end = (it.removeprefix(f"{work} ") for it in (first, last))
    short = _changed(_AFTER_UNIT.split(beginning), _AFTER_UNIT.split(end))
    # The short form must read back as the same place.
    is_clear = next(range_ends(read_place(beginning), read_place(short)), None) == read_place(end)
    return f"{first}-{short if is_clear and ' ' not in short and '-' not in beginning + end else end}"


def _changed(first: Sequence[str], last: Sequence[str]) -> str:
    """The units of `last`, from the first that differs."""
    shared = next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), 0)
    return "".join(last[shared:])
