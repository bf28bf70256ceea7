"""The OpenPecha books of the reference data, with the gold that the measures name."""

import csv
import json
import lzma
from collections.abc import Iterator
from functools import cache
from typing import Any

from benchmarks.reference import DATA
from tendrel.layers.labelled import LabelledBook
from tendrel.options import Layer

FOLDER = DATA / "layers"
CLEANED = (Layer.SABCHE, Layer.CHAPTER)
FEWEST_QUOTATIONS = 25
"""A validation book with fewer has most of its quotations unmarked, and would punish finding them."""


def records(name: str) -> Iterator[dict[str, Any]]:
    with lzma.open(FOLDER / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


@cache
def lists() -> dict[tuple[str, str], str]:
    """The report's split of each layer and book."""
    with (FOLDER / "splits.tsv").open(encoding="utf-8") as file:
        return {(row["layer"], row["book"]): row["split"] for row in csv.DictReader(file, delimiter="\t")}


def books(split: str) -> list[LabelledBook]:
    return [_book(record, split) for record in records(f"books-{split}")]


def _book(record: dict[str, Any], split: str) -> LabelledBook:
    layers = {}
    for layer in Layer:
        spans = (record.get("realigned") or record["layers"]).get(layer, [])
        spans = record.get("cleaned", {}).get(layer, spans) if layer in CLEANED else spans
        spans = [(start, min(end, len(record["text"]))) for start, end in spans if start < end]
        listed = lists().get((layer, record["id"]))
        if split == "test" and layer not in (Layer.AUTHOR, Layer.BOOK_TITLE):
            counts = listed == "test"
        elif split == "val" and layer in (Layer.TSAWA, *CLEANED):
            counts = listed is not None
        elif split == "val" and layer is Layer.QUOTATION:
            counts = len(spans) >= FEWEST_QUOTATIONS
        else:
            counts = bool(spans)
        if counts:
            layers[layer] = spans
    return LabelledBook(id=record["id"], text=record["text"], layers=layers)
