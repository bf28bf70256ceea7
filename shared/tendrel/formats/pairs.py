"""Tables of Chinese with Tibetan: glossaries, and sentence pairs. Each column is known by what it holds."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_file
from tendrel.language import Language, has_letters

SIZE_LIMIT = 400_000_000
SAMPLE_ROWS = 500
_GAP = re.compile(r"--|\.\.\.|…")
_WYLIE = re.compile(r"[A-Za-z' ’+._/~-]*[A-Za-z][A-Za-z' ’+._/~-]*")


class Pair(NamedTuple):
    chinese: str
    tibetan: str


@dataclass(frozen=True)
class Table:
    pairs: list[Pair]
    unusable: dict[str, list[int]]
    """For each cause, its lines. Blank rows are not counted, nor those above the first usable one."""


def read_pairs(path: Path, *, is_glossary: bool) -> Table:
    """A CSV or TSV file, with its columns in any order. A glossary may have Wylie, and no gaps."""
    text = read_file(path, SIZE_LIMIT)
    if len(text) == SIZE_LIMIT:
        raise BadInputError(f"{path} has {SIZE_LIMIT:,} code points or more. Split it into several files.")
    rows = _rows(path, text)
    sample = list(rows.values())[:SAMPLE_ROWS]
    chinese = _column(sample, Language.CHINESE)
    tibetan = _column(sample, Language.TIBETAN)
    if tibetan is None and is_glossary:
        tibetan = _wylie_column(sample)
    if chinese is None or tibetan in (None, chinese):
        raise BadInputError(
            f"{path} needs a column of Chinese and one of Tibetan{' or Wylie' * is_glossary}, "
            "separated by tabs, commas or semicolons."
        )
    pairs: list[Pair] = []
    unusable: dict[str, list[int]] = {}
    for line, cells in rows.items():
        pair = Pair(*(cells[column].strip() if column < len(cells) else "" for column in (chinese, tibetan)))
        has_gap = is_glossary and _GAP.search(pair.chinese + pair.tibetan)
        if is_glossary and not has_letters(pair.tibetan, Language.TIBETAN):
            pair = pair._replace(tibetan=_from_wylie(pair.tibetan, strictly=not pairs))
        if not (fault := _fault(pair) or (has_gap and "a gap in a term")):
            pairs.append(pair)
        elif pairs:
            unusable.setdefault(fault, []).append(line)
    return Table(pairs, unusable)


def _rows(path: Path, text: str) -> dict[int, list[str]]:
    """By line. Quotes count in a TSV file only where they enclose a whole cell."""
    lines = text[: 1 << 16].split("\n")
    delimiter = max("\t,;", key=lambda mark: sum(mark in line for line in lines))
    quote = None if delimiter == "\t" else '"'
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    filled = ((reader.line_num, row) for row in reader if "".join(row).strip())
    try:
        return {line: [cell.strip('"') for cell in row] for line, row in filled}
    except csv.Error as error:
        raise BadInputError(f"{path}, line {reader.line_num}: {error}. Is a quote left open?") from error


def _column(rows: list[list[str]], language: Language) -> int | None:
    counts = Counter(place for row in rows for place, cell in enumerate(row) if has_letters(cell, language))
    return _fullest(counts, len(rows) / 4)


def _wylie_column(rows: list[list[str]]) -> int | None:
    counts = Counter(place for row in rows for place, cell in enumerate(row) if _from_wylie(cell.strip()))
    return _fullest(counts, len(rows) / 2)  # since some English words are Wylie too


def _fullest(counts: Counter[int], least: float) -> int | None:
    """The column that most rows fill, unless it is only a note here and there."""
    column = min(counts, key=lambda place: (-counts[place], place), default=None)
    return column if column is not None and counts[column] > least else None


def _from_wylie(cell: str, *, strictly: bool = True) -> str:
    """Empty if it is not Wylie. `strictly`, it must spell Tibetan, as headings and Sanskrit seldom do."""
    faults: list[str] = []
    converted = _converter().toUnicode(cell.replace("’", "'"), faults) if _WYLIE.fullmatch(cell) else ""
    return "" if (strictly and faults) or re.search("[A-Za-z]", converted) else str(converted)


@cache
def _converter() -> Any:
    from pyewts import pyewts

    return pyewts()


def _fault(pair: Pair) -> str | None:
    if not has_letters(pair.chinese, Language.CHINESE):
        return "no Chinese"
    return None if has_letters(pair.tibetan, Language.TIBETAN) else "no Tibetan"
