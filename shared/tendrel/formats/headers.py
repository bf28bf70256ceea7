"""What the columns of a catalogue are called, and the words by which a table speaks of access."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

from tendrel.formats.cells import Row

COLUMNS = {
    "id": ("id", "work", "work_id"),
    "title": ("title",),
    "category": ("category", "division", "section"),
    "author": ("author", "byline", "translator"),
    "date": ("date", "year"),
    "access": ("access",),
}
"""The first of each that the header has. Every other column is metadata."""
HEADER_ROWS = 50
LONGEST_NAME = 40
"""A longer cell is a sentence, and no column's name."""

_ABOUT_ACCESS = re.compile(
    r"(?<![a-z])(ac+[eèé]s+(o|ibility|ible|label|level|rights?)?|restri[ck]\w*|visib\w*|permissions?|privacy"
    r"|private|public|hidden|confidential\w*|secret|embargo\w*|clearance|zug(riff|ang)\w*|sichtbar\w*)(?![a-z])"
    "|權限|权限|権限|存取|訪問|访问|限制|制限|受限|公開|公开|開放|开放|保密|密級|密级|閱覽|阅览|閲覧|アクセス"
    "|접근|권한|공개|доступ|ལྟ་ཆོག|ཀློག་ཆོག|ཆོག་མཆན|བཀག་སྡོམ|ཐོབ་ཐང|དབང་ཚད"
)
_RESTRICTING = re.compile(
    "restricted(_access)?|private|confidential|embargoed|(not|non)_?public|staff_only|restreint|gesperrt"
    "|限制|受限|制限|保密|[不非][公][開开]|[內内]部|비공개|བཀག་སྡོམ[་།]?"
)


def column_name(cell: str) -> str:
    return re.sub("[ -]", "_", _folded(cell))


def _folded(cell: str) -> str:
    """In lower case, without the invisible characters and wide letters that pasted text brings."""
    if not cell.isascii():
        cell = re.sub("[\u200b-\u200f\u2060\ufeff]", "", cell).strip()
        cell = narrow if (narrow := unicodedata.normalize("NFKC", cell)).isascii() else cell
    return cell.lower()


def find_header(rows: Iterable[Row]) -> Row | None:
    """The first row that names an id and another column. A title may stand above it."""
    for line, cells in islice(rows, HEADER_ROWS):
        names = list(map(column_name, cells))
        if len(set(names) - {""}) > 1 and not set(names).isdisjoint(COLUMNS["id"]):
            return line, names
    return None


def is_about_access(name: str) -> bool:
    return len(name) <= LONGEST_NAME and bool(_ABOUT_ACCESS.search(column_name(name)))


def is_restricting(cell: str) -> bool:
    return len(cell) <= LONGEST_NAME and bool(_RESTRICTING.fullmatch(column_name(cell)))
