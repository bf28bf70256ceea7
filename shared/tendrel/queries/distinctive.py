"""The wordings that one set of works has and another lacks, or that two sets share against a third."""

from collections.abc import Sequence

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import Language
from tendrel.queries.counts import rate
from tendrel.records import Distinctive, DistinctiveWording, WorkSet
from tendrel.requests import Contrast, Scope
from tendrel.runtime import notices
from tendrel.runtime.arrays import Array
from tendrel.store.files import Files, ServedRevision, batches_of
from tendrel.text.ngrams import Corpus, Runs, count_elsewhere, count_runs, log_likelihood, without_nested
from tendrel.text.spelling import fine_ids
from tendrel.text.tokens import LACUNA
from tendrel.upkeep.upgrade import require_new_tokens

MOST_TOKENS = 32_000_000
"""In the works whose wordings are listed, which are all in memory at once. The others are read in batches."""
BATCH_TOKENS = 8_000_000
"""Arrow builds its table of the wordings anew for each batch, so a smaller one costs time."""

Works = Sequence[ServedRevision]


def find_distinctive(context: Context, asked: Contrast) -> Distinctive:
    require_new_tokens(context)
    ours, sharing, others = _three_sets(context, asked)
    listed = [*ours, *sharing]
    if (size := _tokens(listed)) > MOST_TOKENS:
        raise TooLargeError(
            f"The works whose wordings are to be listed have {size:,} tokens, and the limit is "
            f"{MOST_TOKENS:,}. Choose fewer. The works that they are set against have no limit."
        )
    corpus = _corpus(context.files, listed)
    levels = count_runs(corpus, len(ours), asked.max_length + 1, asked.min_count, asked.min_works)
    against = [np.zeros(len(runs), np.int64) for runs in levels[:-1]]
    for batch in batches_of(others, BATCH_TOKENS):
        counts = count_elsewhere(levels[:-1], _corpus(context.files, batch).ids)
        against = list(map(np.add, against, counts))

    most = np.inf if asked.max_against is None else asked.max_against
    chosen = [(counts <= most) & (length >= asked.min_length) for length, counts in enumerate(against, 1)]
    if not asked.nested:
        chosen = without_nested(levels, chosen, shortest_only=asked.max_against is not None)
    runs = Runs.concatenate([level[mask] for level, mask in zip(levels, chosen, strict=False)])
    theirs = np.concatenate([counts[mask] for counts, mask in zip(against, chosen, strict=True)])
    lengths = np.repeat(np.arange(1, len(chosen) + 1), [np.count_nonzero(mask) for mask in chosen])
    sets = [WorkSet(works=len(works), tokens=_tokens(works)) for works in (ours, sharing, others)]
    keyness = log_likelihood(runs.total, size, theirs, sets[2].tokens)

    def wording(row: int) -> DistinctiveWording:
        number = int(np.searchsorted(corpus.bounds, runs.first[row], "right")) - 1
        work, start = listed[number], int(runs.first[row] - corpus.bounds[number])
        tokens, cut = context.files.tokens(work.revision), context.files.text(work.revision).cut
        starts, ends = (it[start : start + lengths[row]].tolist() for it in (tokens.starts, tokens.ends))
        joiner = list(Language)[tokens.languages[start]].rules.letters.JOINER
        (count, shared), (works, shared_works) = runs.counts[row].tolist(), runs.texts[row].tolist()
        joints = ["", *(joiner * (start > end) for start, end in zip(starts[1:], ends, strict=False))]
        written = ("".join(cut(*token).split()) for token in zip(starts, ends, strict=True))
        return DistinctiveWording(
            text="".join(map(str.__add__, joints, written)),
            length=len(starts),
            keyness=round(keyness[row], 2),
            count=count,
            works=works,
            rate=rate(count, sets[0].tokens),
            shared_count=shared if sharing else None,
            shared_works=shared_works if sharing else None,
            against_count=int(theirs[row]),
            against_rate=rate(int(theirs[row]), sets[2].tokens),
            first=context.files.span(work, starts[0], ends[-1]),
        )

    best = np.lexsort((lengths, runs.first, -runs.total, -keyness.round(6)))[: asked.top]
    return Distinctive(
        items=list(map(wording, best.tolist())),
        total=len(runs),
        works=sets[0],
        shared_with=sets[1] if sharing else None,
        against=sets[2],
    )


def _three_sets(context: Context, asked: Contrast) -> tuple[Works, Works, Works]:
    """A work is only in the first set that admits it. The later sets keep to the first one's languages."""
    visible = context.visible_works()
    if not (ours := visible.within(asked.works)):
        raise BadInputError("No work is among those whose wordings are to be listed. Choose others.")
    taken, languages = set(ours), {work.language for work in ours}

    def further(scope: Scope, role: str, *, may_be_empty: bool = False) -> Works:
        admitted = [work for work in visible.within(scope) if work.language in languages]
        works = [work for work in admitted if work not in taken]
        if not works and not may_be_empty:
            raise BadInputError(f"No other work in the same language is among those {role}. Choose others.")
        if len(works) < len(admitted) and (scope.include or scope.include_category or scope.author):
            notices.tell(
                f"Works that were chosen twice are left out of those {role}: {len(admitted) - len(works):,}."
            )
        taken.update(works)
        return works

    sharing = further(asked.shared_with, "that are to share the wordings") if asked.shared_with else []
    is_intersection = bool(sharing) and asked.against == Scope()
    return (
        ours,
        sharing,
        further(asked.against, "that the wordings are set against", may_be_empty=is_intersection),
    )


def _tokens(works: Works) -> int:
    return sum(work.tokens for work in works)


def _corpus(files: Files, works: Works) -> Corpus:
    return Corpus.of([_ids(files, work) for work in works])


def _ids(files: Files, work: ServedRevision) -> Array:
    """They tell apart the characters that share a token id. No wording runs into a lacuna."""
    tokens = files.tokens(work.revision)
    return np.where(tokens.ids == ord(LACUNA), np.uint32(0), fine_ids(tokens))
