"""Reading stored sentence alignments."""

from collections.abc import Sequence

import numpy as np

from tendrel.context import Context
from tendrel.contracts.bilingual import Beads
from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.queries.cursors import LazyList
from tendrel.records import Alignment, FixedPair, SentencePair, Span
from tendrel.runtime.arrays import Array
from tendrel.store import alignments, fixed_pairs
from tendrel.store.files import ServedRevision

LEAST_SCORE = 0.1
LEAST_SHARE = 0.05
LEAST_TOTAL = 0.5
"""Two works hardly translate one text if their pairs are weaker, are a smaller share of both, or have scores
that add up to less."""
FAIR_SCORE, FAIR_SHARE = 0.35, 0.2
"""Nor do they if they fall short of both of these, as two works on one subject may."""
_OPENING = "“‘(" + "".join(language.rules.clauses.OPENING for language in Language)


class AlignedSentences(LazyList[SentencePair]):
    """In the order of the work whose language comes first. Their text is cut only when they are read."""

    def __init__(
        self,
        context: Context,
        work: str,
        other: str,
        start: int = 0,
        end: int | None = None,
        from_row: int = 0,
    ) -> None:
        """Choose the rows that overlap a range of `work`, and the omissions that lie in it."""
        if from_row < 0:
            raise BadInputError(f"There is no row {from_row}. Rows are counted from 0.")
        if end is not None and end < start:
            raise BadInputError(f"The range ends at {end}, before it starts at {start}.")
        self._files, self._works = context.files, context.visible_works().bilingual(work, other)
        with context.database.autocommit() as connection:
            stored = alignments.read(connection, *(served.revision for served in self._works))
            fixes = fixed_pairs.read(connection, self._works[0].work, self._works[1].work, context.clearance)
        if not stored:
            raise NotFoundError(
                f"{work} and {other} have not been aligned, as they are now. Align them first."
            )
        for served in self._works:  # held from now on, so that no removal stops the reading
            self._files.text(served.revision), self._files.tokens(served.revision)
        self._model, self._languages = stored.model, [Language(it.language) for it in self._works]
        placed = fixed_pairs.placed(self._files, [it.revision for it in self._works], fixes)
        self._fixes = dict(zip(map(tuple, placed.beads.edges.T.tolist()), placed.ids, strict=True))
        self._lost_fixes = len(fixes) - len(placed.ids)
        beads = stored.in_tokens([self._files.tokens(served.revision) for served in self._works])
        self._sides = list(zip(("first", "second"), self._works, strict=True))
        if self._works[0] != context.visible_works()[work]:
            self._sides.reverse()
        side, served = self._sides[0]
        tokens, last = self._files.tokens(served.revision), served.characters
        starts = np.append(tokens.starts, last)[getattr(beads, f"{side}_start")]
        ends = np.maximum(tokens.ends[getattr(beads, f"{side}_end") - 1], starts + 1)
        is_chosen = (ends > min(start, last)) & (starts < (last + 1 if end is None else min(end, last)))
        self._numbers = np.flatnonzero(is_chosen & (np.arange(len(beads)) >= min(from_row, len(beads))))
        self._beads = beads[self._numbers]
        super().__init__(len(self._beads), self._pair)

    def summary(self) -> Alignment:
        beads = self._beads
        sizes = np.stack([beads.first_end - beads.first_start, beads.second_end - beads.second_start])
        is_pair = sizes.all(axis=0)
        shares = sizes[:, is_pair].sum(axis=1) / [len(self._files.tokens(it.revision)) for it in self._works]
        total = float(beads.score[is_pair].sum())
        score = total / max(1, int(is_pair.sum()))
        is_slight = score < LEAST_SCORE or shares.max() < LEAST_SHARE or total < LEAST_TOTAL
        works = [work.work for work in self._works]
        warnings = {
            f"{works[0]} and {works[1]} hardly translate the same text: "
            f"{'few of their sentences are' if is_pair.any() else 'none of their sentences is'} alike and in "
            "the same order. List the counterparts of either to find its translation, or fix a pair that you "
            "know.": is_slight or (score < FAIR_SCORE and shares.max() < FAIR_SHARE),
            f"Of the fixed pairs, {self._lost_fixes} no longer have their text in the works, and have no "
            "effect. List the fixes to see which.": self._lost_fixes > 0,
        }
        return Alignment.between(
            works,
            self._languages,
            [round(share, 4) for share in shares],
            model=self._model,
            pairs=int(is_pair.sum()),
            omissions=int((~is_pair).sum()),
            sections=int(beads.section[is_pair].max(initial=0)),
            score=round(score, 4),
            fixes=len(self._fixes),
            warnings=[warning for warning, applies in warnings.items() if applies],
        )

    def beads_of(self, work: ServedRevision) -> Beads:
        """The rows in tokens, with this work as their first side."""
        return self._beads if work == self._works[0] else self._beads.swapped()

    def links(self) -> Array:
        """int[n, 4]: the start and end of each pair in `work`, and in the other. Omissions are left out."""
        beads = self._beads[self._beads.is_pair]
        offsets = (
            self._files.tokens(work.revision).offsets(
                getattr(beads, f"{side}_start"), getattr(beads, f"{side}_end")
            )
            for side, work in self._sides
        )
        return np.column_stack([column for side in offsets for column in side])

    def _pair(self, row: int) -> SentencePair:
        beads = self._beads
        sides = [
            (int(starts[row]), int(ends[row])) if starts[row] < ends[row] else (0, 0)
            for starts, ends in ((beads.first_start, beads.first_end), (beads.second_start, beads.second_end))
        ]
        spans = [self._span(work, *side) for work, side in zip(self._works, sides, strict=True)]
        return SentencePair.between(
            spans,
            self._languages,
            score=round(float(beads.score[row]), 4) if all(spans) else None,
            section=int(beads.section[row]),
            row=int(self._numbers[row]),
            fix=self._fixes.get((*sides[0], *sides[1])),
        )

    def _span(self, work: ServedRevision, start: int, end: int) -> Span | None:
        if start == end:
            return None
        return self._files.span(work, self._between(work, start)[1], self._between(work, end)[0])

    def _between(self, work: ServedRevision, token: int) -> tuple[int, int]:
        """Where the punctuation of the token before this one ends, and where its own begins."""
        tokens = self._files.tokens(work.revision)
        low = int(tokens.ends[token - 1]) if token else 0
        high = int(tokens.starts[token]) if token < len(tokens) else work.characters
        gap = self._files.text(work.revision).cut(low, high)
        opening = min((gap.index(mark) for mark in _OPENING if mark in gap), default=len(gap))
        if token in (0, len(tokens)):  # whatever comes before the first token or after the last is listed too
            opening = len(gap) if token else len(gap) - len(gap.lstrip())
        return low + len(gap[:opening].rstrip()), low + opening


def list_sentences(
    context: Context, work: str, other: str, start: int, end: int | None, from_row: int = 0
) -> Sequence[SentencePair]:
    return AlignedSentences(context, work, other, start, end, from_row)


def list_fixes(context: Context, work: str, other: str) -> list[FixedPair]:
    pair = (visible := context.visible_works()).bilingual(work, other)
    with context.database.autocommit() as connection:
        fixes = fixed_pairs.read(connection, pair[0].work, pair[1].work, context.clearance)
    placed = fixed_pairs.placed(context.files, [it.revision for it in pair], fixes)
    order = 1 if pair[0] == visible[work] else -1
    return [
        FixedPair(
            id=fix.id,
            texts=(fix.first_text, fix.second_text)[::order],
            starts=(fix.first_start, fix.second_start)[::order] if fix.id in placed.ids else None,
        )
        for fix in fixes
    ]


def list_alignments(context: Context, work: str) -> list[Alignment]:
    visible = context.visible_works()
    names = {served.revision: name for name, served in visible.works.items()}
    with context.database.autocommit() as connection:
        pairs = alignments.pairs_with(connection, visible[work].revision)
    shown = sorted((names[a], names[b]) for a, b in pairs if a in names and b in names)
    others = {pair: visible[pair[0] if visible[pair[1]] == visible[work] else pair[1]] for pair in shown}
    return [
        AlignedSentences(context, *pair).summary()
        for pair, other in others.items()
        if visible.can_show(other)
    ]
