"""Scoring what a library finds across Chinese and Tibetan: searches, alignments and counterparts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from tendrel.api.interface import BaseLibrary
from tendrel.contracts import Tokenizer
from tendrel.errors import NotFoundError
from tendrel.evaluation.gold import Rendering, WorkPair, taisho
from tendrel.language import FIRST_PAIR, Language
from tendrel.records import Hit, Span
from tendrel.requests import Query

TOP = 15
LEAST_OVERLAP = 0.5
COVERED = 0.9
"""The looser rule of Felbur et al. 2022, in which a hit may be of any length."""
BANDS = (0.0, 0.1, 0.3, 0.5, 0.7)

W = TypeVar("W", bound=WorkPair)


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


@dataclass(frozen=True)
class Together:
    pairs: int
    together: float
    """The share whose Chinese is aligned with half of its Tibetan or more."""
    syllables: int
    """The median of what the Chinese is aligned with. Long sentences would make the share easy to reach."""
    gold_syllables: int


@dataclass(frozen=True)
class Firsts:
    works: int
    first: float
    top_5: float


class BilingualScorer:
    """Gold rows count if the library has their works. A passage that is not in its work is a miss."""

    def __init__(self, library: BaseLibrary, tokenizer: Tokenizer) -> None:
        self._library, self._stored = library, {work.id for work in library.works()}
        self._token_starts = cache(lambda work: tokenizer.tokenize([library.text(work).text])[0].starts)

    def ranks(self, gold: Sequence[Rendering], asking: Query, *, anywhere: bool) -> list[Ranks]:
        """The ranks for all pairs, and then for each pair of works. `asking` has every search's settings."""
        ranks = defaultdict(list)
        for row, found, places in self._searched(gold, asking, anywhere):
            hits = [self._place(hit.target) for hit in found]
            for rule in (Place.matches, Place.covers):
                right = (rank for rank, hit in enumerate(hits, 1) if any(rule(hit, it) for it in places))
                rank = next(right, np.inf)
                for works in ("all", f"{row.zh_work} {row.bo_work}"):
                    ranks[works, rule.__name__].append(rank)
        return [Ranks.of(*key, ranks[key]) for key in sorted(ranks, key=lambda it: it[0] != "all")]

    def bands(self, gold: Sequence[Rendering], asking: Query, *, anywhere: bool) -> list[Band]:
        """How often the best hit is right, for each band of scores."""
        outcomes = defaultdict(list)
        for _, hits, places in self._searched(gold, asking, anywhere):
            for best in hits[:1]:
                is_right = any(map(self._place(best.target).matches, places))
                outcomes[max(least for least in BANDS if least <= max(0, best.score))].append(is_right)
        return [Band(least, len(it), float(np.mean(it))) for least, it in sorted(outcomes.items())]

    def together(self, gold: Sequence[Rendering]) -> Together:
        """How often an alignment joins the gold's two sides. Works that are not aligned yet are aligned."""
        rows, beads = self._held(gold), {}
        for pair in dict.fromkeys((first, second) for _, first, second in rows):
            self._library.finish([self._library.align(*pair)])
            sides = (it.sides for it in self._library.sentences(*pair))
            beads[pair] = [
                (self._place(ours), self._place(theirs)) for ours, theirs in sides if ours and theirs
            ]
        outcomes = []
        for row, first, second in rows:
            tried, wanted = [(False, 0, 0)], self._places(row.bo, second)
            for place in self._places(row.zh, first):
                partners = [theirs for ours, theirs in beads[first, second] if ours.shared(place)]
                for it in wanted:
                    is_together = sum(map(it.shared, partners)) >= LEAST_OVERLAP * it.size
                    tried.append((is_together, sum(partner.size for partner in partners), it.size))
            outcomes.append(max(tried))
        right, *sizes = np.array(outcomes).T
        return Together(len(rows), float(right.mean()), *(int(np.median(it)) for it in sizes))

    def firsts(self, gold: Sequence[WorkPair], to: Language) -> Firsts:
        """A work may be in several rows, and then any of its partners is right."""
        partners = defaultdict(set)
        for _, *works in self._held(gold):
            asking, sought = works if to is FIRST_PAIR.second else reversed(works)
            partners[asking].add(sought)
        ranks = []
        for work, right in partners.items():
            found = enumerate(self._library.counterparts(work), 1)
            ranks.append(next((rank for rank, other in found if other.work in right), np.inf))
        return Firsts(len(ranks), *(float(np.mean(np.less_equal(ranks, n))) for n in (1, 5)))

    def _searched(
        self, gold: Sequence[Rendering], asking: Query, anywhere: bool
    ) -> Iterator[tuple[Rendering, list[Hit], list[Place]]]:
        """Each row with its hits, and the places that would be right."""
        for row, first, second in self._held(gold):
            text, sought, work = (
                (row.bo, row.zh, first) if asking.to is FIRST_PAIR.first else (row.zh, row.bo, second)
            )
            fields = {"text": text, "include": [] if anywhere else [work], "top": TOP, "term": False}
            yield (
                row,
                list(self._library.search(asking.model_copy(update=fields))),
                self._places(sought, work),
            )

    def _held(self, gold: Sequence[W]) -> list[tuple[W, str, str]]:
        ids = (row.zh_work if row.zh_work in self._stored else taisho(row.zh_work) for row in gold)
        named = ((row, work, row.bo_work) for row, work in zip(gold, ids, strict=True))
        if not (held := [it for it in named if self._stored.issuperset(it[1:])]):
            raise NotFoundError(
                f"The library has no pair of works that the gold names, such as {gold[0].zh_work} and "
                f"{gold[0].bo_work}. Ingest them under those ids."
            )
        return held

    def _places(self, text: str, work: str) -> list[Place]:
        """Each place where the work has the text. If it has none, the longest near match."""
        hits = list(self._library.search(Query(text=text, include=[work], exact=True)))
        if not hits:
            near = self._library.search(Query(text=text, include=[work]))
            hits = sorted(near, key=lambda hit: hit.score * len(hit.source.text))[-1:]
        return [self._place(hit.target) for hit in hits]

    def _place(self, span: Span) -> Place:
        return Place(
            span.work, *np.searchsorted(self._token_starts(span.work), [span.start, span.end]).tolist()
        )
