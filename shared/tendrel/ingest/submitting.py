"""Accepting a book's text. This needs the store alone: the rest is left to jobs."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError, ForbiddenError, UnavailableError
from tendrel.ingest.intake import apply_details, check_new_label, find_work
from tendrel.language import Language, declared_language, has_letters, main_language
from tendrel.options import PUBLIC, ChangeKind, Outcome, Pass, Profile
from tendrel.records import Effect, Job
from tendrel.requests import Book, Details, Mark
from tendrel.runtime import notices
from tendrel.store import alignments, catalogue, changes, faults, jobs, receipts, revisions, spans
from tendrel.store.access import is_cleared
from tendrel.store.files import TEXT, file_name
from tendrel.store.properties import read_method
from tendrel.store.text import StoredText, content_hash
from tendrel.store.visible_works import VisibleWorks
from tendrel.text import dates
from tendrel.text.limits import can_have_layers, check_taggable, check_text
from tendrel.upkeep.inspecting import stored_problem


class _TextNotStoredError(Exception):
    """The work has changed since its text was stored, which must now be done again."""


class _Stored(NamedTuple):
    """Where a book's text has been put, ahead of the transaction that acknowledges it."""

    reserved: int | None = None
    repaired: int | None = None
    """The revision that had this text already, in a damaged file."""


def submit(context: Context, book: Book, idempotency_key: str | None, *, replace: bool = True) -> Job:
    submission = _Submission(context, book)

    def accept(connection: Connection, stored: _Stored) -> Job:
        if idempotency_key and (first := receipts.find(connection, idempotency_key, submission.fingerprint)):
            job = jobs.read_job(connection, first[0], context.clearance)
            return job.model_copy(update={"effect": first[1] or _unchanged(job.work, book)})
        job = submission.queue(connection, stored, replace=replace)
        if idempotency_key and job.effect:
            receipts.keep(connection, idempotency_key, submission.fingerprint, job.id, job.effect)
        return job

    return submission.store(accept)


def preview(context: Context, book: Book, *, replace: bool = True) -> Effect:
    """What `submit` would do or refuse, found by doing it to the tables and rolling that back."""
    submission = _Submission(context, book)
    _, damaged = submission.find_text()
    with context.database.writing_rows(even_if_read_only=True) as connection:
        catalogue.lock_named(connection, book.id)
        effect, _ = submission.enter(
            connection, _Stored(submission.reserve(connection), damaged), replace=replace
        )
        connection.rollback()
    return effect


def revert(context: Context, work: str) -> Job:
    """Submit again the text that the work had before its last one, with all that came with it."""
    with context.database.reading() as connection:
        work, access = find_work(connection, context.clearance, work)
        latest, served = revisions.latest(connection, work), revisions.served(connection, work)
        wanted = served if served != latest else revisions.previous(connection, work)
        if not (wanted and served):
            raise ConflictError(f"{work} has no previous text: only the one before a replacement is kept.")
        if wanted.kept_under not in (None, PUBLIC, access):
            raise ConflictError(
                f"The previous text of {work} had the label {wanted.kept_under!r}, and reverting would show "
                "it to other readers. Give the work that label first."
            )
        layers, passes = spans.read_imported(connection, wanted.id), jobs.passes_asked(connection, served.id)
        said = revisions.file_details(connection, wanted.id)
    text = context.files.text(wanted.id)
    whole = text.cut()
    passes = [name for name in passes if name is not Pass.LAYERS or can_have_layers(whole)] or list(Pass)
    book = Book(
        id=work,
        text=whole,
        language=text.language,
        marks=text.marks(),
        layers=layers or None,
        passes=passes,
        file_details=said,
    )
    submission = _Submission(context, book)

    def accept(connection: Connection, stored: _Stored) -> Job:
        catalogue.lock_named(connection, work)
        present = revisions.latest(connection, work), catalogue.access_of(connection, work)
        if not (latest and present[0]) or (present[0].id, present[1]) != (latest.id, access):
            raise ConflictError(f"{work} was changed while it was being reverted. Look at it, and ask again.")
        return submission.queue(connection, stored, replace=True)

    return submission.store(accept)


class _Submission:
    """A book that has been checked and hashed, which takes long and so is done outside the transaction."""

    def __init__(self, context: Context, book: Book) -> None:
        check_text(book.text, f"The text of {book.id}", book.language)
        if book.passes == [Pass.LAYERS]:
            check_taggable(book.text, f"The text of {book.id}")
        self._declared = declared_language(book.text, book.language)
        known = [it for it in Language if it in (context.clearance.languages or Language)]
        if (
            self._declared not in known
            and not book.language
            and any(has_letters(book.text, it) for it in known)
        ):
            self._declared = None  # an old client's book keeps the language that it always had
        self._language = self._declared or main_language(
            book.text, among=[it for it in Language if not it.is_declared]
        )
        if not book.marks and (cited := self._language.rules.headings.citations(book.text)):
            marks = [Mark(offset=offset, ref=f"{book.id} {ref}") for offset, ref in cited]
            book = book.model_copy(update={"marks": marks})
        self._context, self._book = context, book
        if context.clearance.languages and self._language not in context.clearance.languages:
            raise BadInputError(
                f"The text of {book.id} is in {self._language.english_name}, which this version of the API "
                "does not have. Send it to /v2."
            )
        dates.check_readable(book.date or (book.file_details and book.file_details.date) or None)
        self._tagging = [Pass.LAYERS] if Pass.LAYERS in book.passes and can_have_layers(book.text) else []
        content = content_hash(book.text, book.marks, self._declared)
        self._digest = content.hexdigest()
        content.update(book.model_dump_json(exclude={"text", "marks"}, exclude_unset=True).encode())
        self.fingerprint = content.hexdigest()
        """Of the whole request."""

    def store(self, accept: Callable[[Connection, _Stored], Job]) -> Job:
        """Store the text while nothing is locked, and then `accept` it in a transaction."""
        database = self._context.database
        database.check_writable()
        while True:
            known, damaged = self.find_text()
            stored = _Stored(repaired=damaged)
            if not known:
                with database.writing_rows() as connection:
                    stored = _Stored(reserved=self.reserve(connection))
            try:
                if unwritten := stored.reserved or stored.repaired:
                    self._write(unwritten)
                with suppress(_TextNotStoredError), database.writing_rows() as connection:
                    return accept(connection, stored)
            finally:
                with suppress(UnavailableError):
                    self._clear_up(stored)

    def find_text(self) -> tuple[int | None, int | None]:
        """The work's revision that has this text already, and the same again if its file is damaged."""
        with self._context.database.autocommit() as connection:
            work = catalogue.named(connection, self._book.id)
            known = revisions.holding(connection, work, self._digest)
        is_damaged = known and stored_problem(self._context.files, file_name(known, TEXT), self._digest)
        return known, known if is_damaged else None

    def reserve(self, connection: Connection) -> int:
        return revisions.reserve(connection, self._digest, len(self._book.text), self._language)

    def queue(self, connection: Connection, stored: _Stored, *, replace: bool) -> Job:
        catalogue.lock_named(connection, self._book.id)
        effect, revision = self.enter(connection, stored, replace=replace)
        if revision != stored.reserved and faults.read(connection, revision):
            faults.clear(connection, [file_name(revision, TEXT)])
            faults.make_due(connection)
        comparing = [name for name in self._book.passes if name is not Pass.LAYERS]
        if comparing and read_method(connection, terms=False).profile is Profile.PAPER:
            comparing = [Pass.VECTORS, Pass.SEMANTIC]
        job = jobs.enqueue(connection, revision, comparing + self._tagging)
        return jobs.read_job(connection, job, self._context.clearance).model_copy(update={"effect": effect})

    def _tell_of_alignments(self, connection: Connection, work: str, served: int) -> None:
        if partners := {it for pair in alignments.pairs_with(connection, served) for it in pair} - {served}:
            visible = VisibleWorks(connection, self._context.clearance).works.values()
            if names := ", ".join(sorted(it.work for it in visible if it.revision in partners)):
                notices.tell(
                    f"The new text of {work} ends its alignment with {names}, which a glossary then does not "
                    "count. Align them again; fixed pairs are kept."
                )

    def enter(self, connection: Connection, stored: _Stored, *, replace: bool) -> tuple[Effect, int]:
        """Change the tables of a work that is locked. Return the effect, and the book's revision."""
        book, clearance = self._book, self._context.clearance
        work = catalogue.named(connection, book.id)
        if (access := catalogue.access_of(connection, work)) is None:
            restrictions = [it for it in catalogue.enter(connection, work) if is_cleared(clearance, it)]
            if restrictions and not book.access:
                book = book.model_copy(update={"access": restrictions[0]})
                notices.tell(f"{work} had the label {book.access} when it was removed, and so has it again.")
        elif not catalogue.can_see(connection, clearance, work):
            raise ForbiddenError(f"This key may not use the id {work}. Choose another.")
        before = revisions.latest(connection, work)
        if before and before.digest != self._digest and not replace:
            raise ConflictError(
                f"{work} has another text already, of {before.characters:,} code points where this has "
                f"{len(book.text):,}. Allow replacing it, or give this book another id."
            )
        if before and (served := revisions.served(connection, work)) and served.digest != self._digest:
            self._tell_of_alignments(connection, work, served.id)
        if not (revision := revisions.revise(connection, work, self._digest, stored.reserved)):
            raise _TextNotStoredError
        check_new_label(connection, work, book.access)
        details: Details = book
        kept: list[str] = []
        if book.file_details:
            revisions.note_file_details(connection, revision, book.file_details)
            details, kept = catalogue.with_file_details(connection, work, book, book.file_details)
        apply_details(connection, clearance, work, details, access)
        if book.layers is not None and spans.write_imported(connection, revision, book.layers):
            changes.announce(connection, ChangeKind.UPDATED, [revision], book.access or access or PUBLIC)
        jobs.cancel_withdrawn(connection)
        is_same = before and before.digest == self._digest
        effect = Effect(
            work=work,
            outcome=Outcome.UNCHANGED if is_same else Outcome.REPLACED if before else Outcome.NEW,
            characters=len(book.text),
            previous_characters=before and before.characters,
            kept_details=kept,
            repaired=revision == stored.repaired,
        )
        return effect, revision

    def _write(self, revision: int) -> None:
        text = StoredText.of(self._book.text, self._book.marks, self._declared)
        self._context.files.write_text(revision, text)

    def _clear_up(self, stored: _Stored) -> None:
        """Delete a text that no work has taken. If that fails, the sweep does it."""
        database, files = self._context.database, self._context.files
        if not (revision := stored.reserved or stored.repaired):
            return
        with database.autocommit() as connection:
            if revisions.read(connection, revision):
                return
        if stored.repaired:  # its work was removed or replaced meanwhile
            files.delete(revision)
            return
        with database.writing_rows() as connection:
            is_unused = revisions.release(connection, revision)
        if is_unused:
            files.delete(revision)
            with database.writing_rows() as connection:
                revisions.forget(connection, [revision])


def _unchanged(work: str, book: Book) -> Effect:
    size = len(book.text)
    return Effect(work=work, outcome=Outcome.UNCHANGED, characters=size, previous_characters=size)
