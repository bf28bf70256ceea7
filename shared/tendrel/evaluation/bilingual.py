"""Scoring what a library finds across languages: searches, alignments and counterparts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tendrel.api.interface import BaseLibrary
from tendrel.contracts import Tokenizer
from tendrel.errors import BadInputError, NotFoundError
from tendrel.evaluation.gold import taisho
from tendrel.evaluation.renderings import Gold, GoldSide
from tendrel.language import Language, listed_languages
from tendrel.records import Hit, Span
from tendrel.requests import Query
from tendrel.runtime.arrays import Array

TOP = 15
LEAST_OVERLAP = 0.5
COVERED = 0.9
"""The looser rule of Felbur et al. 2022, in which a hit may be of any length."""
BANDS = (0.0, 0.1, 0.3, 0.5, 0.7)


class Place(NamedTuple):
    """A span of a work, counted in tokens."""

    work: str
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def shared(self, other: "Place") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start)) * (self.work == other.work)

    def matches(self, gold: "Place") -> bool:
        return self.shared(gold) >= LEAST_OVERLAP * (self.size + gold.size - self.shared(gold))

    def covers(self, gold: "Place") -> bool:
        return self.shared(gold) >= COVERED * gold.size


@dataclass(frozen=True)
class Ranks:
    """The shares of the pairs whose gold passage is among the first so many hits."""

    works: str
    rule: str
    pairs: int
    first: float
    top_5: float
    top_10: float
    top_15: float

    @classmethod
    def of(cls, works: str, rule: str, ranks: Sequence[float]) -> "Ranks":
        return cls(
            works, rule, len(ranks), *(float(np.mean(np.less_equal(ranks, n))) for n in (1, 5, 10, 15))
        )


@dataclass(frozen=True)
class Band:
    """The searches whose best hit has a score from this one up to the next band's."""

    score_from: float
    searches: int
    right: float
    mean_score: float


@dataclass(frozen=True)
class Together:
    pairs: int
    together: float
    """The share whose first side is aligned with half of its second or more."""
    syllables: int
    """The median of what the first side is aligned with. Long sentences would flatter the share."""
    gold_syllables: int


@dataclass(frozen=True)
class Firsts:
    works: int
    first: float
    top_5: float


class BilingualScorer:
    """Gold rows count if the library has their works. A passage that is not in its work is a miss."""

    def __init__(self, library: BaseLibrary, tokenizer: Tokenizer) -> None:
        self._library, self._stored = library, {work.id: work.language for work in library.works()}

        def token_ends(work: str) -> tuple[Array, Array]:
            declared = language if (language := Language(self._stored[work])).is_declared else None
            [tokens] = tokenizer.tokenize([library.text(work).text], (), declared)
            return tokens.ends, tokens.starts

        self._token_ends = cache(token_ends)

    def ranks(self, gold: Sequence[Gold], asking: Query, *, anywhere: bool) -> list[Ranks]:
        """The ranks for all pairs, and then for each pair of works. `asking` has every search's settings."""
        ranks = defaultdict(list)
        for row, found, places in self._searched(gold, asking, anywhere):
            hits = [self._place(hit.target) for hit in found]
            for rule in (Place.matches, Place.covers):
                right = (rank for rank, hit in enumerate(hits, 1) if any(rule(hit, it) for it in places))
                rank = next(right, np.inf)
                for works in ("all", " ".join(side.work for side in row)):
                    ranks[works, rule.__name__].append(rank)
        return [Ranks.of(*key, ranks[key]) for key in sorted(ranks, key=lambda it: it[0] != "all")]

    def bands(self, gold: Sequence[Gold], asking: Query, *, anywhere: bool) -> list[Band]:
        """How often the best hit is right, for each band of scores."""
        outcomes = defaultdict(list)
        for _, hits, places in self._searched(gold, asking, anywhere):
            for best in hits[:1]:
                is_right = any(map(self._place(best.target).matches, places))
                outcomes[max(it for it in BANDS if it <= max(0, best.score))].append((is_right, best.score))
        return [Band(least, len(it), *np.mean(it, axis=0).tolist()) for least, it in sorted(outcomes.items())]

    def together(self, gold: Sequence[Gold]) -> Together:
        """How often an alignment joins the gold's two sides. Works that are not aligned yet are aligned."""
        rows, beads = self._held(gold), {}
        for pair in dict.fromkeys(works for _, works in rows):
            self._library.finish([self._library.align(*pair)])
            sides = (
                sorted(filter(None, it.sides), key=lambda span: span.work != pair[0])
                for it in self._library.sentences(*pair)
            )
            places = [
                [edge for span in both for edge in self._place(span)[1:]] for both in sides if len(both) > 1
            ]
            beads[pair] = np.array(places, np.int64).reshape(-1, 4)
        outcomes = []
        for (first, second), works in rows:
            tried, wanted, edges = [(False, 0, 0)], self._places(second, works[1]), beads[works]
            for place in self._places(first, works[0]):
                starts, ends = edges[(edges[:, 0] < place.end) & (edges[:, 1] > place.start), 2:].T
                for it in wanted:
                    shared = (np.minimum(ends, it.end) - np.maximum(starts, it.start)).clip(0).sum()
                    tried.append((shared >= LEAST_OVERLAP * it.size, (ends - starts).sum(), it.size))
            outcomes.append(max(tried))
        right, *sizes = np.array(outcomes).T
        return Together(len(rows), float(right.mean()), *(int(np.median(it)) for it in sizes))

    def firsts(self, gold: Sequence[Gold], to: Language) -> Firsts:
        """A work may be in several rows, and then any of its partners is right."""
        partners, side = defaultdict(set), _side_sought(gold[0], to)
        for _, works in self._held(gold):
            partners[works[1 - side]].add(works[side])
        ranks = []
        for work, right in partners.items():
            found = enumerate(self._library.counterparts(work, to=gold[0][side].language), 1)
            ranks.append(next((rank for rank, other in found if other.work in right), np.inf))
        return Firsts(len(ranks), *(float(np.mean(np.less_equal(ranks, n))) for n in (1, 5)))

    def _searched(
        self, gold: Sequence[Gold], asking: Query, anywhere: bool
    ) -> Iterator[tuple[Gold, list[Hit], list[Place]]]:
        """Each row with its hits, and the places that would be right."""
        side = _side_sought(gold[0], asking.to)
        for row, works in self._held(gold):
            asked, sought = row[1 - side], row[side]
            fields = {"text": asked.text, "language": asked.language, "to": sought.language, "term": False}
            query = asking.model_copy(
                update=fields | {"include": [] if anywhere else [works[side]], "top": TOP}
            )
            yield row, list(self._library.search(query)), self._places(sought, works[side])

    def _held(self, gold: Sequence[Gold]) -> list[tuple[Gold, tuple[str, str]]]:
        """The rows whose works the library has, each with their ids there."""

        def stored(side: GoldSide) -> str:
            return side.work if side.work in self._stored else taisho(side.work)

        named = ((row, (stored(row[0]), stored(row[1]))) for row in gold)
        if not (held := [(row, works) for row, works in named if self._stored.keys() >= set(works)]):
            raise NotFoundError(
                f"The library has no pair of works that the gold names, such as {gold[0][0].work} and "
                f"{gold[0][1].work}. Ingest them under those ids."
            )
        return held

    def _places(self, side: GoldSide, work: str) -> list[Place]:
        """The gold's own place, or else each where the work has the text, or else the longest near match."""
        if side.span:
            return [self._tokens(work, *side.span)]
        query = Query(text=side.text, language=side.language, include=[work])
        if not (hits := list(self._library.search(query, exact=True))):
            hits = sorted(self._library.search(query), key=lambda hit: hit.score * len(hit.source.text))[-1:]
        return [self._place(hit.target) for hit in hits]

    def _place(self, span: Span) -> Place:
        return self._tokens(span.work, span.start, span.end)

    def _tokens(self, work: str, start: int, end: int) -> Place:
        ends, starts = self._token_ends(work)
        return Place(
            work, int(ends.searchsorted(np.int32(start), "right")), int(starts.searchsorted(np.int32(end)))
        )


def _side_sought(row: Gold, to: Language | None) -> int:
    languages = [side.language for side in row]
    if to is None or to not in languages:
        raise BadInputError(f"The gold has {listed_languages(languages)} to search. Name one with --to.")
    return languages.index(to)
