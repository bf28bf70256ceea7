"""A work's layers as they stand: the stored spans, with people's corrections laid over them."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError, NotFoundError
from tendrel.layers.inferred import NOTHING, RULES_OF_BORROWING, Inferred, infer
from tendrel.options import Action, ChangeKind, Layer, Origin
from tendrel.records import Correction
from tendrel.requests import Edit
from tendrel.store import catalogue, changes, corrections, spans
from tendrel.store.files import ServedRevision
from tendrel.store.visible_works import VisibleWorks
from tendrel.text.labelled import LabelledBook, Marked

LONGEST_SPAN = 100_000
_ORIGINS = {
    Action.ACCEPT: Origin.ACCEPTED,
    Action.REJECT: Origin.REJECTED,
    Action.MOVE: Origin.MOVED,
    Action.ADD: Origin.ADDED,
}

Place = tuple[str, int, int]


class ReviewedSpan(NamedTuple):
    layer: str
    start: int
    end: int
    confidence: float | None
    model: str | None
    origin: Origin
    correction: int | None = None
    level: int | None = None
    """A heading's level in the outline, if a correction has set it."""


def reviewed_spans(
    connection: Connection,
    work: ServedRevision,
    start: int | None = None,
    end: int | None = None,
    inferred: Inferred = NOTHING,
) -> list[ReviewedSpan]:
    """The spans that overlap a range, rejected ones included, in the order of the text."""
    verdicts = _Verdicts(corrections.read(connection, work.work))
    low, high = start or 0, work.characters if end is None else end
    standing = [it for it in verdicts.shown.values() if it.end > low and it.start < high]
    rows = [it for it in spans.read(connection, work.revision, start, end) if it.layer not in inferred.layers]
    rows += [it for it in inferred.spans if it.end > low and it.start < high]
    for row in rows:
        stored = ReviewedSpan(*row, Origin.PREDICTED if row.model else Origin.IMPORTED)
        if row.model in RULES_OF_BORROWING and verdicts.is_marked_otherwise(stored):
            continue
        left = verdicts.remainder(stored)
        if left and (left == stored or (left.end > low and left.start < high)):
            standing.append(left)
    return sorted(standing, key=lambda it: (it.start, -it.end, it.layer))


class _Verdicts:
    """Corrections name spans by their offsets, so they hold for whatever a later tagger predicts there."""

    def __init__(self, made: Iterable[Correction]) -> None:
        self.shown: dict[Place, ReviewedSpan] = {}
        left: set[Place] = set()
        for it in (it for it in made if it.placed):
            place = (it.layer.value, it.start, it.end)
            level = self.shown[place].level if it.level is None and place in self.shown else it.level or None
            if it.to_end:
                left.add(place)
                self.shown.pop(place, None)
                place = (place[0], it.to_start or 0, it.to_end)
            self.shown[place] = ReviewedSpan(*place, None, None, _ORIGINS[it.action], it.id, level)
        self._places = sorted(left | self.shown.keys())
        self._longest = max((end - start for _, start, end in self._places), default=0)

    def is_marked_otherwise(self, span: ReviewedSpan) -> bool:
        """Whether people have made a quotation of what a rule takes for root text, or the reverse."""
        other = Layer.QUOTATION if span.layer == Layer.TSAWA else Layer.TSAWA
        return any(
            place in self.shown and self.shown[place].origin is not Origin.REJECTED and place[2] > span.start
            for place in self._near(other, span.start, span.end)
        )

    def _near(self, layer: str, start: int, end: int) -> list[Place]:
        low, high = (bisect_left(self._places, (layer, it, 0)) for it in (start - self._longest, end))
        return self._places[low:high]

    def remainder(self, span: ReviewedSpan) -> ReviewedSpan | None:
        """What is left of a stored span.

        It gives way to any verdict on a span like it, and to a marked span inside or around it. A marked
        neighbour that reaches into it takes only the part that they share.
        """
        near, start, end = self._near(span.layer, span.start, span.end), span.start, span.end
        for place in near:
            verdict, (_, first, last) = self.shown.get(place), place
            if verdict and verdict.origin is not Origin.REJECTED and first < end and start < last:
                if (start <= first and last <= end) or (first <= start and end <= last):
                    return None
                start, end = (last, end) if first < start else (start, first)
        if any(_are_alike(place, *it) for place in near for it in ((span.start, span.end), (start, end))):
            return None
        return span._replace(start=start, end=end)


def _are_alike(place: Place, start: int, end: int) -> bool:
    shared = min(end, place[2]) - max(start, place[1])
    return shared > 0 and 2 * shared >= max(end, place[2]) - min(start, place[1])


def correct(context: Context, work: str, edit: Edit, by: str | None) -> Correction:
    named = (edit.layer.value, edit.start, edit.end)
    start, end = (edit.to_start or 0, edit.to_end) if edit.to_end else named[1:]
    seen = context.visible_works()[work]
    text, inferred = context.files.text(seen.revision), infer(context, seen)  # before anything is locked
    with context.database.writing_rows() as connection:
        catalogue.lock_named(connection, work)
        served = VisibleWorks(connection, context.clearance)[work]
        if not edit.revision == seen.number == served.number:
            raise ConflictError(
                f"This edit is for revision {edit.revision} of {served.work}, which is now at "
                f"{served.number}. Read its layers again, since the offsets may have moved."
            )
        if end > served.characters or end - start > LONGEST_SPAN:
            raise BadInputError(
                f"The span {start} to {end} must lie in the {served.characters:,} code points of "
                f"{served.work}, and have {LONGEST_SPAN:,} at most."
            )
        near = reviewed_spans(connection, served, min(start, edit.start), max(end, edit.end), inferred)
        if edit.seen:
            _check_unchanged(served, edit, edit.seen.correction, near)
        if edit.action is not Action.ADD and named not in [it[:3] for it in near]:
            raise NotFoundError(
                f"{served.work} has no {edit.layer} from {edit.start} to {edit.end}. Read its layers again."
            )
        for it in near if edit.action is not Action.REJECT else ():
            is_rival = it.correction and it.origin is not Origin.REJECTED and it.layer == edit.layer
            if is_rival and it[:3] != named and it.start < end and start < it.end:
                raise ConflictError(
                    f"That overlaps the {it.origin} {it.layer} from {it.start} to {it.end}. "
                    "Move or reject it first."
                )
        announce(connection, served)
        return corrections.add(connection, served.work, edit, text.cut(start, end), by)


def _check_unchanged(work: ServedRevision, edit: Edit, seen: int | None, near: list[ReviewedSpan]) -> None:
    present = next((it for it in near if it[:3] == (edit.layer, edit.start, edit.end)), None)
    if present.correction == seen if present else edit.action is Action.ADD and seen is None:
        return
    if not present:
        change = "moved or taken away"
    else:
        change = present.origin if present.correction else "set back to what it first was"
    raise ConflictError(
        f"The {edit.layer} from {edit.start} to {edit.end} of {work.work} has been {change} since you read "
        "it. Look at it again before you decide."
    )


def undo(context: Context, work: str, identifier: int) -> None:
    with context.database.writing_rows() as connection:
        catalogue.lock_named(connection, work)
        served = VisibleWorks(connection, context.clearance)[work]
        before = _overlaps(connection, served)
        if identifier not in {it.id for it in corrections.read(connection, served.work, context.clearance)}:
            raise NotFoundError(f"{served.work} has no correction {identifier}. List them to see their ids.")
        corrections.remove(connection, identifier)
        if new := _overlaps(connection, served) - before:
            layer, start, end = min(new)
            raise ConflictError(
                f"Without it, the {layer} from {start} to {end} would overlap another. Reject one first."
            )
        announce(connection, served)


def _overlaps(connection: Connection, work: ServedRevision) -> set[Place]:
    """The spans marked by people that begin inside the one before."""
    shown = _Verdicts(corrections.read(connection, work.work)).shown
    marked = sorted(place for place, it in shown.items() if it.origin is not Origin.REJECTED)
    return {later for first, later in pairwise(marked) if first[0] == later[0] and later[1] < first[2]}


def list_corrections(context: Context, work: str, placed: bool | None) -> list[Correction]:
    with context.database.reading() as connection:
        made = corrections.read(
            connection, VisibleWorks(connection, context.clearance)[work].work, context.clearance
        )
    return [it for it in made if placed in (None, it.placed)]


def read_training_book(context: Context, work: str) -> LabelledBook:
    """What people marked is gold, and what they rejected is wrong. Other predictions are unsure."""
    inferred = infer(context, served := context.visible_works()[work])
    with context.database.reading() as connection:
        found = reviewed_spans(connection, served, inferred=inferred)
        access = catalogue.access_of(connection, VisibleWorks(connection, context.clearance)[work].work)
    kinds: dict[str, Marked] = {"layers": {}, "unsure": {}, "rejected": {}}
    judged = {it.layer for it in found if it.origin is not Origin.PREDICTED}.intersection(Layer)
    for it in found:
        if it.layer in judged:
            kind = {Origin.PREDICTED: "unsure", Origin.REJECTED: "rejected"}.get(it.origin, "layers")
            kinds[kind].setdefault(Layer(it.layer), []).append((it.start, it.end))
    return LabelledBook(
        id=served.work, text=context.files.text(served.revision).cut(), access=access, **kinds
    )


def announce(connection: Connection, work: ServedRevision) -> None:
    changes.announce(
        connection, ChangeKind.LAYERS, [work.revision], catalogue.access_at(connection, work.revision)
    )
