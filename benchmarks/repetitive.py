"""Books that repeat themselves: four times the text should take about four times as long."""

from benchmarks import reference
from benchmarks.measuring import report, scratch, timed


def repetitive() -> None:
    """A quarter and the whole of T0220, of D8, and of one phrase a million times."""
    texts = reference.texts(["T0220", "D8"]) | {"One phrase": "南無阿彌陀佛。" * 1_000_000}
    for name, text in texts.items():
        costs = []
        for part in (text[: len(text) // 4], text):
            with scratch() as folder:
                (folder / "book.txt").write_text(part, encoding="utf-8")
                costs.append(timed("ingest", folder / "book.txt", "--data", folder / "library"))
        report(f"{name}, both passes", costs[1].seconds, "s")
        report(f"{name}, memory", costs[1].gigabytes, "GB")
        report(f"{name}, time over that of its first quarter", costs[1].seconds / costs[0].seconds, "x")
