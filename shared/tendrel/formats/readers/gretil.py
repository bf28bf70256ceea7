"""GRETIL's plain text and its older web pages, and Sanskrit or Pāli in a scheme of ASCII letters."""

import re
from collections.abc import Iterator

from tendrel.formats.parts import Part, SourceFile
from tendrel.formats.readers import documents
from tendrel.formats.schemes import to_iast
from tendrel.language import Language, declared_by
from tendrel.options import Scheme

HEADER = re.compile(
    r"plain text transformation of (?>\S{0,200}?gretil)\S{0,200}/(?P<language>\w\w)_"
    r"|GRETIL(?:</a>)? TEXT FILE IS FOR REFERENCE",
    re.I,
)
LONGEST_HEADER = 20_000

# The files before 2020 end their header with a table of letters and two addresses.
_HEADER_END = re.compile(r"^# Text[ \t]*\n\s*|gretil\.sub\.uni-goettingen\.de/gretil\.htm\s*", re.MULTILINE)
_LICENCE = re.compile(r"^## Licence:\n(.*?)(?:\n\n|\Z)", re.MULTILINE | re.DOTALL)


def read(source: SourceFile) -> Iterator[Part]:
    is_page = source.path.suffix.lower() in documents.WEB_PAGES
    text = next(documents.read_xhtml(source)).text if is_page else source.text()
    part = Part(source.path.stem.strip())
    end = _HEADER_END.search(text, 0, LONGEST_HEADER)
    header = text[: end.end() if end else 0]
    if (found := HEADER.search(header)) and found["language"]:
        part.language = declared_by(found["language"])
        author, _, title = header.strip().partition("\n")[0].rpartition(": ")
        part.describe(title=title[:2000], author=author[:2000])
    if licence := _LICENCE.search(header):
        part.details["metadata"] = {"licence": " ".join(licence[1].split())[:2000]}
    part.write(text[len(header) :])
    yield part


def read_scheme(scheme: Scheme, source: SourceFile) -> Iterator[Part]:
    part = Part(source.path.stem.strip(), language=Language.SANSKRIT)
    part.write(to_iast(source.text(), scheme))
    yield part
