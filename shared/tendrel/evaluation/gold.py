"""Gold files: tab-separated, with a header row and no quoting."""

import csv
import re
from itertools import chain, repeat
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_file


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)


class Link(Row):
    """Two lines, counted from 1, that an editor has connected."""

    work_a: str
    line_a: PositiveInt
    work_b: str
    line_b: PositiveInt


class Translation(Row):
    """Two renderings of one sentence."""

    work_a: str
    work_b: str
    phrase_a: str
    phrase_b: str


class PhrasePair(Row):
    phrase_a: str
    phrase_b: str
    label: bool
    """Whether one reuses the other."""


class WorkPair(Row):
    """Two translations of one text."""

    zh_work: str
    bo_work: str


class Rendering(WorkPair):
    """A Chinese passage, and its Tibetan counterpart."""

    zh: str
    bo: str


class Listed(Row):
    """Which split a book is in for one layer: train, val or test."""

    layer: str
    book: str
    split: str


R = TypeVar("R", bound=Row)


def taisho(work: str) -> str:
    """The id under which CBETA has the work that the published gold names: `T0310` for `T310(31)`."""
    return re.sub(r"^T(\d+)(\w*).*", lambda found: f"T{found[1]:0>4}{found[2]}", work)


def read_gold(path: Path, kind: type[R]) -> list[R]:
    """The rows below the header, which is the first line that names all the columns."""
    lines = csv.reader(read_file(path).split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE)
    headers = ([cell.strip().lower() for cell in cells] for cells in lines)
    rows = []
    try:
        header = next((names for names in headers if kind.model_fields.keys() <= set(names)), None)
        if header is None:
            columns = ", ".join(kind.model_fields)
            raise BadInputError(
                f"{path} has no header with the columns {columns}, unquoted and separated by tabs."
            )
        for cells in lines:
            if any(cell.strip() for cell in cells):
                rows.append(kind.model_validate(dict(zip(header, chain(cells, repeat("")), strict=False))))
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInputError(
            f"{path}, line {lines.line_num}: {fault['loc'][0]} is {fault['input']!r}. {fault['msg']}."
        ) from error
    except csv.Error as error:
        raise BadInputError(f"{path}, line {lines.line_num}: {error}. Is it a gold file?") from error
    if not rows:
        raise BadInputError(f"{path} has no rows below its header.")
    return rows
