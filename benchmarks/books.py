"""The OpenPecha books of the reference data, with the gold that the measures name."""

import json
import lzma
import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from benchmarks import reference
from benchmarks.reference import DATA, ROOT
from tendrel.evaluation.gold import Listed, read_gold
from tendrel.evaluation.layers import on_list
from tendrel.formats.labelled import CLEANED, read_labelled
from tendrel.options import Layer
from tendrel.text.labelled import LabelledBook, pairs

FOLDER = DATA / "layers"
FEWEST_QUOTATIONS = 25
"""A validation book with fewer has most of its quotations unmarked, and would punish finding them."""
LONGEST_NAME = 50
CANONICAL_WORKS = 40
"""Training reads so many works of the Kangyur, and so many of the Tengyur."""
SCORED = {"D3824": 27, "D3860": 27, "D176": 12, "D3871": 10, "D3846": 16}
"""Works on which the finding of chapters is scored, with their numbers of chapters. Training sees none."""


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


def mended(split: str) -> Iterator[LabelledBook]:
    """The books to train or validate on, without two faults of their gold.

    The report's cleaning left some headings displaced, which the realigned gold has in place. And some
    editors marked the name of a source as a quotation.
    """
    for book, record in zip(books(split), records(f"books-{split}"), strict=True):
        layers = dict(book.layers)
        for layer in filter(layers.__contains__, CLEANED):
            choices = (layers[layer], record.get("realigned", {}).get(layer) or layers[layer])
            layers[layer] = min(choices, key=partial(_count_displaced, book.text))
        if marked := layers.pop(Layer.QUOTATION, None):
            quoted = [span for span in marked if not _is_name(book.text, *span)]
            if len(quoted) > len(marked) / 3:  # otherwise the book's real quotations are unmarked
                layers[Layer.QUOTATION] = quoted
        yield LabelledBook(id=book.id, text=book.text, layers=layers)


def _count_displaced(text: str, spans: list[tuple[int, int]]) -> int:
    return sum(bool(re.fullmatch(".?[ཀ-ྼ]་?[ཀ-ྼ་]", text[max(start - 2, 0) : start + 1])) for start, _ in spans)


def _is_name(text: str, start: int, end: int) -> bool:
    return end - start < LONGEST_NAME and not re.search("[ཞཅཤ]ེས|གསུང", text[end - 4 : end + 10])


def canon() -> Iterator[LabelledBook]:
    """Canonical works, which teach what is no heading. None has a chapter's title, and no sūtra a sabche."""
    sutras, sizes = set(reference.kangyur()), reference.sizes()
    fitting = sorted(it for it in sizes if it[0] == "D" and 2000 < sizes[it] < 25_000 and it not in SCORED)
    rng = random.Random(0)
    for are_sutras, absent in ((True, [Layer.CHAPTER, Layer.SABCHE, Layer.TSAWA]), (False, [Layer.CHAPTER])):
        chosen = rng.sample([it for it in fitting if (it in sutras) == are_sutras], CANONICAL_WORKS)
        for work, text in reference.texts(chosen).items():
            yield LabelledBook(id=work, text=text, layers={layer: [] for layer in absent})


if __name__ == "__main__":
    (folder := ROOT / "build" / "books").mkdir(parents=True, exist_ok=True)
    for name, chosen in (("train", chain(mended("train"), canon())), ("val", mended("val"))):
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as output:
            output.writelines(f"{book.model_dump_json()}\n" for book in chosen)
