"""Giving a delivery's books and catalogue rows to a library. The command and the gateway share this."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from tendrel.api.problems import Problem, Submission, UnmatchedRow, UploadReport, status_of
from tendrel.errors import REFUSALS, TendrelError
from tendrel.formats.books import Delivery
from tendrel.formats.catalogues import restricts
from tendrel.records import Job, Work
from tendrel.requests import Book, Details
from tendrel.runtime import notices
from tendrel.runtime.progress import Progress, no_progress
from tendrel.text import dates

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary

OPENING_LENGTH = 60
MAX_NAMES_IN_SUMMARY = 10
"""Of the files that are passed over for one reason, or of unmatched rows, a short summary names so many."""


@dataclass
class _Labels:
    """The stored works, and the access labels that a delivery wants, both by the works' keys."""

    stored: dict[str, Work]
    wanted: dict[str, str | None]

    def adds_restriction(self, work: str) -> bool:
        """Whether a stored work is to get a restricting label that it does not have yet."""
        return self._changes(work) and restricts(self.wanted[work])

    def drops_restriction(self, work: str) -> bool:
        """Whether a stored work is to lose its restricting label, for `public` or for another."""
        return self._changes(work) and restricts(self.stored[work].access)

    def why_kept(self, work: str) -> str:
        return (
            f"{self.stored[work].id} stays {self.stored[work].access}, since a file was refused or passed "
            f"over. To make it {self.wanted[work]} as it is, send the catalogue alone."
        )

    def _changes(self, work: str) -> bool:
        return work in self.stored and self.wanted[work] not in (None, self.stored[work].access)


@dataclass(frozen=True)
class Submitter:
    library: "BaseLibrary"
    replace: bool = True
    dry_run: bool = False
    receipt: Callable[[str], str | None] = lambda work: None
    """The idempotency key for a work's book."""

    def book(self, book: Book) -> Submission:
        try:
            if self.dry_run:
                effect = self.library.preview(book, replace=self.replace)
                opening = book.text.lstrip()[:OPENING_LENGTH].splitlines()[0]
                return Submission(work=effect.work, effect=effect, access=book.access, opening=opening)
            job = self.library.submit(book, self.receipt(book.id), replace=self.replace)
        except REFUSALS as error:
            return refused(book.id, error)
        listed = job.model_copy(update={"effect": None})  # as the list of jobs has it
        return Submission(work=job.work, job=listed, effect=job.effect, access=book.access)

    def delivery(
        self, delivery: Delivery, given: dict[str, Any], progress: Progress = no_progress
    ) -> UploadReport:
        """Submit the books, and apply the catalogue's rows to works that are already stored.

        Restrictions come first, and hold whatever becomes of the books.
        """
        key, rows = delivery.key, delivery.catalogue
        if "id" in given:
            delivery.require_single_book(given["id"])
        offered = {key(given["id"])} if "id" in given else delivery.offered()
        stored = {key(work.id): work for work in self.library.works(pending=True)}
        labels = _Labels(stored, {work: row.details.access for work, row in rows.items()})
        if given.get("access"):
            labels.wanted |= dict.fromkeys(offered, given["access"])

        def restrict(work: str) -> Submission:
            return self._describe(stored[work].id, Details(access=labels.wanted[work]))

        # A change from one restriction to another waits, lest it show the old text to the new readers.
        described = {
            work: restrict(work)
            for work in labels.wanted
            if labels.adds_restriction(work) and not labels.drops_restriction(work)
        }
        items: list[Submission] = []
        taken: set[str] = set()
        for book in delivery.books(**given):
            progress("checking" if self.dry_run else "storing", len(items) + 1, len(delivery))
            items.append(submission := self.book(book))
            labels.wanted[key(book.id)] = book.access
            if not submission.problem:
                taken.add(key(book.id))
                described.pop(key(book.id), None)
        items += [refused(*refusal) for refusal in delivery.refusals]

        notes, has_refusals = list(delivery.notes), any(it.problem for it in items)
        unread = _passed_over_works(delivery)
        for work in (it for it in labels.wanted if it in stored and it not in taken):
            # A file that was not taken may be the redacted text for which the label was to change.
            keeps_label = labels.drops_restriction(work) and (
                has_refusals or work in offered or work in unread
            )
            if keeps_label:
                notes.append(labels.why_kept(work))
            if work in rows and work not in offered:
                details = rows[work].details.model_copy(update={"access": None} if keeps_label else {})
                described[work] = self._describe(stored[work].id, details)
            elif labels.adds_restriction(work) and work not in described and not keeps_label:
                described[work] = restrict(work)
        items += described.values()
        return UploadReport(
            items=items,
            total=len(items),
            next_cursor=None,
            passed_over=delivery.passed_over,
            unmatched_rows=_unmatched_rows(delivery, {*stored, *offered, *delivery.offered()}),
            notes=notes,
        )

    def files(
        self, paths: list[Path], encoding: str | None, given: dict[str, Any], progress: Progress
    ) -> tuple[list[Job], list[str]]:
        """Read and submit files.

        Return the jobs and the refusals, and tell the caller of all that is unused.
        """
        aliases = self.library.method().aliases
        with Delivery(encoding, aliases=aliases, language=given.get("language")) as delivery:
            report = self.delivery(delivery.read(paths, progress), given, progress)
        for message in (*report.notes, *(summary(*group) for group in unused(report))):
            notices.tell(message)
        jobs = [it.job.model_copy(update={"effect": it.effect}) for it in report.items if it.job]
        return jobs, [it.problem.detail for it in report.items if it.problem]

    def _describe(self, work: str, details: Details) -> Submission:
        try:
            if self.dry_run:
                dates.check_readable(details.date)
            else:
                self.library.describe(work, details)
        except REFUSALS as error:
            return refused(work, error)
        return Submission(work=work, access=details.access)


def _passed_over_works(delivery: Delivery) -> set[str]:
    """The keys of the works that the files which were passed over may be named for."""
    paths = [PurePath(it.file) for it in delivery.passed_over]
    return {delivery.key(name) for path in paths for name in (path.stem, path.name.partition(".")[0])}


def _unmatched_rows(delivery: Delivery, known: set[str]) -> list[UnmatchedRow]:
    """The catalogue's rows for other works than these, with restrictions first."""
    rows = [
        UnmatchedRow(work=row.work, file=row.file, line=row.line, access=row.details.access)
        for work, row in delivery.catalogue.items()
        if work not in known
    ]
    return sorted(rows, key=lambda row: not restricts(row.access))


def refused(work: str, error: TendrelError) -> Submission:
    return Submission(work=work, problem=Problem.of(status_of(error), str(error)))


def unused(report: UploadReport) -> Iterator[tuple[str, list[str]]]:
    """What was not used, as headings with their files or rows."""
    groups = defaultdict(list)
    for row in report.unmatched_rows:
        heading = "Catalogue rows that match no work"
        heading += ", so that their restriction is not applied" * restricts(row.access)
        groups[heading].append(f"{row.work} ({row.file}, line {row.line})")
    for it in report.passed_over:
        groups[f"Passed over as {it.reason}"].append(it.file)
    yield from groups.items()


def summary(heading: str, names: list[str], most: int = MAX_NAMES_IN_SUMMARY) -> str:
    rest = f"; and {len(names) - most:,} more" * (len(names) > most)
    return f"{heading} ({len(names):,}): {'; '.join(names[:most])}{rest}."
