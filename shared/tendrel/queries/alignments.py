"""Reading stored sentence alignments."""

from collections.abc import Sequence

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.queries.cursors import LazyList
from tendrel.records import Alignment, SentencePair, Span
from tendrel.runtime.arrays import Array
from tendrel.store import alignments
from tendrel.store.files import ServedRevision

_OPENING = "“‘(" + "".join(language.rules.clauses.OPENING for language in Language)


class AlignedSentences(LazyList[SentencePair]):
    """In the order of the work whose language comes first. Their text is cut only when they are read."""

    def __init__(
        self, context: Context, work: str, other: str, start: int = 0, end: int | None = None
    ) -> None:
        """Choose the rows that overlap a range of `work`, and the omissions that lie in it."""
        if end is not None and end < start:
            raise BadInputError(f"The range ends at {end}, before it starts at {start}.")
        self._files, self._works = context.files, context.visible_works().bilingual(work, other)
        with context.database.autocommit() as connection:
            stored = alignments.read(connection, *(served.revision for served in self._works))
        if not stored:
            raise NotFoundError(
                f"{work} and {other} have not been aligned, as they are now. Align them first."
            )
        for served in self._works:  # held from now on, so that no removal stops the reading
            self._files.text(served.revision), self._files.tokens(served.revision)
        self._model = stored.model
        beads = stored.in_tokens([self._files.tokens(served.revision) for served in self._works])
        self._sides = list(zip(("first", "second"), self._works, strict=True))
        if self._works[0] != context.visible_works()[work]:
            self._sides.reverse()
        side, served = self._sides[0]
        tokens, last = self._files.tokens(served.revision), served.characters
        starts = np.append(tokens.starts, last)[getattr(beads, f"{side}_start")]
        ends = np.maximum(tokens.ends[getattr(beads, f"{side}_end") - 1], starts + 1)
        self._beads = beads[
            (ends > min(start, last)) & (starts < (last + 1 if end is None else min(end, last)))
        ]
        super().__init__(len(self._beads), self._pair)

    def summary(self) -> Alignment:
        beads = self._beads
        sizes = np.stack([beads.first_end - beads.first_start, beads.second_end - beads.second_start])
        is_pair = sizes.all(axis=0)
        shares = sizes[:, is_pair].sum(axis=1) / [len(self._files.tokens(it.revision)) for it in self._works]
        return Alignment.between(
            [work.work for work in self._works],
            [round(share, 4) for share in shares],
            model=self._model,
            pairs=int(is_pair.sum()),
            omissions=int((~is_pair).sum()),
            sections=int(beads.section.max(initial=0)),
            score=round(float(beads.score[is_pair].sum()) / max(1, int(is_pair.sum())), 4),
        )

    def links(self) -> Array:
        """int[n, 4]: the start and end of each pair in `work`, and in the other. Omissions are left out."""
        beads = self._beads
        beads = beads[(beads.first_start < beads.first_end) & (beads.second_start < beads.second_end)]
        offsets = (
            self._files.tokens(work.revision).offsets(
                getattr(beads, f"{side}_start"), getattr(beads, f"{side}_end")
            )
            for side, work in self._sides
        )
        return np.column_stack([column for side in offsets for column in side])

    def _pair(self, row: int) -> SentencePair:
        beads = self._beads
        first = self._span(self._works[0], beads.first_start[row], beads.first_end[row])
        second = self._span(self._works[1], beads.second_start[row], beads.second_end[row])
        score = round(float(beads.score[row]), 4) if first and second else None
        return SentencePair.between(first, second, score, int(beads.section[row]))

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
        return low + len(gap[:opening].rstrip()), low + opening


def list_sentences(
    context: Context, work: str, other: str, start: int, end: int | None
) -> Sequence[SentencePair]:
    return AlignedSentences(context, work, other, start, end)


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
