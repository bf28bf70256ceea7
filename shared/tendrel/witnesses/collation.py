"""Collating stored works: choosing how, keeping the table for its next page, and giving it as records."""

import threading
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError
from tendrel.queries.alignments import list_alignments, list_sentences
from tendrel.queries.cursors import LazyList
from tendrel.records import Alignment, CollatedWitness, Collation, CollationRow
from tendrel.requests import CollationUnit
from tendrel.runtime import deadlines, notices
from tendrel.runtime.arrays import Array
from tendrel.store.snapshots import Snapshots
from tendrel.witnesses.by_sentence import Pairing, collate_sentences
from tendrel.witnesses.by_word import collate_words
from tendrel.witnesses.kinship import Kinship, kinship
from tendrel.witnesses.sentences import pair_sentences
from tendrel.witnesses.table import AGREEMENT, KINDS, SENTENCE, Table
from tendrel.witnesses.witness import Witness, read_witnesses

CACHED_BYTES = 256 << 20

_Stored = dict[frozenset[str], Alignment]
_tables: WeakKeyDictionary[Snapshots, LRUCache[Hashable, tuple[Table, list[str]]]] = WeakKeyDictionary()
"""For each open library. A table is known by its witnesses' revisions, and so is never stale."""
_lock = threading.Lock()


class _Link(NamedTuple):
    """How a witness joins those before it."""

    partner: int
    witness: int
    kinship: Kinship | None
    """None if the two are in different languages, and have a stored alignment."""


def read_collation(
    context: Context, witnesses: Sequence[str], by: CollationUnit | None, spelling: bool
) -> Collation:
    read = read_witnesses(context, witnesses)
    table = _table(context, read, by, spelling)
    groups = table.groups if table.unit == "word" else table.groups.clip(max=0)

    def described(number: int, witness: Witness) -> CollatedWitness:
        alike = table.sizes[:, number].astype(np.float32) @ (groups == groups[:, [number]])
        shares = zip(read, (alike / len(witness.tokens)).tolist(), strict=True)
        return CollatedWitness(
            name=witness.name,
            work=witness.work,
            revision=witness.served.number,
            title=witness.served.title,
            date=witness.served.date,
            language=witness.language,
            start=witness.start,
            end=witness.end,
            tokens=len(witness.tokens),
            agreement={other.name: round(share, 4) for other, share in shares if other is not witness},
        )

    counts = np.bincount(table.kinds, minlength=len(KINDS)).tolist()
    return Collation(
        by=table.unit,
        witnesses=[described(number, it) for number, it in enumerate(read)],
        rows=len(table.kinds),
        kinds={kind: count for kind, count in zip(KINDS, counts, strict=True) if count},
    )


def list_readings(
    context: Context,
    witnesses: Sequence[str],
    by: CollationUnit | None,
    spelling: bool,
    differing: bool,
    start: int,
) -> Sequence[CollationRow]:
    read = read_witnesses(context, witnesses)
    table = _table(context, read, by, spelling)
    is_shown = ~np.isin(table.kinds, (AGREEMENT, SENTENCE) if differing else ())
    if start > read[0].start:
        is_shown &= table.offsets[1:, 0] > start
    rows = np.flatnonzero(is_shown)
    return LazyList(len(rows), lambda place: _row(context, read, table, int(rows[place])))


def _row(context: Context, witnesses: list[Witness], table: Table, row: int) -> CollationRow:
    span, groups = context.files.span_fields, dict[int, list[str]]()
    readings = {}
    for witness, group, start, end in zip(
        witnesses, table.groups[row].tolist(), *table.offsets[row : row + 2].tolist(), strict=True
    ):
        readings[witness.name] = span(witness.served, start, end) if group >= 0 else None
        groups.setdefault(group, []).append(witness.name)
    moved = table.moved.get(row, {})
    return CollationRow.model_validate(
        {
            "number": row + 1,
            "kind": KINDS[table.kinds[row]],
            "readings": readings,
            "groups": [works for group, works in groups.items() if group >= 0],
            "moved": {witnesses[n].name: span(witnesses[n].served, *moved[n]) for n in sorted(moved)},
        }
    )


def _table(context: Context, witnesses: list[Witness], by: CollationUnit | None, spelling: bool) -> Table:
    stored = _stored_alignments(context, witnesses, by)
    parts = tuple((it.served.revision, it.start, it.end, len(it.tokens)) for it in witnesses)
    key = parts, by, spelling, tuple(it.model_dump_json() for it in stored.values())
    with _lock:
        cache = _tables.setdefault(context.snapshots, LRUCache(CACHED_BYTES, lambda it: it[0].nbytes))
        known = cache.get(key)
    if not known:
        with notices.collecting() as told:
            known = _collated(context, witnesses, stored, by, spelling), told
        with _lock:
            if known[0].nbytes <= CACHED_BYTES:
                cache[key] = known
    for message in known[1]:
        notices.tell(message)
    return known[0]


def _stored_alignments(context: Context, witnesses: list[Witness], by: CollationUnit | None) -> _Stored:
    """The alignments among witnesses of several languages."""
    first, works = witnesses[0], {it.work for it in witnesses}
    if not (others := [it for it in witnesses if it.language not in first.language.family]):
        return {}
    if by == "word":
        raise BadInputError(
            f"{others[0].work} is in {others[0].language.english_name} and {first.work} in "
            f"{first.language.english_name}, so they have no words in common. Collate them by sentence."
        )
    found = (it for other in others for it in list_alignments(context, other.work))
    return {frozenset(it.works): it for it in found if works.issuperset(it.works)}


def _collated(
    context: Context, witnesses: list[Witness], stored: _Stored, by: CollationUnit | None, spelling: bool
) -> Table:
    links = _links(witnesses, stored)
    if rivals := [witnesses[it.witness].name for it in links if it.kinship is Kinship.RIVAL]:
        said = f"The wording of {', '.join(rivals)} is far from that of {witnesses[0].name}"
        if by == "word":
            notices.tell(f"{said}, so the readings are long. A collation by sentence may serve better.")
        elif not by and not stored:
            notices.tell(f"{said}, as that of another translation is. So the rows are sentences, not words.")
    if by == "word" or (not by and not stored and not rivals):
        return collate_words(witnesses, [0, *(it.witness for it in links)], spelling)
    stored_beads = partial(_stored_beads, context, stored)
    pairings = [
        Pairing(
            partner, number, (pair_sentences if kin else stored_beads)(witnesses[partner], witnesses[number])
        )
        for partner, number, kin in links
    ]
    return collate_sentences(witnesses, pairings)


def _links(witnesses: list[Witness], stored: _Stored) -> list[_Link]:
    """Join each witness to another, beginning from the first. Any that cannot be joined is refused.

    In its language a witness is tried with the first, and with the longest, as the first may be a fragment.
    """
    links, joined, tried = list[_Link](), [0], set[tuple[int, int]]()

    def link_of(number: int) -> _Link | None:
        witness = witnesses[number]
        kin = [it for it in joined if witnesses[it].language in witness.language.family]
        found = list[_Link]()
        for partner in (*kin[:1], *sorted(kin, key=lambda it: -len(witnesses[it].tokens))[:1]):
            if (partner, number) not in tried and Kinship.COPY not in (it.kinship for it in found):
                deadlines.check()
                tried.add((partner, number))
                found.append(_Link(partner, number, kinship(witnesses[partner], witness)))
        if (best := max(found, key=lambda it: it.kinship or 0, default=None)) and best.kinship:
            return best
        aligned = (it for it in joined if {witnesses[it].work, witness.work} in map(set, stored))
        return next((_Link(partner, number, None) for partner in aligned), None)

    while left := [it for it in range(len(witnesses)) if it not in joined]:
        for link in filter(None, map(link_of, left)):
            links.append(link)
            joined.append(link.witness)
        if len(joined) + len(left) == len(witnesses):
            raise _apart([witnesses[it] for it in left], [witnesses[it] for it in joined])
    return links


def _apart(left: list[Witness], joined: list[Witness]) -> Exception:
    languages = {language for it in joined for language in it.language.family}
    if not (strangers := [it.name for it in left if it.language in languages]):
        return ConflictError(
            f"{left[0].work} is in {left[0].language.english_name}, and has not been aligned with a witness "
            f"in another language. Align it with {joined[0].work} first."
        )
    have, them = ("shares", "it") if len(strangers) == 1 else ("share", "them")
    others = joined[0].name + " and the other witnesses" * (len(joined) > 1)
    return BadInputError(
        f"{', '.join(strangers)} {have} too little with {others} to be collated. Leave {them} out, or name "
        "just the parts that correspond, each as WORK:START-END."
    )


def _stored_beads(context: Context, stored: _Stored, partner: Witness, witness: Witness) -> Array:
    """As `pair_sentences` gives them."""
    for warning in stored[frozenset((partner.work, witness.work))].warnings:
        notices.tell(warning)
    pairs = list_sentences(context, partner.work, witness.work, partner.start, partner.end)
    sides = ({span.work: (span.start, span.end) for span in pair.sides if span} for pair in pairs)
    spans = np.array([it[partner.work] + it[witness.work] for it in sides if len(it) == 2], int).reshape(
        -1, 4
    )
    beads = np.column_stack(
        [*partner.tokens.within(*spans[:, :2].T), *witness.tokens.within(*spans[:, 2:].T)]
    )
    if not len(beads := beads[(beads[:, ::2] < beads[:, 1::2]).all(axis=1)]):
        raise BadInputError(
            f"No sentence of {witness.name} is aligned with one of {partner.name}, as far as they are named. "
            "Name the parts that correspond, each as WORK:START-END."
        )
    return np.asarray(beads)
