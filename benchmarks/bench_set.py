"""Speed and recall on the bench set, and the paper's two tables."""

from pathlib import Path

from benchmarks import reference
from benchmarks.chaos import report_agreement
from benchmarks.driving import compare
from benchmarks.measuring import report, rows, scratch, timed
from tendrel_cli.wiring import open_library


def speed() -> None:
    """The literal pass, both passes, and the published method, each in an empty library."""
    books = reference.files(reference.bench_set())
    with scratch() as folder:
        for profile in ("default", "paper"):  # fills the cache of compiled code
            timed(
                "ingest",
                reference.ROOT / "examples",
                "--profile",
                profile,
                "--data",
                folder / f"warm-{profile}",
            )

        literal = timed("ingest", *books, "--passes", "literal", "--data", folder / "literal")
        report("Literal pass", literal.seconds, "s", most=5)
        report("Literal pass, memory", literal.gigabytes, "GB")
        _recalls("Literal pass", folder / "literal", judged=False)

        both = timed("ingest", *books, "--data", folder / "both")
        report("Both passes", both.seconds, "s", most=90)
        report("Both passes, memory", both.gigabytes, "GB", most=3)
        _recalls("Both passes", folder / "both", judged=True)

        paper = timed("ingest", *books, "--profile", "paper", "--data", folder / "paper")
        report("Paper profile", paper.seconds, "s")
        report("Paper profile, memory", paper.gigabytes, "GB")
        report("Paper profile, time over that of both passes", paper.seconds / both.seconds, "x")
        report("Paper profile, time over that of the literal pass", paper.seconds / literal.seconds, "x")
        _recalls("Paper profile", folder / "paper", judged=False)


def order() -> None:
    """The bench set at once, against its books in reverse and in three ingests, which part the indexes."""
    books = reference.files(reference.bench_set())
    with scratch() as folder:
        timed("ingest", *books, "--data", folder / "forwards")
        for batch in (books[:4:-1], books[4:0:-1], books[:1]):
            timed("ingest", *batch, "--data", folder / "backwards")
        with open_library(folder / "forwards") as one, open_library(folder / "backwards") as other:
            report_agreement(compare(one, other))


def tables() -> None:
    """Tables 1 and 2 of Nehrdich 2020."""
    for row in rows("evaluate", "phrases", reference.GOLD / "phrase_pairs.tsv"):
        judged = (row["method"], row["threshold"]) == ("Tendrel semantic alignment", "cross-validated")
        report(
            f"Phrase F1, {row['method']}, {row['threshold']}", 100 * row["f1"], least=91 if judged else None
        )
    for row in rows("evaluate", "translations", reference.GOLD / "translation_pairs.tsv"):
        report(f"Translations, windows of {row['window']}, {row['pooling']}", 100 * row["precision"], "%")


def _recalls(label: str, folder: Path, *, judged: bool) -> None:
    with open_library(folder) as library:
        from_both_ends = sum(library.parallels(work.id, limit=1).total for work in library.works())
    report(f"{label}, parallels", from_both_ends // 2)
    for measure, gold, least, most in (
        ("links", "cbeta_cf_links", 68, 1),
        ("reworded", "translation_pairs", 45, 2),
    ):
        [row] = rows("evaluate", measure, reference.GOLD / f"{gold}.tsv", "--data", folder)
        found = f"{row['found']} of {row['gold']}, with {row['parallels']:,} parallels"
        report(
            f"{label}, {measure}: recall ({found})", 100 * row["recall"], "%", least=least if judged else None
        )
        decoys = f"{row['decoys_found']} of {row['decoys']}"
        report(
            f"{label}, {measure}: decoys ({decoys})",
            100 * row["decoy_rate"],
            "%",
            most=most if judged else None,
        )
