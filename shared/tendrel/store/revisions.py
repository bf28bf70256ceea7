"""A work's revisions: the one that is served, one that may be pending, and the one before, for a revert."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select, text, update

from tendrel.language import Language
from tendrel.requests import Description
from tendrel.store import clock, locks
from tendrel.store.ledger import LIVE
from tendrel.store.schema import (
    RevisionState,
    alignments,
    faults,
    jobs,
    partners,
    passes,
    revisions,
    spans,
    works,
)

RESERVED_SECONDS = 3600
"""How long a reservation can be taken. After twice as long, the sweep deletes its text."""

_KEPT = revisions.c.kept_under.is_not(None)
_RESERVED = revisions.c.state == RevisionState.RESERVED


class Revision(NamedTuple):
    id: int
    work: str
    number: int
    digest: str
    state: str
    characters: int
    tokens: int | None
    kept_under: str | None

    @property
    def is_live(self) -> bool:
        return self.state in (RevisionState.PENDING, RevisionState.CURRENT)


def read(connection: Connection, revision: int) -> Revision | None:
    """The revision, or None if the library no longer needs its text."""
    return _newest(connection, revisions.c.id == revision, LIVE | _KEPT)


def with_texts(connection: Connection) -> list[Revision]:
    return _read(connection, LIVE | _KEPT)


def latest(connection: Connection, work: str) -> Revision | None:
    """The text that a work was last given, whether or not it is served yet."""
    return _newest(connection, revisions.c.work == work, LIVE)


def served(connection: Connection, work: str) -> Revision | None:
    return _newest(connection, revisions.c.work == work, revisions.c.state == RevisionState.CURRENT)


def served_id(connection: Connection, work: str) -> int | None:
    return found.id if (found := served(connection, work)) else None


def previous(connection: Connection, work: str) -> Revision | None:
    return _newest(connection, revisions.c.work == work, _KEPT)


def holding(connection: Connection, work: str, digest: str) -> int | None:
    """The live revision of a work that has this text, if there is one."""
    found = _newest(connection, revisions.c.work == work, revisions.c.digest == digest, LIVE)
    return found.id if found else None


def reserve(connection: Connection, digest: str, characters: int, language: Language) -> int:
    """An id under which a text can be stored before any work is locked."""
    about = {"digest": digest, "characters": characters, "language": language, "number": 0}
    entered = insert(revisions).values(
        **about, state=RevisionState.RESERVED, reserved_at=clock.now(connection)
    )
    return int(connection.execute(entered.returning(revisions.c.id)).scalar_one())


def release(connection: Connection, reserved: int) -> bool:
    """Retire a reservation, unless a work has taken it. Say whether it was retired."""
    row = update(revisions).where(revisions.c.id == reserved, _RESERVED)
    return bool(connection.execute(row.values(state=RevisionState.RETIRED)).rowcount)


def revise(connection: Connection, work: str, digest: str, reserved: int | None) -> int | None:
    """The revision that holds this text: one that the work has, or else the one `reserved` for it.

    Any other pending one gives way. Return None if a new reservation is needed, as when another text has come
    meanwhile: a work's later revision must have the higher id.
    """
    own = revisions.c.work == work
    outdated = own & (revisions.c.state == RevisionState.PENDING) & (revisions.c.digest != digest)
    connection.execute(update(revisions).where(outdated).values(state=RevisionState.RETIRED))
    if known := holding(connection, work, digest):
        return known
    if not reserved or _read(connection, own, revisions.c.id > reserved):
        return None
    counted = update(works).where(works.c.id == work).values(last_revision=works.c.last_revision + 1)
    number = connection.execute(counted.returning(works.c.last_revision)).scalar_one()
    is_fresh = revisions.c.reserved_at > clock.now(connection) - RESERVED_SECONDS
    row = update(revisions).where(revisions.c.id == reserved, _RESERVED, is_fresh)
    taken = row.values(work=work, number=number, state=RevisionState.PENDING, reserved_at=None)
    return reserved if connection.execute(taken).rowcount else None


def measure(connection: Connection, revision: int, tokens: int, language: Language, chunks: int) -> None:
    row = update(revisions).where(revisions.c.id == revision)
    connection.execute(row.values(tokens=tokens, language=language, chunks=chunks))


def note_token_count(connection: Connection, revision: int, count: int) -> None:
    connection.execute(update(revisions).where(revisions.c.id == revision).values(tokens=count))


def note_languages(connection: Connection, revision: int, languages: Collection[Language]) -> None:
    row = update(revisions).where(revisions.c.id == revision)
    connection.execute(row.values(languages=" ".join(languages)))


def note_file_details(connection: Connection, revision: int, said: Description) -> None:
    row = update(revisions).where(revisions.c.id == revision)
    connection.execute(row.values(file_details=said.model_dump(exclude_unset=True)))


def file_details(connection: Connection, revision: int) -> Description | None:
    said = connection.scalar(select(revisions.c.file_details).where(revisions.c.id == revision))
    return Description.model_validate(said) if said else None


def highest_id(connection: Connection) -> int:
    """The highest id that SQLite has ever given a revision."""
    return connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'revisions'")) or 0


def number_of(connection: Connection, revision: int) -> int:
    return int(connection.execute(select(revisions.c.number).where(revisions.c.id == revision)).scalar_one())


def serve(connection: Connection, work: str, revision: int, access: str) -> None:
    """Make a revision the one that its work shows. The text that was shown until now is kept."""
    own = update(revisions).where(revisions.c.work == work)
    connection.execute(own.where(_KEPT).values(state=RevisionState.RETIRED, kept_under=None))
    former = own.where(revisions.c.state == RevisionState.CURRENT)
    connection.execute(former.values(state=RevisionState.RETIRED, kept_under=access))
    connection.execute(own.where(revisions.c.id == revision).values(state=RevisionState.CURRENT))


def tokenized(connection: Connection) -> dict[int, int]:
    """The number of tokens of each live revision that has them."""
    return {it.id: it.tokens for it in _read(connection, LIVE) if it.tokens is not None}


def labelled(connection: Connection, labels: Collection[str], *, besides: str) -> list[int]:
    """The live revisions of the other works that have one of these access labels."""
    query = select(revisions.c.id).join(works).where(LIVE, works.c.access.in_(labels), works.c.id != besides)
    return list(connection.scalars(query))


def retired(connection: Connection) -> list[Revision]:
    """Among them are the reservations of submissions that were cut off."""
    is_abandoned = _RESERVED & (revisions.c.reserved_at < clock.now(connection) - 2 * RESERVED_SECONDS)
    return _read(connection, (revisions.c.state == RevisionState.RETIRED) | is_abandoned)


def lock_retired(connection: Connection, gone: Collection[int]) -> None:
    """Take the locks that `forget` and `keep_only_texts` need."""
    locks.lock_name(connection, "sweeping")
    locks.lock_works(connection, {it.work for it in _read(connection, revisions.c.id.in_(gone)) if it.work})
    locks.lock_jobs(connection, jobs.c.revision.in_(gone) | jobs.c.partner_revision.in_(gone))


def withdrawn(connection: Connection, known: Collection[int]) -> set[int]:
    """The revisions among these that are neither served nor pending, whether or not they have been swept."""
    return set(known).difference(
        connection.scalars(select(revisions.c.id).where(revisions.c.id.in_(known), LIVE))
    )


def swept(connection: Connection, known: Collection[int]) -> set[int]:
    """The revisions among these whose index entries and derived files have been deleted."""
    unswept = revisions.c.id.in_(known), revisions.c.state != RevisionState.PREVIOUS
    return set(known).difference(connection.scalars(select(revisions.c.id).where(*unswept)))


def forget(connection: Connection, gone: Collection[int]) -> None:
    connection.execute(delete(revisions).where(revisions.c.id.in_(gone)))


def keep_only_texts(connection: Connection, replaced: Collection[int]) -> None:
    """Delete the rows that a revision's own deletion would, except the spans that came with its text."""
    owners = passes.c.revision, partners.c.revision, alignments.c.first, alignments.c.second
    for column in (*owners, faults.c.revision):
        connection.execute(delete(column.table).where(column.in_(replaced)))
    connection.execute(delete(spans).where(spans.c.revision.in_(replaced), spans.c.model.is_not(None)))
    for column in (jobs.c.revision, jobs.c.partner_revision):
        connection.execute(update(jobs).where(column.in_(replaced)).values({column: None}))
    still_kept = update(revisions).where(revisions.c.id.in_(replaced), _KEPT)
    connection.execute(still_kept.values(state=RevisionState.PREVIOUS))


def give_up_previous(connection: Connection, revision: int) -> None:
    row = update(revisions).where(revisions.c.id == revision, _KEPT)
    connection.execute(row.values(state=RevisionState.RETIRED, kept_under=None))


def _read(connection: Connection, *where: ColumnElement[bool]) -> list[Revision]:
    query = select(*(revisions.c[name] for name in Revision._fields)).where(*where).order_by(revisions.c.id)
    return list(map(Revision._make, connection.execute(query)))


def _newest(connection: Connection, *where: ColumnElement[bool]) -> Revision | None:
    return found[-1] if (found := _read(connection, *where)) else None
