"""Root text by evidence: another work's verses, which a commentary has in order with prose between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from tendrel.layers.ordering import longest_rising
from tendrel.layers.structure import verses_of
from tendrel.runtime.arrays import Array, ranges, runs, span_hashes
from tendrel.store.files import Files, ServedRevision
from tendrel.store.views import Rows, View
from tendrel.text.tokens import ENDS_CLAUSE, Tokens

CANDIDATES = 6
"""So many works are tried for the length of what they share, and twice as many for its share of them."""
LEAST_PASSAGES = 3
LEAST_SHARE = 0.35
LEAST_PROSE_SHARE = 0.5
"""A commentary has this share of its root text. Of prose it needs more, and must mark it as quoted."""
PART_PASSAGES = 20
PART_SHARE = 0.5
"""With so many passages it may explain a part of the root text, of which it has this share."""
LEAST_GROWTH = 1.6
"""A commentary is this much longer than what it explains. Another edition is not."""
SLACK = 120
"""In tokens: a gloss may repeat words from so far before or after the place that it has reached."""
SHORTEST_CLAUSE = 5
CLAUSE_SHARE = 0.6
LEAST_SIMILARITY = 75
"""A marked span with no parallel is root text if it is this like the words at its place, in percent."""


@dataclass(frozen=True)
class Root:
    work: ServedRevision
    is_root: Array
    """For each token of the commentary, whether it is this root's text."""
    share: float
    """The share of the root's tokens that the commentary has."""


def candidates(view: View) -> list[ServedRevision]:
    """The works of its language with which a work shares most."""
    lengths = np.bincount(view.rows.partner, view.rows.length, len(view.partners))
    others = {
        it: length
        for it, length in zip(view.partners, lengths.tolist(), strict=True)
        if it != view.source and it.language == view.source.language and length
    }
    by_share = sorted(others, key=lambda it: -others[it] / max(it.tokens, 1))
    return list(
        dict.fromkeys(by_share[: 2 * CANDIDATES] + sorted(others, key=lambda it: -others[it])[:CANDIDATES])
    )


class RootFinder:
    def __init__(self, files: Files, view: View, marked: Array) -> None:
        """`marked[n, 2]` has the spans that are tagged as quotations or root text."""
        self._files, self._view, self._tokens = files, view, files.tokens(view.source.revision)
        self._marked = self._tokens.within(*marked.astype(np.int32).T)
        self._is_marked = _covered(*self._marked, len(self._tokens))
        self._clauses = _clauses(self._tokens)

    def by_evidence(self) -> list[Root]:
        """Verse is tried first, since another commentary on the same verses has them in order too."""
        shorter = (
            it
            for it in candidates(self._view)
            if LEAST_GROWTH * it.tokens < self._view.source.tokens or len(self._rows(it)) >= PART_PASSAGES
        )
        roots: list[Root] = []
        taken = np.zeros(len(self._tokens), bool)
        chains = [(it, chain) for it in shorter if (chain := self._chain(it, taken)) is not None]
        for work, _ in sorted(chains, key=lambda it: (not self._is_verse(it[0]), -len(it[1]))):
            if (chain := self._chain(work, taken)) is not None:
                roots.append(self._root(work, chain))
                taken |= roots[-1].is_root
        return roots

    def named(self, works: Sequence[ServedRevision]) -> list[Root]:
        """Whatever the commentary has of these works is root text, in any order."""
        return [self._root(work, None) for work in works]

    def _rows(self, work: ServedRevision) -> Rows:
        partner = self._view.partners.index(work) if work in self._view.partners else -1
        return self._view.rows[self._view.rows.partner == partner]

    def _matches(self, work: ServedRevision) -> Array:
        """int[n, 4]: the parallels with a work, as spans of tokens here and there."""
        rows, theirs = self._rows(work), self._files.tokens(work.revision)
        here = self._tokens.within(rows.source_start, rows.source_end)
        return np.column_stack([*here, *theirs.within(rows.target_start, rows.target_end)]).astype(np.int64)

    def _in_verse(self, work: ServedRevision) -> Array:
        verses, tokens = verses_of(self._files, work), self._files.tokens(work.revision)
        return _covered(*tokens.within(verses.starts, verses.ends), len(tokens))

    def _is_verse(self, work: ServedRevision) -> bool:
        return bool(self._in_verse(work).mean() >= 0.5)

    def _chain(self, work: ServedRevision, taken: Array) -> Array | None:
        """The matches that keep their order, if they have the shape of a root text in its commentary."""
        matches = self._matches(work)
        matches = matches[_shares(taken, matches[:, 0], matches[:, 1]) < 0.5]
        chain = matches[longest_rising(matches[:, 2].tolist())]
        if len(chain) < LEAST_PASSAGES:
            return None
        covered = int(_covered(chain[:, 2], chain[:, 3], work.tokens).sum())
        ours, theirs = (chain[-1, 1::2] - chain[0, ::2]).tolist()
        between = chain[1:, ::2] - chain[:-1, 1::2]
        has_prose = np.mean(between[:, 0] > np.maximum(between[:, 1], 0) + SHORTEST_CLAUSE) >= 0.5
        is_part = len(chain) >= PART_PASSAGES and covered >= PART_SHARE * theirs
        if not (
            has_prose and ours >= LEAST_GROWTH * theirs and (is_part or covered >= LEAST_SHARE * work.tokens)
        ):
            return None
        is_framed = _shares(self._is_marked, chain[:, 0], chain[:, 1]).mean() >= 0.5
        return (
            chain if self._is_verse(work) or (is_framed and covered >= LEAST_PROSE_SHARE * theirs) else None
        )

    def _root(self, work: ServedRevision, chain: Array | None) -> Root:
        ours, theirs = self._tokens, self._files.tokens(work.revision)
        matches = np.vstack([self._matches(work), self._equal_clauses(theirs)])
        lows, highs = _expected(chain, matches[:, 0], len(theirs))
        matches = matches[(matches[:, 3] > lows) & (matches[:, 2] < highs)]
        if self._is_verse(work):  # its titles and colophons are not root text
            matches = matches[_shares(self._in_verse(work), matches[:, 2], matches[:, 3]) >= 0.5]
        is_matched = _covered(matches[:, 0], matches[:, 1], len(ours))
        firsts, stops = self._clauses
        is_root = np.repeat(_shares(is_matched, firsts, stops) >= CLAUSE_SHARE, stops - firsts)

        starts, ends = (it[_shares(is_root, *self._marked) < 0.5] for it in self._marked)
        near = chain if chain is not None else matches[np.argsort(matches[:, 0], kind="stable")]
        for start, end, low, high in np.column_stack([starts, ends, *_expected(near, starts, 0)]).tolist():
            words, around = (
                ours.ids[start:end].tolist(),
                theirs.ids[low : min(high, low + 20 * SLACK)].tolist(),
            )
            if SHORTEST_CLAUSE <= len(words) <= len(around):
                is_root[start:end] |= fuzz.partial_ratio(words, around, score_cutoff=LEAST_SIMILARITY) > 0
        return Root(work, is_root, float(_covered(matches[:, 2], matches[:, 3], len(theirs)).mean()))

    def _equal_clauses(self, theirs: Tokens) -> Array:
        """As `_matches`. A single line of verse is often too short to be a parallel."""
        (firsts, stops), (their_firsts, their_stops) = self._clauses, _clauses(theirs)
        hashes = span_hashes(theirs.ids, their_firsts, their_stops)
        order, ours = np.argsort(hashes), span_hashes(self._tokens.ids, firsts, stops)
        lows, highs = (np.searchsorted(hashes[order], ours, side) for side in ("left", "right"))
        highs = np.where(stops - firsts >= SHORTEST_CLAUSE, np.minimum(highs, lows + CANDIDATES), lows)
        here, there = np.repeat(np.arange(len(ours)), highs - lows), order[ranges(lows, highs)]
        return np.column_stack([firsts[here], stops[here], their_firsts[there], their_stops[there]])


def _expected(chain: Array | None, places: Array, length: int) -> tuple[Array, Array]:
    """The root's tokens that the commentary has reached at these places. Without a chain, all of them."""
    if chain is None or not len(chain):
        return np.zeros(len(places), np.int64), np.full(len(places), length)
    after = np.searchsorted(chain[:, 0], places, "right")
    lows, highs = chain[np.maximum(after - 1, 0), 2], chain[np.minimum(after, len(chain) - 1), 3]
    return np.maximum(lows - SLACK, 0), highs + SLACK


def _clauses(tokens: Tokens) -> tuple[Array, Array]:
    stops = np.append(np.flatnonzero(tokens.flags[:-1] & ENDS_CLAUSE) + 1, len(tokens))
    return np.append(0, stops[:-1]), stops


def _covered(starts: Array, ends: Array, length: int) -> Array:
    edges = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return np.asarray(np.cumsum(edges[:length]) > 0)


def _shares(is_chosen: Array, starts: Array, ends: Array) -> Array:
    counts = np.append(0, np.cumsum(is_chosen))
    return np.asarray((counts[ends] - counts[starts]) / np.maximum(ends - starts, 1))


def root_spans(tokens: Tokens, is_root: Array, marked: Array) -> tuple[Array, Array]:
    """The share of each marked span that is root text, and int[n, 2]: the root text that none of them has."""
    firsts, stops = tokens.within(*marked.astype(np.int32).T)
    starts, ends = runs(is_root & ~_covered(firsts, stops, len(tokens)))
    is_long = ends - starts >= SHORTEST_CLAUSE
    return _shares(is_root, firsts, stops), np.column_stack(tokens.offsets(starts[is_long], ends[is_long]))
