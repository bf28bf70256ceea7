"""What the whole canons' parallels find of what scholars have listed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from random import Random

import numpy as np

from benchmarks import books, reference
from benchmarks.canon.ingests import derge, taisho_literal
from benchmarks.canon.libraries import DERGE, FOLDER, TAISHO
from benchmarks.measuring import report, rows
from tendrel.evaluation.audit import audit
from tendrel.evaluation.gold import Row, read_gold
from tendrel.library import Library
from tendrel.options import Layer, Pass
from tendrel.records import LayerSpan
from tendrel.requests import Book, LayerFilter, ParallelFilter
from tendrel_cli.output import plain
from tendrel_cli.wiring import open_library

HEADING = re.compile("^（[〇一二三四五六七八九十]+）", re.MULTILINE)
LONGEST_SUTRA = 5000
"""In code points, where no numbered heading ends it sooner."""
LEAST_COVERED = 0.25
"""Of a sūtra. Its opening and closing formulas alone are less."""
DECOY_ROWS = 100
LAST_SOUND_SUTRA = 91
"""The later ones stand out of order in the reference data's list, and are paired with unrelated sūtras."""
SHORTEST_QUOTATION = 30
"""Code points. Most shorter spans of the gold are the names of sources."""


class Agama(Row):
    bza_sutra: int
    line_t0100: int
    work_b: str
    line_b: int


def links() -> None:
    """CBETA's editorial links and the rival translations, in the Taishō with the passes that it has had."""
    taisho_literal()
    for measure, gold, least in (("links", "cbeta_cf_links", 60), ("reworded", "translation_pairs", None)):
        [row] = rows("evaluate", measure, reference.GOLD / f"{gold}.tsv", "--data", TAISHO)
        found = f"{row['found']} of {row['gold']}, with {row['parallels']:,} parallels"
        report(f"Taishō, {measure}: recall ({found})", 100 * row["recall"], "%", least=least)
        report(f"Taishō, {measure}: decoys", 100 * row["decoy_rate"], "%", most=least and 1)


def agamas() -> None:
    """Bingenheimer's parallels of the sūtras of T0100. A decoy has the other sūtra of a row far away."""
    taisho_literal()
    listed = read_gold(reference.GOLD / "agama_bza_parallels.tsv", Agama)
    gold = [row for row in listed if row.work_b in reference.catalogue()]
    with open_library(TAISHO, create=False) as library:
        found, decoys = (
            np.array([_covered(library, *pair) for pair in zip(gold, others, strict=True)])
            for others in (gold, gold[DECOY_ROWS:] + gold[:DECOY_ROWS])
        )
    for name, shares in {
        "parallels": found,
        f"parallels of sūtras 1 to {LAST_SOUND_SUTRA}": found[
            [it.bza_sutra <= LAST_SOUND_SUTRA for it in gold]
        ],
        "decoys": decoys,
    }.items():
        report(f"Āgama {name}, of {len(shares)}: with any parallel", int((shares > 0).sum()))
        report(f"Āgama {name}: with a quarter of the sūtra covered", int((shares >= LEAST_COVERED).sum()))


def sources() -> None:
    """The gold quotations of the validation books, linked into the Derge canon."""
    derge("literal")
    with open_library(DERGE, create=False) as library:
        quotations = list(_quotations(library))
    long = [it for it in quotations if it.end - it.start >= SHORTEST_QUOTATION]
    for name, chosen in (("Gold quotations", quotations), ("Those of 30 characters or more", long)):
        linked = sum(bool(it.sources) for it in chosen)
        report(f"{name}, of {len(chosen):,}: with a source in the canon", 100 * linked / len(chosen), "%")
    with (sample := FOLDER / "sources.txt").open("w", encoding="utf-8") as file:
        for it in Random(0).sample([it for it in quotations if it.sources], 50):
            [source] = it.sources or ()
            before = _texts()[it.work][max(it.start - 60, 0) : it.start]
            lines = f"{before} ⟦{it.text}⟧", f"{source.target.work} {source.title} ⟦{source.target.text}⟧"
            print(*map(plain, lines), sep="\n", end="\n\n", file=file)
    print(f"50 of the links are in {sample}, to be read.")


@cache
def _texts() -> dict[str, str]:
    return {book.id: book.text for book in books.books("val")}


def _quotations(library: Library) -> Iterator[LayerSpan]:
    """Each book is in the library alone, so that none is the source of another."""
    for book in books.books("val"):
        if book.layers.get(Layer.QUOTATION):
            marked = {"quotation": audit(book).layers[Layer.QUOTATION]}
            library.ingest([Book(id=book.id, text=book.text, layers=marked, passes=[Pass.LITERAL])])
            yield from library.layers(book.id, LayerFilter(layer=["quotation"]))
            library.remove(book.id)


def _covered(library: Library, row: Agama, other: Agama) -> float:
    (start, end), (first, last) = _sutra("T0100", row.line_t0100), _sutra(other.work_b, other.line_b)
    is_covered = np.zeros(end, bool)
    for it in library.all_parallels("T0100", ParallelFilter(start=start, end=end, include=[other.work_b])):
        if first <= (it.target.start + it.target.end) // 2 < last:
            is_covered[it.source.start : it.source.end] = True
    return float(is_covered[start:].mean())


def _sutra(work: str, line: int) -> tuple[int, int]:
    lines, headings = _layout(work)
    start = lines[line - 1]
    return start, min(headings[bisect_right(headings, start)], start + LONGEST_SUTRA)


@cache
def _layout(work: str) -> tuple[list[int], list[int]]:
    text = reference.book(work).text
    lines = [0, *(it.end() for it in re.finditer("\n", text))]
    return lines, [*(it.start() for it in HEADING.finditer(text)), len(text)]
