"""Passages planted in other works, with some of their letters misread as by OCR."""

import random
from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks import reference
from benchmarks.measuring import report, scratch
from tendrel.language import has_letters, letters_only
from tendrel.library import Library
from tendrel.requests import Book, ParallelFilter
from tendrel_cli.wiring import open_library
from tendrel_tokenizer.splitting import split

TOKENS = 30
MISREAD = 0.05
PASSAGES = 400
WORKS = {
    "Chinese": (["T0374", "T1558", "T1830", "T1776"], "T0262"),
    "Tibetan": (["D3860", "D3862", "D3824", "D176"], "D113"),
}
"""The works that passages are taken from, and the one in which they are planted."""


@dataclass(frozen=True)
class Plant:
    donor: str
    taken: range
    planted: range


def plant(donors: Mapping[str, str], host: str, count: int, seed: int) -> tuple[str, list[Plant]]:
    """The host with passages from random places in the donors, and where each came from and went."""
    rng = random.Random(seed)
    tokens = {work: split(text)[0] for work, text in donors.items()}
    letters = letters_only(host)
    cuts = sorted(rng.sample(split(host)[0].starts.tolist(), count))
    grown, plants = "", []
    for previous, cut in zip([0, *cuts], cuts, strict=False):
        donor = rng.choice(sorted(donors))
        first = rng.randrange(len(tokens[donor]) - TOKENS)
        taken = range(tokens[donor].starts[first], tokens[donor].starts[first + TOKENS])
        passage = list(donors[donor][taken.start : taken.stop])
        places = [place for place, character in enumerate(passage) if has_letters(character)]
        for place in rng.sample(places, int(MISREAD * len(places) + rng.random())):
            right = passage[place]
            while passage[place] == right:
                passage[place] = rng.choice(letters)
        grown += host[previous:cut]
        plants.append(Plant(donor, taken, range(len(grown), len(grown) + len(passage))))
        grown += "".join(passage)
    return grown + host[cuts[-1] :], plants


def is_found(library: Library, host: str, plant: Plant) -> bool:
    """Whether one parallel covers half of the passage or more, in both works."""

    def covers(start: int, end: int, passage: range) -> bool:
        return 2 * (min(end, passage.stop) - max(start, passage.start)) >= len(passage)

    where = ParallelFilter(include=[plant.donor], start=plant.planted.start, end=plant.planted.stop)
    return any(
        covers(p.source.start, p.source.end, plant.planted)
        and covers(p.target.start, p.target.end, plant.taken)
        for p in library.all_parallels(host, where)
    )


def planted() -> None:
    """Passages of 30 tokens with 5% of their letters corrupted."""
    for language, (donors, host) in WORKS.items():
        texts = reference.texts(donors)
        grown, plants = plant(texts, reference.texts([host])[host], PASSAGES, seed=0)
        with scratch() as folder, open_library(folder) as library:
            library.ingest(Book(id=work, text=text) for work, text in {**texts, host: grown}.items())
            found = sum(is_found(library, host, plant) for plant in plants)
        report(
            f"Planted passages found, {language} ({found} of {PASSAGES})",
            100 * found / PASSAGES,
            "%",
            least=95,
        )
