"""Gold of passages with their translations, in any two languages. The columns are named for the languages."""

import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import NonNegativeInt, create_model

from tendrel.errors import BadInputError
from tendrel.evaluation.gold import Row, read_gold
from tendrel.formats.plain import read_file
from tendrel.language import FIRST_PAIR, Language

HEADER_REACH = 1 << 16


class GoldSide(NamedTuple):
    language: Language
    work: str
    text: str
    span: tuple[int, int] | None
    """Its offsets, if the gold has them."""


Gold = tuple[GoldSide, GoldSide]


def read_renderings(path: Path, split: str | None = None, *, has_texts: bool = True) -> list[Gold]:
    """For `sa` there are the columns `sa_work` and `sa`, and there may be `sa_start` and `sa_end`.

    The sides are in the order of their columns.
    """
    languages, header = _header(path)
    with_offsets = [it for it in languages if {f"{it}_start", f"{it}_end"} <= set(header)]
    columns = (
        [f"{it}_work" for it in languages] + [*map(str, languages)] * has_texts + ["split"] * bool(split)
    )
    fields: dict[str, Any] = dict.fromkeys(columns, str)
    fields |= {f"{it}_{edge}": NonNegativeInt for it in with_offsets for edge in ("start", "end")}
    rows = [row.model_dump() for row in read_gold(path, create_model("Renderings", __base__=Row, **fields))]
    chosen = [row for row in rows if not split or _plain(row["split"]) == _plain(split)]
    if not chosen:
        splits = ", ".join(sorted({row["split"] for row in rows})[:10])
        raise BadInputError(f"{path} has no rows of the split {split!r}. Its splits: {splits}.")

    def side(row: dict[str, Any], it: Language) -> GoldSide:
        span = (row[f"{it}_start"], row[f"{it}_end"]) if it in with_offsets else None
        return GoldSide(it, row[f"{it}_work"], row.get(it, ""), span)

    return [(side(row, languages[0]), side(row, languages[1])) for row in chosen]


def _plain(split: str) -> str:
    return unicodedata.normalize("NFKC", split).casefold().strip(". ")


def _header(path: Path) -> tuple[list[Language], list[str]]:
    """The first line that names the works of two languages, and those languages."""
    for line in read_file(path, HEADER_REACH).split("\n"):
        names = [cell.strip().lower() for cell in line.split("\t")]
        languages = [it for name in dict.fromkeys(names) for it in Language if name == f"{it}_work"]
        if len(languages) == len(FIRST_PAIR):
            return (list(FIRST_PAIR) if set(languages) == set(FIRST_PAIR) else languages), names
    return list(FIRST_PAIR), []
