"""Search, alignment and counterparts across the three languages, with the Kangyur in the library."""

import random
import re
from pathlib import Path

import numpy as np

from benchmarks import bitext, indic, reference
from benchmarks.measuring import report, rows, scratch, timed, write_sample

PAPER_SET = bitext.TIBETAN / "gold" / "felbur2022-paper-set.tsv"
DEVELOPMENT = bitext.TIBETAN / "gold" / "dev-pairs.tsv"
SANSKRIT = bitext.INDIC / "gold" / "sa-bo.tsv"
SANSKRIT_WORKS = ("K10vimkn_u", "T06pskvbhu", "T07vakobhau")
VERSE = r"(?:\w{5}[，。；：？！、]){2}\n(?:\w{5}[，。；：？！、]){2}"
BAND_SEARCHES = 10
"""A band with fewer searches is reported, and not judged."""
SECTIONS = {
    "T310(31)": ("恒河上優婆夷會第三十一", "無畏德菩薩會第三十二"),
    "T310(35)": ("善德天子會第三十五", "第三十六善住意天子會"),
}
"""The paper's texts inside the collection T0310: the heading of each, and the next."""
RANKS = {"first": "rank 1", "top_5": "top 5", "top_10": "top 10", "top_15": "top 15"}


def bilingual() -> None:
    """The bundled encoder on the paper's set, development pairs, Sanskrit gold and the concordance."""
    with scratch() as folder:
        data = "--data", folder / "library"
        timed("ingest", reference.ROOT / "examples", "--data", folder / "warm")
        cost = timed("ingest", *reference.files(reference.kangyur()), "--passes", "vectors", *data)
        report("Kangyur, vectors pass", cost.seconds / 60, "min", most=15)
        report("Kangyur, vectors pass, memory", cost.gigabytes, "GB")
        chinese = {"T0202", "T0310", "T0329", *(work for work, _ in bitext.unseen())}
        timed("ingest", *reference.files(sorted(chinese)), "--passes", "vectors", *data)
        _searches(folder)
        _scores(folder)
        _alignments(folder)
        _counterparts(folder)
        timed("ingest", *sections(folder), "--passes", "vectors", *data)
        report_ranks("Into Chinese, in the known text", PAPER_SET, "--to", "zh", *data, first=75)
        _rows(folder)
        _sanskrit(folder)


def _searches(folder: Path) -> None:
    data = "--data", folder / "library"
    report_ranks("In the known text", PAPER_SET, *data, first=80)
    report_ranks("In the Kangyur", PAPER_SET, "--anywhere", *data, first=54, top_10=67)
    report_ranks("In the Kangyur, exact search", PAPER_SET, "--anywhere", "--exhaustive", *data)
    report_ranks("Into Chinese, in all of T0310 or T0329", PAPER_SET, "--to", "zh", *data)
    report_ranks("Development pairs, in the known text", DEVELOPMENT, *data, first=71)
    report_ranks("Development pairs, in the Kangyur", DEVELOPMENT, "--anywhere", *data, first=42)


def _scores(folder: Path) -> None:
    for place, options in (("the known text", ()), ("the Kangyur", ("--anywhere",))):
        report_bands(f"In {place}", DEVELOPMENT, *options, "--data", folder / "library")


def report_bands(label: str, *arguments: object) -> None:
    for row in rows("evaluate", "scores", *arguments):
        band = f"{row['searches']} best hits from {row['score_from']}, of which {row['right']:.0%} are right"
        apart = 100 * abs(row["right"] - row["mean_score"])
        report(
            f"{label}, {band}: points from their score",
            apart,
            most=15 if row["searches"] >= BAND_SEARCHES else None,
        )


def _rows(folder: Path) -> None:
    """Where rows end, and a sample of verses to label."""
    data, works = ("--data", folder / "library"), ("T0476", "D176", "T1564", "D3824")
    timed("ingest", *reference.files(works), "--passes", "vectors", *data)
    aligned = rows("align", *works[:2], *data)
    inside = [
        any(side and side["text"][-1].isalpha() for side in (it["chinese"], it["tibetan"])) for it in aligned
    ]
    report(
        f"Rows of T0476 with D176 that end inside a clause, of {len(aligned):,}",
        100 * float(np.mean(inside)),
        "%",
        most=1,
    )
    pairs = [it for it in rows("align", *works[2:], *data) if it["chinese"] and it["tibetan"]]
    verses = list(re.finditer(VERSE, reference.book("T1564").text))

    def partner(start: int, end: int) -> str:
        return " ".join(
            it["tibetan"]["text"]
            for it in pairs
            if it["chinese"]["start"] < end and start < it["chinese"]["end"]
        )

    write_sample("verses", ((it[0], partner(*it.span())) for it in random.Random(1).sample(verses, 40)))


def _sanskrit(folder: Path) -> None:
    data, gold = ("--data", folder / "library"), (SANSKRIT, "--split", "test")
    tengyur = (work for work in reference.catalogue() if work[0] == "D" and work not in reference.kangyur())
    timed("ingest", *reference.files(tengyur), "--passes", "vectors", *data)
    sanskrit = (indic.folder_of("sa") / f"{work}.txt" for work in SANSKRIT_WORKS)
    timed("ingest", *sanskrit, "--language", "sa", "--passes", "vectors", *data)
    for to in ("bo", "sa"):
        report_ranks(
            f"Sanskrit gold into {to}, in the known text", *gold, "--to", to, *data, first=82, top_5=92
        )
    report_ranks("Sanskrit gold in the Kangyur and the Tengyur's part", *gold, "--anywhere", *data, first=65)
    report_bands("Sanskrit gold in the known text", *gold, *data)
    [row] = rows("evaluate", "align", *gold, *data)
    sizes = f"{row['syllables']} syllables for {row['gold_syllables']}"
    report(f"Aligned together, Sanskrit gold ({sizes})", 100 * row["together"], "%", least=94)


def _alignments(folder: Path) -> None:
    for name, gold, least in (("the paper's set", PAPER_SET, 94), ("development pairs", DEVELOPMENT, None)):
        [row] = rows("evaluate", "align", gold, "--data", folder / "library")
        sizes = f"{row['syllables']} syllables for {row['gold_syllables']}"
        report(f"Aligned together, {name} ({sizes})", 100 * row["together"], "%", least=least)


def report_ranks(label: str, *arguments: object, **targets: float) -> None:
    row = rows("evaluate", "search", *arguments)[0]
    for key, name in RANKS.items():
        report(f"{label}: {name}, of {row['pairs']}", 100 * row[key], "%", least=targets.get(key))


def sections(folder: Path) -> list[Path]:
    collection = reference.book("T0310").text
    for name, headings in SECTIONS.items():
        text = collection[slice(*map(collection.index, headings))]
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return [folder / f"{name}.txt" for name in SECTIONS]


def _counterparts(folder: Path) -> None:
    named = bitext.counterparts()
    pairs = sorted({(work, other) for work, _ in bitext.unseen() for other in named[work]})
    (gold := folder / "unseen.tsv").write_text(
        "".join(f"{a}\t{b}\n" for a, b in [("zh_work", "bo_work"), *pairs])
    )
    [row] = rows("evaluate", "counterparts", gold, "--data", folder / "library")
    report(f"Counterparts of {row['works']} unseen works: rank 1", 100 * row["first"], "%", least=85)
    report("Counterparts: top 5", 100 * row["top_5"], "%")
