"""The OpenPecha books of the reference data, with the gold that the measures name."""

import json
import lzma
from collections.abc import Iterator
from typing import Any

from benchmarks.reference import DATA, ROOT
from tendrel.evaluation.gold import Listed, read_gold
from tendrel.evaluation.layers import on_list
from tendrel.formats.labelled import CLEANED, read_labelled
from tendrel.options import Layer
from tendrel.text.labelled import LabelledBook, pairs

FOLDER = DATA / "layers"
FEWEST_QUOTATIONS = 25
"""A validation book with fewer has most of its quotations unmarked, and would punish finding them."""


def records(name: str) -> Iterator[dict[str, Any]]:
    with lzma.open(FOLDER / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def books(split: str) -> list[LabelledBook]:
    lists, found = read_gold(FOLDER / "splits.tsv", Listed), read_labelled(FOLDER / f"books-{split}.jsonl.xz")
    if split == "test":
        return [on_list(book, lists, split) for book in found]
    kept = {(it.layer, it.book) for it in lists}

    def counts(book: LabelledBook, layer: Layer) -> bool:
        if split == "val" and layer in (Layer.TSAWA, *CLEANED):
            return (layer, book.id) in kept
        return len(pairs(book.layers, layer)) >= (
            FEWEST_QUOTATIONS if (split, layer) == ("val", "quotation") else 1
        )

    return [
        it.model_copy(
            update={"layers": {layer: it.layers.get(layer, []) for layer in Layer if counts(it, layer)}}
        )
        for it in found
    ]


if __name__ == "__main__":
    (folder := ROOT / "build" / "books").mkdir(parents=True, exist_ok=True)
    for name in ("train", "val"):
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as output:
            output.writelines(f"{book.model_dump_json()}\n" for book in books(name))
