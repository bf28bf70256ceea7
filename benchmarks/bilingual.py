"""Search, alignment and counterparts across Chinese and Tibetan, with the whole Kangyur in the library."""

import time
from pathlib import Path

import numpy as np

from benchmarks import bitext, reference
from benchmarks.measuring import report, rows, scratch, serving, timed
from tendrel.client import RemoteLibrary
from tendrel.evaluation.gold import Rendering, read_gold
from tendrel.language import Language
from tendrel.requests import Query

PAPER_SET = bitext.TIBETAN / "gold" / "felbur2022-paper-set.tsv"
DEVELOPMENT = bitext.TIBETAN / "gold" / "dev-pairs.tsv"
SECTIONS = {
    "T310(31)": ("恒河上優婆夷會第三十一", "無畏德菩薩會第三十二"),
    "T310(35)": ("善德天子會第三十五", "第三十六善住意天子會"),
}
"""The paper's texts inside the collection T0310: the heading of each, and the next."""
RANKS = {"first": "rank 1", "top_5": "top 5", "top_10": "top 10", "top_15": "top 15"}


def bilingual() -> None:
    """The bundled encoder on the paper's set, the development pairs and the concordance."""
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
        _latency(folder / "library")
        timed("ingest", *sections(folder), "--passes", "vectors", *data)
        report_ranks("Into Chinese, in the known text", PAPER_SET, "--to", "zh", *data, first=75)


def _searches(folder: Path) -> None:
    data = "--data", folder / "library"
    report_ranks("In the known text", PAPER_SET, *data, first=82, top_5=94, top_15=96)
    report_ranks("In the Kangyur", PAPER_SET, "--anywhere", *data, first=50, top_10=70)
    report_ranks("In the Kangyur, exact search", PAPER_SET, "--anywhere", "--exhaustive", *data)
    report_ranks("Into Chinese, in all of T0310 or T0329", PAPER_SET, "--to", "zh", *data)
    report_ranks("Development pairs, in the known text", DEVELOPMENT, *data)
    report_ranks("Development pairs, in the Kangyur", DEVELOPMENT, "--anywhere", *data)


def _scores(folder: Path) -> None:
    for place, options in (("the known text", ()), ("the Kangyur", ("--anywhere",))):
        for row in rows("evaluate", "scores", DEVELOPMENT, *options, "--data", folder / "library"):
            label = f"In {place}, best hits that are right, of {row['searches']} from {row['score_from']}"
            report(label, 100 * row["right"], "%")


def _alignments(folder: Path) -> None:
    for name, gold, least in (("the paper's set", PAPER_SET, 90), ("development pairs", DEVELOPMENT, None)):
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


def _latency(library: Path) -> None:
    """Each query once, after one other."""
    times = []
    with serving(library) as (_, url), RemoteLibrary(url) as client:
        for row in (read_gold(DEVELOPMENT, Rendering)[0], *read_gold(PAPER_SET, Rendering)):
            started = time.perf_counter()
            list(client.search(Query(text=row.zh, to=Language.TIBETAN)))
            times.append(1000 * (time.perf_counter() - started))
    report("A search of the Kangyur through the gateway, the first", times[0], "ms")
    report("A search of the Kangyur through the gateway, median", float(np.median(times[1:])), "ms")
    report("A search of the Kangyur, 95th percentile", float(np.percentile(times[1:], 95)), "ms", most=300)
