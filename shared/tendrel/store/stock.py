"""Which parallels are stock wording, and so say nothing of what one passage has to do with another.

It is judged from the side of the work that is read, and from its other parallels. The thresholds were set by
reading random parallels of both canons; docs/figures/history.md has what they give on further ones.
"""

import numpy as np

from tendrel.contracts.matches import SpanPairs
from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges, sort_order
from tendrel.store.files import Files, ServedRevision
from tendrel.store.framing import Unwrapped, open_framing, reach_of
from tendrel.text.tokens import ENDS_CLAUSE, STEPS_PER_BIT, Tokens

LONGEST_HEADING = 40
"""Scaffolding counts for its clause, up to so many tokens on either side."""
TELLING_BITS, TELLING_BITS_IF_RARE, TELLING_BITS_IF_LIKELY = 72, 48, 24
"""The surprisal that a parallel needs: that of eight average characters. It needs less if fewer than `FEW`
others have its words, and least if it is a quotation, is in a run, or is between close works."""
FEW, WIDESPREAD, EVERYWHERE = 4, 8, 20
"""Numbers of co-occurrences."""
WORN_BITS_PER_TOKEN, TRITE_BITS_PER_TOKEN = 4.5, 3.3
"""Wording that is so expected is a formula: the first if it is widespread, and the second in any case."""
MOST_WORN_BITS, MOST_TRITE_BITS = 2000, 600
"""A passage that tells more in all is no formula, however plain its words are."""
LIST_BITS, LIST_COOCCURRENCES = 110, 12
"""A short passage that so many have is a standard list."""
REFRAIN, SURE_REFRAIN = 3, 7
"""A passage that one of two works has so often is a refrain. The first is for a short one, in works that are
not close: a commentary repeats what it explains."""
LONGEST_REFRAIN, REFRAIN_BITS = 60, 200
CLOSE_RUNS, CLOSE_SHARE = 10, 0.1
"""Two works are close if so many of their parallels, and such a share of them, are in runs."""
RUN_GAP = 12
"""Parallels are in a run if they follow each other in both works, within so many times `reach_of`."""


def is_stock(files: Files, work: ServedRevision, pairs: SpanPairs, cooccurrences: Array) -> Array:
    """`pairs` are in code points, and in the order of their source."""
    if not len(pairs):
        return np.zeros(0, bool)
    tokens, reach = files.tokens(work.revision), reach_of(work)
    starts, ends = tokens.within(pairs.source_start, pairs.source_end)
    is_plain, lengths = ~_scaffolding(files, work, tokens), ends - starts
    plain, bits = (
        _sums(it, starts, ends) for it in (is_plain, is_plain * tokens.surprisal[:, -1] / STEPS_PER_BIT)
    )
    is_quoted = open_framing(files, work).is_opened(pairs.source_start, reach)
    is_own = pairs.target == work.revision
    repeats = np.maximum(
        _depths(pairs.target, pairs.source_start, pairs.source_end),
        _depths(pairs.target, pairs.target_start, pairs.target_end),
    )
    is_in_run = _in_runs(pairs, RUN_GAP * reach) & ~is_own
    is_close = _are_close(pairs.target, is_in_run)
    is_short = (lengths < LONGEST_REFRAIN) & (bits < REFRAIN_BITS)
    is_refrain = np.where(
        is_own, repeats + 1 >= REFRAIN, repeats >= np.where(is_short & ~is_close, REFRAIN, SURE_REFRAIN)
    )
    is_widespread = cooccurrences >= np.where(is_close, EVERYWHERE, WIDESPREAD)
    is_worn = bits < np.where(
        is_widespread,
        np.minimum(WORN_BITS_PER_TOKEN * lengths, MOST_WORN_BITS),
        np.minimum(TRITE_BITS_PER_TOKEN * lengths, MOST_TRITE_BITS),
    )
    is_worn |= (bits < LIST_BITS) & (cooccurrences >= LIST_COOCCURRENCES) & ~is_close
    is_sure = is_in_run | is_quoted
    needed = np.select(
        [is_sure | is_close, cooccurrences < FEW],
        [TELLING_BITS_IF_LIKELY, TELLING_BITS_IF_RARE],
        TELLING_BITS,
    )
    return np.asarray((2 * plain < lengths) | (bits < needed) | ((is_refrain | is_worn) & ~is_sure))


def _are_close(partners: Array, is_in_run: Array) -> Array:
    in_runs = np.bincount(partners, is_in_run)
    return np.asarray((in_runs >= np.maximum(CLOSE_RUNS, CLOSE_SHARE * np.bincount(partners)))[partners])


def _sums(values: Array, starts: Array, ends: Array) -> Array:
    running = np.append(0, np.cumsum(values))
    return np.asarray(running[ends] - running[starts])


def _scaffolding(files: Files, work: ServedRevision, tokens: Tokens) -> Array:
    """Which tokens lie in a clause of a colophon, a heading or the like."""
    language = Language(work.language)
    spans = Unwrapped(files.text(work.revision), language).matches(language.rules.frames.SCAFFOLDING)
    starts, ends = tokens.within(*spans)
    clause_ends = np.concatenate([[0], np.flatnonzero(tokens.flags & ENDS_CLAUSE) + 1, [len(tokens)]])
    firsts = np.maximum(
        clause_ends[np.searchsorted(clause_ends, starts, "right") - 1], starts - LONGEST_HEADING
    )
    lasts = np.minimum(clause_ends[np.searchsorted(clause_ends, ends)], ends + LONGEST_HEADING)
    marked = np.zeros(len(tokens), bool)
    marked[ranges(firsts, np.maximum(firsts, lasts))] = True
    return marked


def _depths(partners: Array, starts: Array, ends: Array) -> Array:
    """How many spans with the same partner cover each span's middle, itself included."""
    line = partners.astype(np.int64) << 32
    middles = line + (starts + ends) // 2
    order = sort_order(middles)  # sorted values are found several times as fast
    opened, closed = (np.searchsorted(np.sort(line + it), middles[order], "right") for it in (starts, ends))
    depths = np.empty(len(line), np.int32)
    depths[order] = opened - closed
    return depths


def _in_runs(pairs: SpanPairs, gap: int) -> Array:
    """Which parallels the next or the last with the same partner carries on, in both works."""
    order = sort_order(pairs.target)
    ours = pairs[order]
    gaps = ours.source_start[1:] - ours.source_end[:-1], ours.target_start[1:] - ours.target_end[:-1]
    follows = ours.target[1:] == ours.target[:-1]
    for it in gaps:
        follows &= (it >= 0) & (it <= gap)
    found = np.empty(len(pairs), bool)
    found[order] = np.append(follows, False) | np.append(False, follows)
    return found
