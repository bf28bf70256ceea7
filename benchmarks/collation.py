"""Collation: planted readings, two long editions, many witnesses, and CollateX on the same texts."""

import time
from collections.abc import Sequence
from itertools import combinations

from benchmarks import indic, reference
from benchmarks.measuring import report, scratch, timed
from benchmarks.readings import WORDS, missed, plant, rebuilt
from tendrel.library import Library
from tendrel.options import Pass
from tendrel.requests import Book
from tendrel.witnesses.witness import LONGEST_WITNESS, MOST_TOKENS
from tendrel_cli.wiring import open_library

PLANTED = {"zh": "T0475", "bo": "D176", "sa": "K10vimkn_u", "pi": "dn2"}
COLLATEX_TOKENS = 1000


def collation() -> None:
    """Readings planted in copies of real texts, the time of large collations, and CollateX beside them."""
    with scratch() as folder, open_library(folder) as library:
        for language, work in PLANTED.items():
            copies, sites = plant(_opening(work, language, 20_000), language, 5, seed=1)
            rows = list(library.collate(works := _added(library, language, copies)))
            share = 100 - 100 * len(missed(sites, rows, language)) / len(sites)
            report(f"Of {len(sites)} readings planted in {work}, recovered exactly", share, "%", least=98)
            whole = sum(rebuilt(rows, it) == text for it, text in zip(works, copies, strict=True))
            report("Witnesses that are rebuilt from the table", whole, least=5)
        library.ingest(
            Book(id=it, text=reference.book(it).text, passes=[Pass.LITERAL]) for it in ("T0374", "T0375")
        )
        ten = _added(library, "ten", plant(_opening("T0262", "zh", 10_000), "zh", 10, seed=1)[0])
        fifty = _added(library, "fifty", plant(_opening("T0262", "zh", 10_000), "zh", 50, seed=1)[0])
        _beside_collatex(library)
        for name, works, most in (
            ("T0374 with T0375", ["T0374", "T0375"], 30),
            ("Ten", ten, 10),
            ("Fifty", fifty, None),
        ):
            cost = timed("collate", *works, "--format", "jsonl", "--data", folder)
            report(name + " witnesses of 10,000 tokens" * (len(works) > 2), cost.seconds, "s", most=most)
            report("Its memory", cost.gigabytes, "GB", most=4)
        size = int(0.99 * LONGEST_WITNESS)
        largest = plant(_opening("T1545", "zh", size), "zh", MOST_TOKENS // LONGEST_WITNESS, 1, spacing=200)[
            0
        ]
        cost = timed("collate", *_added(library, "largest", largest), "--format", "jsonl", "--data", folder)
        report(f"{len(largest)} witnesses of {size:,} tokens", cost.seconds, "s")
        report("Its memory", cost.gigabytes, "GB", most=4)


def _opening(work: str, language: str, words: int) -> str:
    text = (indic if language in ("sa", "pi") else reference).book(work).text
    ends = [it.end() for it in WORDS[language].finditer(text)]
    return text[: ends[min(words, len(ends)) - 1]]


def _added(library: Library, name: str, texts: Sequence[str]) -> list[str]:
    """A collation needs no parallels, so the books get a pass that finds none."""
    language = name if name in ("sa", "pi") else None
    books = [
        Book(id=f"{name}-{number}", text=text, language=language, passes=[Pass.VECTORS])
        for number, text in enumerate(texts)
    ]
    return [job.work for job in library.ingest(books)]


def _beside_collatex(library: Library) -> None:
    """Two tokens of different witnesses are joined if a table sets them in one place as the same."""
    import collatex

    copies, _ = plant(_opening("T0262", "zh", COLLATEX_TOKENS), "zh", 5, seed=1)
    works, started = _added(library, "small", copies), time.perf_counter()
    rows = list(library.collate(works))
    report(f"Five witnesses of {COLLATEX_TOKENS:,} tokens", time.perf_counter() - started, "s")
    ours = set()
    for row in rows:
        for group in row.groups:
            spans = [span for work in group if (span := row.readings[work])]
            places = [
                [(it.work, it.start + m.start()) for m in WORDS["zh"].finditer(it.text)] for it in spans
            ]
            ours |= {
                pair for column in zip(*places, strict=False) for pair in combinations(sorted(column), 2)
            }

    witnesses = [
        {"id": work, "tokens": [{"t": it[0], "at": (work, it.start())} for it in WORDS["zh"].finditer(text)]}
        for work, text in zip(works, copies, strict=True)
    ]
    started = time.perf_counter()
    table = collatex.collate({"witnesses": witnesses}, segmentation=False)
    report("The same by CollateX for Python", time.perf_counter() - started, "s")
    theirs = {
        tuple(sorted((one.token_data["at"], other.token_data["at"])))
        for column in table.columns
        for (one,), (other,) in combinations(column.tokens_per_witness.values(), 2)
        if one.token_string == other.token_string
    }
    report(
        "Of CollateX's joined tokens, those that Tendrel joins", 100 * len(ours & theirs) / len(theirs), "%"
    )
    report("Of Tendrel's, those that CollateX joins", 100 * len(ours & theirs) / len(ours), "%")
