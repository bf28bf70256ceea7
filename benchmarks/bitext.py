"""The training pairs and the concordance."""

import csv
import lzma
import re
import zlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks import reference
from tendrel.evaluation.gold import taisho

TIBETAN = reference.DATA / "tibetan"
LISTS = TIBETAN / "glossaries"
GLOSSARY = LISTS / "felbur2022-wordpairs.tsv"
INDIC = reference.DATA / "indic"
FIRST = TIBETAN / "bitext/mitra-parallel-zh-bo.tsv.xz"
FURTHER = TIBETAN / "bitext/mitra-parallel-zh-bo-more.tsv.xz"
BITEXTS = (FIRST, FURTHER, INDIC / "bitext/mitra-sa-bo.tsv.xz", INDIC / "bitext/mitra-sa-zh.tsv.xz")
IN_GOLD = {
    *("K10vimkn_u", "K10bsu061_u", "K12bsu035_u", "T06pskvbhu", "T06bsa065_u"),
    *("T07vakobhau", "T07vakobhku", "T07yabhkvyu"),
    *(f"D{it}" for it in (56, 71, 75, 79, 176, 341, 555, 556, 557, 4059, 4064, 4066, 4067, 4068, 4421)),
    *(f"D{it}" for it in range(4089, 4097)),
    *(f"T{it:04}" for it in (202, 328, 329, 340, 474, 475, 476, 663, 664, 665, *range(1558, 1564))),
    *(f"T{it}" for it in (1612, 1613, 1775, 1776, 1781, 1782, 1821, 1822, 1823, 2777)),
}
"""The works that the reference data holds out, since gold uses them or works that repeat them."""
SMALL = 600
"""Only works with up to so many rows are taken out of the bitext, so that the test costs it little."""


@cache
def rows(path: Path = FIRST) -> list[tuple[str, str, str, str]]:
    """The two works, and the sentence of each."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        cells = [line.rstrip("\n").split("\t") for line in lines][1:]
    works = {work for row in cells for work in row[:2]}
    names = {it: taisho(it) if re.fullmatch(r"T\d+[a-zA-Z]?", it) else it for it in works}
    return [(names[work], names[other], ours, theirs) for work, other, ours, theirs in cells]


@cache
def _concordance() -> list[tuple[str, str, str]]:
    with (TIBETAN / "corpus/concordance.tsv").open(encoding="utf-8") as file:
        table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(taisho(row["zh_work"]), row["bo_work"], row["status"]) for row in table]


def listed() -> list[tuple[str, str]]:
    """The concordance's undoubted pairs, of which the corpora have both works."""
    pairs = (pair for *pair, status in _concordance() if status == "listed")
    return sorted({(a, b) for a, b in pairs if a in reference.catalogue() and b in reference.catalogue()})


def counterparts() -> dict[str, set[str]]:
    """For each work, all that the concordance names with it."""
    named = defaultdict(set)
    for chinese, tibetan, _ in _concordance():
        named[chinese].add(tibetan)
        named[tibetan].add(chinese)
    return named


@cache
def unseen() -> list[tuple[str, str]]:
    """Listed pairs of which training sees neither work: those that the bitext lacks, and some by lot."""
    sizes = Counter(work for row in rows() for work in row[:2])
    return [
        (a, b) for a, b in listed() if max(sizes[a], sizes[b]) <= SMALL * (zlib.crc32(b.encode()) % 5 == 0)
    ]


def withheld() -> set[str]:
    return IN_GOLD | {work for pair in unseen() for work in pair}


def write_training_pairs(folder: Path) -> list[Path]:
    barred, paths = withheld(), [folder / it.stem for it in BITEXTS]
    for source, path in zip(BITEXTS, paths, strict=True):
        with path.open("w", encoding="utf-8") as output:
            output.writelines("\t".join(row) + "\n" for row in rows(source) if barred.isdisjoint(row[:2]))
    return paths
