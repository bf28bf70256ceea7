"""Copies of a text with readings planted in them, and which of those a collation has recovered."""

import random
import re
from collections.abc import Iterable
from typing import NamedTuple

from tendrel.records import CollationRow

WORDS = {
    "zh": re.compile("[\u3400-\u9fff]"),
    "bo": re.compile("[\u0f40-\u0fbc]+"),
    "sa": re.compile(r"[^\W\d_]+"),
    "pi": re.compile(r"[^\W\d_]+"),
}
JOINERS = {"zh": "", "bo": "་", "sa": " ", "pi": " "}
KINDS = ("substitution",) * 4 + ("omission", "addition") * 2 + ("transposition", "long omission")


class Site(NamedTuple):
    kind: str
    places: list[int]
    """Where it begins in each copy."""
    readings: list[list[str]]
    """The words that each copy has there."""


def plant(
    text: str, language: str, copies: int, seed: int, spacing: int = 40
) -> tuple[list[str], list[Site]]:
    """A site has one or two new readings, each in some of the copies. They are the text's own words.

    A reading that could be placed in two ways, as when it begins with the word after it, is not planted.
    """
    rng, found = random.Random(seed), list(WORDS[language].finditer(text))
    words, joiner = [it[0] for it in found], JOINERS[language]
    texts, sites, done, word = [""] * copies, [], 0, 0
    while (word := word + rng.randrange(spacing // 4, 2 * spacing)) < len(words) - 100:
        kind = rng.choice(KINDS)
        size = {"addition": 0, "transposition": 2, "long omission": rng.randrange(15, 80)}.get(
            kind, rng.randint(1, 3)
        )
        old, others = words[word : word + size], []
        for _ in range(rng.choice((1, 1, 2)) if kind in ("substitution", "addition") else 1):
            new = words[(first := rng.randrange(len(words) - 3)) : first + rng.randint(1, 3)]
            others.append([] if "omission" in kind else old[::-1] if kind == "transposition" else new)
        if _is_ambiguous([old, *others], words[word - 1], words[word + size], kind):
            continue
        readings = [old, *others, *rng.choices([old, old, *others], k=copies)][:copies]
        rng.shuffle(readings)
        start, end = found[word].start(), found[word + size].start()
        texts = [it + text[done:start] for it in texts]
        sites.append(Site(kind, list(map(len, texts)), readings))
        tail = text[found[word + size - 1].end() : end] if size else joiner
        texts = [
            it + (text[start:end] if reading is old else joiner.join(reading) + tail * bool(reading))
            for it, reading in zip(texts, readings, strict=True)
        ]
        done, word = end, word + size
    return [it + text[done:] for it in texts], sites


def _is_ambiguous(readings: list[list[str]], before: str, after: str, kind: str) -> bool:
    filled = [it for it in readings if it]
    if kind == "transposition":
        return len({before, *filled[0], after}) < 4
    shares_a_word = len({word for it in filled for word in it}) < sum(len(set(it)) for it in filled)
    return shares_a_word or any(it[0] == after or it[-1] == before for it in filled)


def missed(sites: list[Site], rows: Iterable[CollationRow], language: str) -> list[Site]:
    """A site is recovered if one row has just its words in every copy, at its place."""
    found = set()
    for row in rows:
        spans = list(row.readings.values())
        readings = tuple(tuple(WORDS[language].findall(span.text)) if span else () for span in spans)
        for copy, span in enumerate(spans):
            if span and (first := WORDS[language].search(span.text)):
                found.add((copy, span.start + first.start(), readings))
    return [
        site
        for site in sites
        if not any((*place, tuple(map(tuple, site.readings))) in found for place in enumerate(site.places))
    ]


def rebuilt(rows: Iterable[CollationRow], work: str) -> str:
    return "".join(span.text for row in rows if (span := row.readings[work]))
