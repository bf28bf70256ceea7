"""A catalogue: a table with a row of details for each work. What may be a restriction is never ignored."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from pydantic import ValidationError

from tendrel.errors import BadInputError
from tendrel.formats.headers import (
    COLUMNS,
    HEADER_ROWS,
    column_name,
    find_header,
    is_about_access,
    is_restricting,
)
from tendrel.formats.sheets import Sheet
from tendrel.language import declared_by
from tendrel.options import PUBLIC
from tendrel.requests import Details
from tendrel.text.ids import is_iri

WorkKey = Callable[[str], str]


class Listing(NamedTuple):
    """One row of a catalogue."""

    work: str
    details: Details
    file: str
    line: int


class Catalogue:
    """The rows of all the catalogues that are given together."""

    def __init__(self, key: WorkKey) -> None:
        self._key = key
        self.listings: dict[str, Listing] = {}
        """By the key of each work."""
        self.notes: list[str] = []

    def add(self, sheet: Sheet) -> bool:
        """Take a sheet's rows, and say whether it has a catalogue's header. An empty cell says nothing."""
        if sheet.may_be_book or not (header := find_header(sheet.rows)):
            _check_stray(sheet)
            return False
        own: dict[str, Listing] = {}
        for listing in _listings(sheet, *header):
            if (earlier := own.setdefault(self._key(listing.work), listing)).details != listing.details:
                raise BadInputError(
                    f"{sheet.name}: lines {earlier.line} and {listing.line} both describe {listing.work}. "
                    "Keep one."
                )
        if not own:
            raise BadInputError(f"{sheet.name} has no rows under its header.")
        for key, listing in own.items():
            self.listings[key] = (
                self._merged(self.listings[key], listing) if key in self.listings else listing
            )
        others = dict.fromkeys(name for it in own.values() for name in it.details.metadata)
        if any(declared_by(it.details.metadata.get("language")) for it in own.values()):
            del others["language"]
        if others and "access" not in header[1]:
            self.notes.append(
                f"{sheet.name} has no column named access, so it restricts nothing. These columns are kept "
                f"as metadata: {', '.join(others)}."
            )
        return True

    def _merged(self, earlier: Listing, later: Listing) -> Listing:
        fields = overlaid(*(it.details.model_dump(exclude_unset=True) for it in (earlier, later)))
        if restricts(label := earlier.details.access) and fields["access"] != label:
            fields["access"] = label if fields["access"] == PUBLIC else fields["access"]
            self.notes.append(
                f"{later.work} is {label} in {earlier.file}, and {later.details.access} in {later.file}. "
                f"It is taken as {fields['access']}."
            )
        return later._replace(details=Details(**fields))


def restricts(access: str | None) -> bool:
    return access not in (None, PUBLIC)


def overlaid(*layered: dict[str, Any]) -> dict[str, Any]:
    """Later details overrule earlier ones, field by field and in the metadata key by key."""
    metadata = {name: it for details in layered for name, it in details.get("metadata", {}).items()}
    return {name: it for details in layered for name, it in details.items()} | {"metadata": metadata}


def possible_ids(sheet: Sheet) -> set[str]:
    """The cells of each column that has no value twice, as a catalogue's ids have not."""
    columns = (list(filter(None, column)) for column in zip_longest(*_table(sheet)))
    return {cell for column in columns if len(set(column)) == len(column) for cell in column}


def no_catalogue(name: object, sign: str = "") -> BadInputError:
    return BadInputError(
        f"{name} {sign}{' but ' * bool(sign)}is no catalogue that Tendrel can read: it needs a header with "
        "`id`, and any of access, title, category, author and date. Rename its columns, or leave it out."
    )


def _table(sheet: Sheet) -> list[list[str]]:
    return [cells for _, cells in sheet.rows if len(cells) > 1 or not sheet.may_be_book]


def _check_stray(sheet: Sheet) -> None:
    """Refuse a table without a catalogue's header if it speaks of access."""
    rows = _table(sheet)
    # In a book, such words may stand anywhere. In a table, the header may follow a title.
    top = rows[:1] if sheet.may_be_book else rows[:HEADER_ROWS]
    header = max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    signs = [*filter(is_about_access, header), *(it for cells in rows for it in cells if is_restricting(it))]
    if signs:
        raise no_catalogue(sheet.name, f"says {signs[0]!r}")


def _listings(sheet: Sheet, first: int, header: list[str]) -> Iterator[Listing]:
    _check_header(f"{sheet.name}, line {first}", header)
    fields = {next((it for it in names if it in header), field): field for field, names in COLUMNS.items()}
    for line, cells in sheet.rows:
        where = f"{sheet.name}, line {line}"
        if line <= first or list(map(column_name, cells)) == header:
            continue
        if any(cells[len(header) :]):
            raise BadInputError(
                f"{where} has more cells than the header. Name every column, and quote a cell that has the "
                "separator in it."
            )
        named = [(fields.get(name, name), cell) for name, cell in zip(header, cells, strict=False) if cell]
        row = {name: cell for name, cell in named if name}
        for name, cell in () if "access" in row else named:
            if name not in COLUMNS and is_restricting(cell):
                raise BadInputError(
                    f"{where} says {cell!r} under {name or 'no name'}, where it would restrict nothing. Give "
                    "the work's label in a column named access."
                )
        if not (work := row.pop("id", "")):
            raise BadInputError(f"{where} has no id. Give it one, or delete the row.")
        yield Listing(work, _details(where, row), sheet.name, line)


def _check_header(where: str, header: list[str]) -> None:
    if len(set(names := list(filter(None, header)))) < len(names):
        raise BadInputError(f"{where} names a column twice. Rename one.")
    if "access" not in names and (unknown := next(filter(is_about_access, names), None)):
        raise BadInputError(
            f"{where} has a column {unknown!r}, which would restrict nothing. Give each work's label, such "
            "as restricted or public, in a column named access."
        )


def _details(where: str, row: dict[str, str]) -> Details:
    if years := "-".join(dict.fromkeys(filter(None, (row.get("year_from"), row.get("year_to"))))):
        row.setdefault("date", years)
    known: dict[str, Any] = {name: row.pop(name) for name in COLUMNS if name in row}
    if is_iri(row.get("external_id")):
        known["external_id"] = row["external_id"]
    try:
        return Details(**known, metadata=dict(row))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"]
        if fault["loc"][0] == "access":
            cause = f"{known['access']!r} is no label. Write one word in Latin letters, such as restricted"
        raise BadInputError(f"{where}, {fault['loc'][0]}: {cause}.") from error
