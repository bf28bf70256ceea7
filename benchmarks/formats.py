"""One work read from several formats, and how the time of reading grows with the input."""

import json
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks import reference
from benchmarks.measuring import report, scratch
from tendrel.formats import tables
from tendrel.formats.books import Delivery, read_one
from tendrel.formats.openpecha import layer_files
from tendrel.language import letters_only
from tendrel.library import Library
from tendrel.options import LayerFormat, Pass, TableFormat
from tendrel.records import Excerpt, LayerSpan, Work
from tendrel.requests import Book, ParallelFilter
from tendrel_cli.wiring import open_library

CHINESE, TIBETAN = (reference.DATA / language / "formats" for language in ("chinese", "tibetan"))
HEART_SUTRA = {
    "TEI": CHINESE / "tei-p5/T08n0251.xml",
    "line heads": CHINESE / "cbeta-lineheads/heart-sutra-xuanzang.txt",
    "Kanripo": CHINESE / "kanripo/KR6c0128_001.txt",
}
ESUKHIA = TIBETAN / "esukhia-derge-kangyur-vol043-excerpt.txt"
WYLIE = TIBETAN / "buddhanexus-wylie-K08D0075_H0075.json"
LINES = 5000
"""Of the smaller input."""
ZH, BO, EWTS = (
    "如是我聞：一時，佛在舍衛國祇樹給孤獨園，",
    "འདི་སྐད་བདག་གིས་ཐོས་པ་དུས་གཅིག་ན། ",
    "'di skad bdag gis thos pa/ ",
)


def literal(book: Book, **changes: Any) -> Book:
    return book.model_copy(update={"passes": [Pass.LITERAL]} | changes)


def heart_sutra(library: Library) -> dict[str, dict[tuple[str, ...], str]]:
    """For each format, the citation of each of T251's parallels with T250, by its wording and its target."""
    copies = [literal(read_one(path), id=name) for name, path in HEART_SUTRA.items()]
    library.ingest([literal(read_one(CHINESE / "buddhanexus/T08n0250_001.json")), *copies])
    return {
        name: {
            (letters_only(it.source.text), letters_only(it.target.text), it.target.ref): it.source.ref
            for it in library.all_parallels(name, ParallelFilter(include=["T250"]))
        }
        for name in HEART_SUTRA
    }


def aligned_shares(library: Library) -> tuple[float, float]:
    """Of D75 from Esukhia and from Wylie, how much lies in a parallel with the other."""
    with Delivery() as delivery:
        [derge] = (book for book in delivery.read([ESUKHIA]).books() if book.id == "D75")
    library.ingest([literal(derge), literal(read_one(WYLIE), id="Wylie")])
    [one], [other] = library.related("D75"), library.related("Wylie")
    return one.share, other.share


def _place(line: int) -> str:
    return f"{line // 87:04}{'abc'[line // 29 % 3]}{line % 29 + 1:02}"


def _lines(name: str, line: Callable[[int], str], around: str = "{}") -> Callable[[Path, int], Path]:
    def write(folder: Path, count: int) -> Path:
        (folder / name).write_text(around.format("\n".join(map(line, range(count)))), encoding="utf-8")
        return folder / name

    return write


def _docx(folder: Path, count: int) -> Path:
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "".join(f"<p><r><t>{ZH}{n}</t></r></p>" for n in range(count))
    with ZipFile(folder / "a.docx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')
    return folder / "a.docx"


def _pecha(form: LayerFormat) -> Callable[[Path, int], Path]:
    def write(folder: Path, count: int) -> Path:
        starts = range(0, len(BO) * count, len(BO))
        tsawa: dict[str, Any] = {"layer": "tsawa"}
        about: dict[str, Any] = {"id": "P1", "title": None, "author": None, "language": "bo"}
        spans = [LayerSpan.model_construct(**tsawa, start=at, end=at + 8) for at in starts]
        work = Work.model_construct(**about)
        for name, content in layer_files(form, work, BO * count, spans, []):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    return write


WRITERS = {
    "CBETA TEI": _lines(
        "a.xml",
        lambda n: f'<lb n="{_place(n)}"/>{ZH}<app><lem>甲</lem><rdg wit="#1">乙</rdg></app>',
        '<TEI xml:id="T01n0001"><text>{}</text></TEI>',
    ),
    "line heads": _lines("a.txt", lambda n: f"T01n0001_p{_place(n)}(02)║{ZH}"),
    "Kanripo": _lines("a.txt", lambda n: f"<pb:KR1_T_001-{_place(n)[:5]}>¶" * (n % 29 == 0) + f"{ZH}¶"),
    "segments": _lines("a.json", lambda n: f'{"," * bool(n)}"T01n0001:{_place(n)}": "{ZH}"', "{{{}}}"),
    "Derge": _lines("1.txt", lambda n: f"[{n // 7}a.{n % 7}]{'{D1}' * (n == 0)}{BO}(ཀ་,ཁ་)"),
    "BDRC TEI": _lines("a.xml", lambda n: f'<pb n="{n}"/><lb/>{BO}', "<TEI><text>{}</text></TEI>"),
    "Wylie": _lines("a.ewts", lambda n: f"@{n}a {EWTS}"),
    "ACIP": _lines("a.act", lambda n: f"@{n}A {EWTS.upper().replace('/', ',')}"),
    "Tsadra XHTML": _lines(
        "a.xhtml", lambda _: f'<p class="sabche">{BO}</p>', "<html><body>{}</body></html>"
    ),
    "JSON Lines": _lines("a.jsonl", lambda n: json.dumps({"id": n, "text": ZH})),
    "catalogue": _lines("a.csv", lambda n: f"W{n},{ZH}", "id,title\n{}"),
    "docx": _docx,
    "OPF": _pecha(LayerFormat.OPF),
    "STAM": _pecha(LayerFormat.STAM),
}


def _seconds(run: Callable[[], object]) -> float:
    """Of the processor, in the best of three runs."""
    times = []
    for _ in range(3):
        started = time.process_time()
        run()
        times.append(time.process_time() - started)
    return min(times)


def _reading(name: str, count: int) -> float:
    def read() -> None:
        with Delivery() as delivery:
            list(delivery.read([path]).books())
        for refusal in delivery.refusals:
            raise refusal.error

    with scratch() as folder:
        path = WRITERS[name](folder, count)
        return _seconds(read)


def _writing(form: TableFormat, count: int) -> float:
    rows = [Excerpt(start=n, end=n + 1, text=ZH) for n in range(count)]
    return _seconds(lambda: list(tables.table(rows, ["start", "end", "text"], form)))


def formats() -> None:
    """T251 from three formats, D75 from two, and each reader and table at ten times the size."""
    with scratch() as folder, open_library(folder) as library:
        found = heart_sutra(library)
    for name, parallels in found.items():
        report(f"T251 from {name}: parallels with T250", len(parallels))
    for one, other in combinations(found, 2):
        shared = found[one].keys() & found[other].keys()
        report(f"  the same from {one} and {other}", len(shared))
        apart = [abs(int(found[one][it][-2:]) - int(found[other][it][-2:])) for it in shared]
        report("  of those, cited by the same line", sum(found[one][it] == found[other][it] for it in shared))
        report("  cited one line apart", apart.count(1))
    with scratch() as folder, open_library(folder) as library:
        for name, share in zip(("Esukhia", "Wylie"), aligned_shares(library), strict=True):
            report(f"D75 from {name}, share aligned with the other", share)
    for name in WRITERS:
        ratio = _reading(name, 10 * LINES) / _reading(name, LINES)
        report(f"Reading {name}: time for {10 * LINES:,} lines over that for {LINES:,}", ratio, "x")
    for form in TableFormat:
        ratio = _writing(form, 10 * LINES) / _writing(form, LINES)
        report(f"Writing {form}: time for {10 * LINES:,} rows over that for {LINES:,}", ratio, "x")
