"""BuddhaNexus's and DharmaNexus's JSON, in which each segment's id has its work and its place."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from tendrel.errors import BadInputError
from tendrel.formats.markup import parse_json
from tendrel.formats.parts import OtherFormatError, Part, SourceFile
from tendrel.formats.readers import bilara
from tendrel.formats.readers.romanised import FOLIO, write_wylie
from tendrel.formats.readers.taisho import cleaned
from tendrel.lang.bo.romanisation import LEAST_IN_QUERY, is_acip, is_wylie
from tendrel.language import Language, has_letters
from tendrel.text.ids import canonical, cbeta_ref

_CHINESE = re.compile(r"(?:ZH_)?([A-Z]{1,2}\d{2,3})[n_](\w{4}[A-Za-z]?)(?:_\d+)?:(\w\d{3}[a-z]\d{2}).*")
_DERGE = re.compile(r"D0*(\d+[a-z]?)(?![a-z\d])")
_LANGUAGES = {"SA_": Language.SANSKRIT, "PA_": Language.PALI, "BO_": Language.TIBETAN}
_PARAGRAPH = re.compile(r"\[\w\d{3}[a-z]\d{2}\] ?")


def read(source: SourceFile) -> Iterator[Part]:
    if bilara.is_bilara(source.path):
        yield bilara.read_segments(source.path, _segments(source))
        return
    by_file = defaultdict(list)
    for name, words in _segments(source):
        chinese = _CHINESE.fullmatch(name)
        file = name.partition(":")[0]
        key = (f"{chinese[1]}n{chinese[2]}", True) if chinese else (file, False)
        by_file[key].append((chinese[3] if chinese else name, words))
    for (file, is_chinese), segments in by_file.items():
        language = _LANGUAGES.get(file[:3]) or source.language
        if is_chinese:
            part = _chinese(file, segments)
        elif language is Language.TIBETAN or (not language and _seems_tibetan(file, segments)):
            part = _tibetan(file, [(_folio(name.partition(":")[2]), words) for name, words in segments])
        else:
            part = _as_they_are(file, segments, language)
        part.end_line()
        yield part


def _seems_tibetan(file: str, segments: list[tuple[str, str]]) -> bool:
    sample = " ".join(words for _, words in segments[:1000])
    has_folios = any(_folio(name.partition(":")[2]) for name, _ in segments)
    if _DERGE.search(file) or has_letters(sample, Language.TIBETAN) or is_wylie(sample) or is_acip(sample):
        return True
    return has_folios and is_wylie(sample, LEAST_IN_QUERY)


def _as_they_are(file: str, segments: list[tuple[str, str]], language: Language | None) -> Part:
    part = Part(file, language=language)
    for name, words in segments:
        part.line(name, words.strip())
    return part


def _chinese(file: str, segments: list[tuple[str, str]]) -> Part:
    part = Part(canonical(file))
    for line, words in segments:
        part.line(cbeta_ref(file, line), cleaned(_PARAGRAPH.sub("", html.unescape(words))))
    part.order_by_citations()
    return part


def _tibetan(file: str, segments: list[tuple[str, str]]) -> Part:
    """Segments end anywhere, even between a syllable and its shad, so Wylie is converted in longer runs."""
    derge = _DERGE.search(file)
    part = Part(f"D{derge[1]}" if derge else file, cites_work=True)
    marks_folios = any(FOLIO.search(words) for _, words in segments)
    for (folio, is_script), run in groupby(
        segments, lambda it: ("" if marks_folios else it[0], has_letters(it[1]))
    ):
        if first := folio or (not part.marks and segments[0][0]):
            part.cite(first)
        if is_script:
            part.write("".join(words + " " * (not words.endswith("་")) for _, words in run))
        else:
            write_wylie(part, " ".join(words for _, words in run))
    return part


def _folio(place: str) -> str:
    return folio[0] if (folio := re.match(r"\d+[ab]", place)) else ""


def _place(name: str) -> tuple[str, bool, str]:
    """Tools reorder an object's keys. Numbers count as numbers, and a preface's lettered pages go first."""
    file, _, place = name.partition(":")
    file, padded = (re.sub(r"\d+", lambda digits: digits[0].zfill(9), it) for it in (file, place))
    return file, place[:1].isdigit(), padded


def _segments(source: SourceFile) -> list[tuple[str, str]]:
    match parse_json(source.text(), source.path):
        case dict(texts):
            segments = sorted(texts.items(), key=lambda it: _place(it[0]))
        case list(rows) if all(isinstance(row, dict) for row in rows):
            segments = [(row.get("segmentnr"), row.get("original", row.get("segtext"))) for row in rows]
        case _:
            segments = []
    faulty = [
        name
        for name, it in segments
        if not (isinstance(name, str) and ":" in name[1:] and isinstance(it, str))
    ]
    if 2 * len(faulty) >= len(segments):
        raise OtherFormatError
    if faulty:
        raise BadInputError(
            f"{source.path} has an entry, {faulty[0]!r:.80}, that is no segment. Give it a text and an id "
            "such as T08n0250_001:0847c06, or delete it."
        )
    return segments
