"""SuttaCentral's Bilara JSON: an object from each segment's id, which is its citation, to its text."""

import re
from pathlib import Path

from tendrel.formats.parts import UNENCODED, OtherFormatError, Part
from tendrel.language import declared_by

_FILE = re.compile(
    r"(?P<work>[^_]+)_(?P<kind>root|translation|variant|comment|html|reference)(?:-(?P<language>\w+).*)?"
)
_TAG = re.compile(r"</?[a-z]+(?: [^<>]{0,200})?/?>")
_GAP = re.compile(r"<gap>[^<>]*</gap>")


def is_bilara(path: Path) -> bool:
    return _FILE.fullmatch(path.stem) is not None


def read_segments(path: Path, segments: list[tuple[str, str]]) -> Part:
    """Only a root file has the text. The others beside it have the same ids."""
    file = _FILE.fullmatch(path.stem)
    if not file or file["kind"] != "root":
        raise OtherFormatError
    tags = (file["language"], *(it for it in reversed(path.parts) if it in ("pli", "san")))
    part = Part(file["work"], language=next(filter(None, map(declared_by, tags)), None))
    for name, words in segments:
        if words := _TAG.sub("", _GAP.sub(UNENCODED, words)).strip():
            part.line(name, words)
            if re.fullmatch(r".*:0\.\d+", name) and name.partition(":")[0] == part.work:
                part.describe(title=words[:2000])  # the last heading is the text's own
    part.end_line()
    return part
