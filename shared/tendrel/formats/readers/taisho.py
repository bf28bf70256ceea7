"""The Chinese canon as text with a citation at the head of each line: CBETA's and SAT's."""

import re
from collections.abc import Iterator

from tendrel.formats.parts import UNENCODED, Part, SourceFile
from tendrel.language import has_letters
from tendrel.text.ids import canonical, cbeta_ref

_PLACE = r"(?P<place>\w\d{3}[a-z]\d{2})"
_CBETA_HEAD = re.compile(
    rf"[ \t]*(?P<file>[A-Z]{{1,2}}\d{{2,3}}n\w{{4}}[A-Za-z]?)_?p{_PLACE} ?(?:\((?P<moved>\d{{1,3}})\))?"
    r"(?:[║∥‖:：\t]|(?<= )|$)"
)
_SAT_HEAD = re.compile(
    rf"[ \t]*T(?P<number>\d{{4}})(?P<letter>[A-Za-z]?)_?[.,](?P<volume>\d\d)[.,]{_PLACE}(?:\(\d+\))?[:：]?"
)
_HEADER = re.compile(r"\s*[【#=]")
_COMPOSED = re.compile(r"\[[^][\n]{0,60}?[-+*/@?][^][\n]{0,60}\]|&(?:KR|CB)\w+;")
_NOTE_NUMBER = re.compile(r"\[(?:[A-Z]?\d+[A-Za-z]?|＊)\]")
_CORRECTED = re.compile(r"\[[^][>\n]{0,60}>([^][\n]{0,60})\]")
_NUMBER_LINE = re.compile(r"\s*No\.\s?\d")


def cleaned(line: str) -> str:
    """The line without CBETA's markup. A line that only gives the work's number becomes empty."""
    line = _NOTE_NUMBER.sub("", _CORRECTED.sub(r"\1", _COMPOSED.sub(UNENCODED, line)))
    return "" if _NUMBER_LINE.match(line) else line


def has_line_heads(text: str) -> bool:
    """CBETA's ║ is a sure sign. Without it, most lines must have a head: a scholar's notes have a few."""
    lines = [line for line in text.split("\n") if line.strip() and not _HEADER.match(line)]
    heads = [head[0] for line in lines if (head := _CBETA_HEAD.match(line) or _SAT_HEAD.match(line))]
    return any(head.endswith("║") for head in heads) or 2 * len(heads) > len(lines)


def read_line_heads(source: SourceFile) -> Iterator[Part]:
    """`(03)` says that three characters were moved here from the line before, to break at punctuation."""
    text, parts, headless = source.text(), dict[str, Part](), []
    for number, written in enumerate(text.split("\n"), 1):
        if head := _CBETA_HEAD.match(written):
            file, moved = head["file"], int(head["moved"] or 0)
        elif head := _SAT_HEAD.match(written):
            file, moved = f"T{head['volume']}n{head['number']}{head['letter']}", 0
        else:
            headless += [number] * (has_letters(written) and not _HEADER.match(written))
            continue
        if (part := parts.get(work := canonical(file))) is None:
            part = parts[work] = Part(work)
        line = cleaned(written[head.end() :]).rstrip(" \t")
        part.write(line[:moved])
        part.line(cbeta_ref(file, head["place"]), line[moved:] if moved else line.lstrip("\u3000 \t"))
    title = re.search("【經文資訊】[^《\n]*《(.+)》", text[:5000])
    for part in parts.values():
        part.end_line()
        part.order_by_citations()
        part.describe(title=title[1] if title and len(parts) == 1 else None)
        if headless:
            part.notes.append(
                f"{source.path} has lines without a citation at their head, which are left out: "
                f"{len(headless):,} in all, the first being line {headless[0]:,}."
            )
        yield part
