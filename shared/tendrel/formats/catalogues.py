"""A catalogue: a CSV or TSV file with a row of details for each work."""

import re
from itertools import islice
from typing import Any

from pydantic import ValidationError

from tendrel.errors import BadInputError
from tendrel.formats.cells import read_rows
from tendrel.formats.parts import Source
from tendrel.names import work_key
from tendrel.requests import Details

_COLUMNS = {
    "id": ("id", "work", "work_id"),
    "title": ("title",),
    "category": ("category", "division", "section"),
    "author": ("author", "byline", "translator"),
    "date": ("date", "year"),
}
"""The first of each that the header has. Every other column is metadata."""
HEADER_ROWS = 50
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t\n]|"")*+$', re.MULTILINE)


def read_catalogue(source: Source) -> dict[str, Details]:
    """By each work's id as it is written there. An empty cell says nothing."""
    delimiter, first, header = _header(source, text := source.text())
    if delimiter == "\t" and (opened := _OPEN_QUOTE.search(text)):
        line = text.count("\n", 0, opened.end()) + 1
        raise BadInputError(f"{source.path}, line {line} leaves a quote open. Keep each row on one line.")
    fields = {next((it for it in names if it in header), field): field for field, names in _COLUMNS.items()}
    entries: dict[str, tuple[int, str, Details]] = {}
    for line, cells in read_rows(source.path, text, delimiter):
        if line <= first or list(map(_name, cells)) == header:
            continue
        if any(cells[len(header) :]):
            raise BadInputError(
                f"{source.path}, line {line} has more cells than the header. Quote its {delimiter!r}."
            )
        row = {
            fields.get(name, name): cell for name, cell in zip(header, cells, strict=False) if name and cell
        }
        if not (work := row.pop("id", "")):
            raise BadInputError(f"{source.path}, line {line} has no id. Give it one, or delete the row.")
        try:
            details = _details(row)
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInputError(f"{source.path}, line {line}, {fault['loc'][0]}: {fault['msg']}.") from error
        earlier, _, known = entries.setdefault(work_key(work), (line, work, details))
        if known != details:
            raise BadInputError(f"{source.path}: lines {earlier} and {line} both describe {work}. Keep one.")
    if not entries:
        raise BadInputError(f"{source.path} has no rows under its header.")
    return {work: details for _, work, details in entries.values()}


def _header(source: Source, text: str) -> tuple[str, int, list[str]]:
    for delimiter in "\t,;":
        for line, cells in islice(read_rows(source.path, text, delimiter, strict=False), HEADER_ROWS):
            names = list(map(_name, cells))
            if len(names) > 1 and not set(names).isdisjoint(_COLUMNS["id"]):
                if len(set(filter(None, names))) < len(list(filter(None, names))):
                    raise BadInputError(f"{source.path}, line {line} names a column twice. Rename one.")
                return delimiter, line, names
    raise BadInputError(
        f"{source.path} is no catalogue: it needs a header with `id`, and any of title, category, "
        "author and date."
    )


def _name(cell: str) -> str:
    return re.sub("[ -]", "_", cell.lower())


def _details(row: dict[str, str]) -> Details:
    if years := "-".join(dict.fromkeys(filter(None, (row.get("year_from"), row.get("year_to"))))):
        row.setdefault("date", years)
    known: dict[str, Any] = {name: row.pop(name) for name in (*_COLUMNS, "access") if name in row}
    return Details(**known, metadata=dict(row))
