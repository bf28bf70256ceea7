"""Files that hold no text which Tendrel reads: what each is, and what its owner can do."""

import re
from pathlib import Path
from typing import NamedTuple

from tendrel.errors import BadInputError


class Kind(NamedTuple):
    name: str
    advice: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for the file's first bytes."""


_OCR = "Run OCR on it, and give the text."
_SAVE = "Save it as .docx or as UTF-8 text."
_KINDS = (
    Kind(
        "a PDF",
        "Export its text as UTF-8, for example with pdftotext, or run OCR on it if it is a scan.",
        (".pdf",),
        rb"(?:\xef\xbb\xbf)?\s*%PDF-\d",
    ),
    Kind("an RTF document", _SAVE, (".rtf",), rb"(?:\xef\xbb\xbf)?\s*\{\\rtf"),
    Kind(
        "a Word .doc, or another old or encrypted Office file",
        "Save it as .docx, without a password.",
        (".doc", ".dot", ".wps"),
        rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    ),
    Kind("an OpenDocument file", _SAVE, (".odt",), rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis"),
    Kind("a DjVu scan", _OCR, (".djvu",), rb"AT&TFORM"),
    Kind(
        "an image",
        _OCR,
        (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".jp2"),
        rb"\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|\0\0\0\x0cjP  ",
    ),
    Kind("a Kindle book", "Convert it to .epub.", (".mobi", ".azw3"), rb"(?s).{60}BOOKMOBI"),
    Kind(
        "a packed file of a kind that is not unpacked here",
        "Unpack it, or pack it as .zip.",
        (".rar", ".7z"),
        rb"Rar!\x1a\x07|7z\xbc\xaf\x27\x1c",
    ),
)
_PACKED = Kind(
    "a packed, binary file",
    "Unpack it or, if it is a .docx, an .epub or a .zip, give it that suffix.",
    (),
    rb"PK\x03\x04|\x1f\x8b\x08|\xfd7zXZ\0|BZh\d1AY&SY",
)


def check_readable(path: Path, *, may_be_packed: bool = False) -> None:
    """Refuse a file whose first bytes show that it is no text, whatever it is called."""
    with path.open("rb") as file:
        head = file.read(100)
    for kind in _KINDS if may_be_packed else (*_KINDS, _PACKED):
        if re.match(kind.signature, head):
            raise BadInputError(f"{path} is {kind.name}, which Tendrel does not read as text. {kind.advice}")


def why_unread(path: Path) -> str:
    """Why a file in a folder is passed over, by its suffix."""
    for kind in _KINDS:
        if path.suffix.lower() in kind.suffixes:
            return f"{kind.name} ({kind.advice[0].lower()}{kind.advice[1:-1]})"
    return "not of a format that Tendrel reads"
