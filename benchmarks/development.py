"""The data on which the semantic pass is tuned: rival translations that share no work with the bench set.

Two Chinese sentences count as a pair where the machine-aligned bitext gives both the same Tibetan.
"""

import lzma
from collections import defaultdict

from benchmarks import reference
from benchmarks.measuring import report, scratch
from tendrel.evaluation.gold import Translation
from tendrel.evaluation.recall import reworded_recall
from tendrel.evaluation.stored import stored_results
from tendrel.requests import Book
from tendrel_cli.wiring import open_library

RIVALS = [
    ("T0157", "T0158"),
    ("T0262", "T0263"),
    ("T0585", "T0586"),
    ("T0586", "T0587"),
    ("T0626", "T0627"),
    ("T0658", "T0659"),
    ("T0670", "T0671"),
    ("T0675", "T0676"),
    ("T1592", "T1594"),
    ("T1593", "T1594"),
]


def development_pairs() -> list[Translation]:
    renderings: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    with lzma.open(
        reference.DATA / "tibetan/bitext/mitra-parallel-zh-bo.tsv.xz", "rt", encoding="utf-8"
    ) as lines:
        for line in lines:
            work, tibetan_work, chinese, tibetan = line.rstrip("\n").split("\t")
            renderings[f"T{work[1:]:0>4}"].setdefault((tibetan_work, tibetan), chinese)
    return [
        Translation(work_a=a, work_b=b, phrase_a=phrase, phrase_b=renderings[b][sentence])
        for a, b in RIVALS
        for sentence, phrase in renderings[a].items()
        if sentence in renderings[b]
    ]


def development() -> None:
    """Reworded recall on the development pairs."""
    pairs, texts = development_pairs(), reference.texts(sorted({work for pair in RIVALS for work in pair}))
    with scratch() as folder, open_library(folder) as library:
        library.ingest(Book(id=work, text=text) for work, text in texts.items())
        recall = reworded_recall(pairs, *stored_results(library, pairs))
    found = f"{recall.found} of {recall.gold}, with {recall.parallels:,} parallels"
    report(f"Development pairs: recall ({found})", 100 * recall.recall, "%")
    report("Development pairs: decoys", 100 * recall.decoy_rate, "%")
