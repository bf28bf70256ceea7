"""Kanripo's text files, in the format of Mandoku (`doc/mandoku-format-en.org` in its repository).

`<pb:>` begins a page of the edition that the file transcribes, and `<md:>` one of the base edition. ¶ always
ends a line of the base edition. So in the file of another witness, the lines are the file's own.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tendrel.formats.parts import Part, SourceFile
from tendrel.formats.readers.taisho import cleaned
from tendrel.text.ids import canonical, cbeta_ref

MANDOKU = re.compile(r"mode: mandoku|^#\+PROPERTY: |<pb:KR", re.MULTILINE)
COLUMN_LINES = 29
"""The lines in one column of the Taishō."""

_PROPERTY = re.compile(r"^#\+(?:PROPERTY: +)?(\w+)(?:: *| +)(.*)", re.MULTILINE)
_PAGE = re.compile(r"<pb:([^<>\n]*)>")
_PAGE_NAME = re.compile(r"(?:(\d{1,6})[-p])?0{0,6}(\w{1,20})")
_PAGE_OF_REPRINT = re.compile(r"<pb:[^<>\n]*_[A-Z]+\d+-\w+>")
"""Such as `WYG0297-0606c`, the volume and page of a photographic reprint, which lie among the leaves."""
_DRAWER = re.compile(r"^(\*+ .*\n)? *:(?!END:)\w+: *\n((?:(?! *:\w+: *\n).*\n)*?) *:END: *$", re.MULTILINE)
_HEADING = re.compile(r"^ *:head: *(.*)", re.MULTILINE)
_ANNOTATION = re.compile(r"(?<=[^\t\n])\t.*")
_MARKUP = re.compile(r"^#.*|^ *\*+ ?|<(?!pb:)[^<>\n]*>|@[a-z\u00e0-\u01dc]+", re.MULTILINE)
_RUNNING_HEAD = re.compile(r"^@fw[^\n]*", re.MULTILINE)
_WRAPPING = re.compile(r"(?<![ \t])[ \t]*\n|\n")


class _Page(NamedTuple):
    fascicle: int
    name: str
    """Such as `12b`. What stands before a fascicle's first known page is on page `0`."""
    is_guessed: bool = False


def read(source: SourceFile) -> Iterator[Part]:
    text = source.text()
    properties = [(name.upper(), value.strip()) for name, value in _PROPERTY.findall(text)]
    known = dict(reversed(properties))
    # JUAN counts from 0 or from 1, and repeats, so the file's name comes first.
    number = re.search(r"(?<=_)\d{1,6}$", source.path.stem) or re.search(r"\d{1,6}", known.get("JUAN", ""))
    number = number or re.search(r"\d{1,6}$", source.path.stem)
    fascicle, file = int(number[0]) if number else 0, known.get("CBETA_ID", "")
    part = Part(canonical(file) or known.get("ID") or source.path.stem.partition("_")[0], order=(fascicle,))
    part.describe(title=known.get("TITLE"))
    is_base = _is_base_edition(text)
    part.cites_work = not (file and is_base)
    # Of several LASTPB, the earlier ones are those of the fascicles before.
    last_page = dict(properties).get("LASTPB", "")
    pages = _pages(_body(text, is_base), fascicle, last_page)
    counted: dict[_Page, int] = {}
    for place, (page, content) in enumerate(pages):
        lines = content.split("¶") if is_base else [it for it in content.split("\n") if it.strip(" \t")]
        if not place and last_page and is_base:
            counted[page] = _lines_before(
                last_page, len(lines), ends_column=len(pages) > 1 and file[:1] == "T"
            )
        if not place and page.is_guessed:
            part.carried_lines = len(lines)
        for line, words in enumerate(lines or [""], counted.get(page, 0) + 1):
            if part.cites_work:
                part.line(f"{page.fascicle}.{page.name}.{line}")
            else:
                part.line(cbeta_ref(file, f"{page.name:0>5}{line:02}"))
            part.write(re.sub("(?<![!-~])/|/(?![0-9A-Za-z])", "", cleaned(words)).strip(" \t"))
            counted[page] = line - (not words)
    part.end_line()
    yield part


def _is_base_edition(text: str) -> bool:
    """In the base edition's own file, a page mark ends a line too, and so has a ¶ after it."""
    if "<md:" in text or "¶" not in text:
        return False
    following = re.findall(r"<pb:[^<>\n]*>(.?)", re.sub(r"(?m)^#.*", "", _PAGE_OF_REPRINT.sub("", text)))
    return 2 * following.count("¶") >= len(following)


def _body(text: str, is_base: bool) -> str:
    """The text with its page marks, and with only those line ends that are the edition's."""

    def marks_in(found: re.Match[str]) -> str:
        return "".join(re.findall("¶|<pb:[^<>]*>", found[0]))

    def heading(drawer: re.Match[str]) -> str:
        """A drawer holds the words of its heading, which may stand above it too."""
        return drawer[1] or "".join(_HEADING.findall(drawer[2]))

    text = _DRAWER.sub(heading, _PAGE_OF_REPRINT.sub("", text))
    text = _MARKUP.sub("", _ANNOTATION.sub(marks_in, _RUNNING_HEAD.sub(marks_in, text)))
    return _WRAPPING.sub("", text) if is_base else text.replace("¶", "")


def _pages(body: str, fascicle: int, last_page: str) -> list[tuple[_Page, str]]:
    """Each page and its text. A page may come twice, where its mark is repeated."""
    first, *rest = _PAGE.split(body)
    named = [_page(mark, fascicle) for mark in rest[::2]]
    if open_page := _PAGE.search(last_page):
        pages = [(_page(open_page[1], fascicle), first)]
    elif not first.strip("¶ \t\n\u3000"):
        pages = []
    elif named and named[0].name.endswith("b"):
        pages = [(named[0]._replace(name=named[0].name[:-1] + "a", is_guessed=True), first)]
    else:
        pages = [(_Page(fascicle, "0", is_guessed=True), first)]
    for page, content in zip(named, rest[1::2], strict=True):
        pages.append((page, content.removeprefix("¶")))
    return pages


def _page(mark: str, fascicle: int) -> _Page:
    """`KR1h0004_CHANT_002-1a`, `CK-KZ_JY001_02p001a`, or without its fascicle `KR6i0076_T_0537a`."""
    found = _PAGE_NAME.fullmatch(name := mark.rpartition("_")[2])
    return _Page(int(found[1] or fascicle), found[2]) if found else _Page(fascicle, name or "0")


def _lines_before(last_page: str, lines: int, *, ends_column: bool) -> int:
    """A fascicle may begin in mid-column. The column's end tells where, or else the ¶ after LASTPB do."""
    return max(0, COLUMN_LINES - lines if ends_column else last_page.count("¶"))
