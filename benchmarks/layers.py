"""The bundled tagger on the report's test books, as they are and worn, and the audit of drifted gold."""

import json
import lzma
from collections.abc import Callable

import numpy as np

from benchmarks import books, reference
from benchmarks.measuring import report, scratch, timed
from tendrel.evaluation.audit import Rule, audit
from tendrel.evaluation.layers import Tally, pooled, score_book
from tendrel.evaluation.wear import Worn
from tendrel.formats.labelled import read_labelled
from tendrel.layers.tagging import tag_text
from tendrel.options import Layer
from tendrel.settings import Settings
from tendrel.text.labelled import LabelledBook, pairs
from tendrel_tagger.service import TaggerService

TARGETS = {"tsawa": 0.92, "sabche": 0.96, "chapter": 0.87, "quotation": 0.82, "yigchung": 0.63}
WORN_TARGETS = {"tsawa": 0.89, "sabche": 0.92, "chapter": 0.78, "quotation": 0.80, "yigchung": 0.61}
WEAR: dict[str, Callable[[Worn], Worn]] = {
    "as they are": lambda text: text,
    "without line breaks": Worn.run_on,
    "wrapped and corrupted": lambda text: (
        text.run_on().wrapped(120).corrupted(0.02, np.random.default_rng(0))
    ),
    "the same with running heads": lambda text: (
        text.run_on()
        .wrapped(120)
        .paged(7, np.random.default_rng(0))
        .corrupted(0.02, np.random.default_rng(0))
    ),
}


def layers() -> None:
    """Layer F1, speed and memory of the bundled tagger, and the repair of drift."""
    tagger, test = TaggerService(Settings()), books.books("test")
    for name, wear in WEAR.items():
        for layer, tally in scores(tagger, [wear(Worn.of(it.text)).book(it) for it in test]).items():
            least = (TARGETS if name == "as they are" else WORN_TARGETS).get(layer)
            report(f"Books {name}, {layer} ({_counts(tally)})", tally.f1, least=least)
    tally = scores(tagger, _qudt())[Layer.QUOTATION]
    report(f"QUDT, quotation ({_counts(tally)})", tally.f1)
    _speed()
    _drift()


def scores(tagger: TaggerService, labelled: list[LabelledBook]) -> dict[Layer, Tally]:
    return pooled(
        score_book(book, tag_text(tagger, book.text, list(book.layers), may_leave=False)[0])
        for book in labelled
        if book.layers
    )


def _counts(tally: Tally) -> str:
    return f"{tally.matched:,} of {tally.gold:,}; {tally.predicted:,} marked"


def _qudt() -> list[LabelledBook]:
    def book(row: dict) -> LabelledBook:
        labels, size = (label for label, _ in row["ground_truth"]), len(row["text"])
        quoted = (span for label, span in zip(labels, row["offsets"], strict=False) if label == "QUOTE")
        spans = np.clip(list(quoted), 0, size).tolist()
        return LabelledBook(id=row["id"], text=row["text"], layers={Layer.QUOTATION: spans})

    with lzma.open(books.FOLDER / "qudt" / "test.jsonl.xz", "rt", encoding="utf-8") as file:
        return [book(json.loads(line)) for line in file]


def _speed() -> None:
    """Of the whole command, on the canon's longest work and on its first tenth."""
    text = reference.book("D8").text
    with scratch() as folder:
        for size in (1000, len(text) // 10, len(text)):
            (file := folder / "book.txt").write_text(text[:size], encoding="utf-8")
            cost = timed("tag", file, "--format", "jsonl")
            if size > 1000:  # that one fills the cache of compiled code
                report(f"Tagging {size:,} characters, a second", round(size / cost.seconds), least=150_000)
                report(f"Tagging {size:,} characters, memory", cost.gigabytes, "GB")


def _drift() -> None:
    """Against the reference data's own automatic repair, which has no more authority than this one."""
    drifted = repaired = spoilt = sound = moved = alike = 0
    for split in ("train", "val"):
        path = books.FOLDER / f"books-{split}.jsonl.xz"
        for raw, record in zip(read_labelled(path, raw=True), books.records(f"books-{split}"), strict=True):
            shifted = {(it.layer, it.before): it.after for it in audit(raw).fixes if it.rule is Rule.SHIFTED}
            if "realigned" not in record:
                sound, spoilt = sound + 1, spoilt + bool(shifted)
                continue
            drifted, repaired = drifted + 1, repaired + bool(shifted)
            for layer in raw.layers:
                theirs = np.array([start for start, _ in record["realigned"].get(layer, [])] or [-9])
                for span in map(tuple, pairs(raw.layers, layer).tolist()):
                    moved += 1
                    alike += int(np.abs(theirs - shifted.get((layer, span), span)[0]).min() <= 2)
    report(f"Books with drift that the audit repairs, of {drifted}", repaired)
    report(f"Other books in which it shifts spans, of {sound}", spoilt)
    report(
        f"Spans within 2 characters of the reference data's repair, of {moved:,}", 100 * alike / moved, "%"
    )
