"""The training pairs and the concordance."""

import csv
import lzma
import zlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks import reference
from tendrel.evaluation.gold import taisho

TIBETAN = reference.DATA / "tibetan"
LISTS = TIBETAN / "glossaries"
GLOSSARY = LISTS / "felbur2022-wordpairs.tsv"
IN_GOLD = {"D56", "D71", "D75", "D79", "D341", "D555", "D556", "D557"} | {
    f"T{number:04}" for number in (328, 329, 340, 474, 475, 476, 1558, 1559)
}
SMALL = 600
"""Only works with up to so many rows are taken out of the bitext, so that the test costs it little."""


@cache
def rows() -> list[tuple[str, str, str, str]]:
    """The two works, the Chinese and the Tibetan."""
    with lzma.open(TIBETAN / "bitext/mitra-parallel-zh-bo.tsv.xz", "rt", encoding="utf-8") as lines:
        cells = [line.rstrip("\n").split("\t") for line in lines][1:]
    names = {work: taisho(work) for work in {row[0] for row in cells}}
    return [(names[work], other, chinese, tibetan) for work, other, chinese, tibetan in cells]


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


def write_training_pairs(path: Path) -> None:
    barred = withheld()
    with path.open("w", encoding="utf-8") as output:
        output.writelines("\t".join(row) + "\n" for row in rows() if barred.isdisjoint(row[:2]))
