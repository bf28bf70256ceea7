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
from tendrel.records import Job
from tendrel.requests import Book, Details
from tendrel.runtime import notices
from tendrel.runtime.progress import Progress, no_progress

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary

NAMED = 10
"""Of the files that are passed over for one reason, or of unmatched rows, a short summary names so many."""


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
                return Submission(work=effect.work, effect=effect, access=book.access)
            job = self.library.submit(book, self.receipt(book.id), replace=self.replace)
        except REFUSALS as error:
            return refused(book.id, error)
        listed = job.model_copy(update={"effect": None})  # as the list of jobs has it
        return Submission(work=job.work, job=listed, effect=job.effect, access=book.access)

    def delivery(
        self, delivery: Delivery, given: dict[str, Any], progress: Progress = no_progress
    ) -> UploadReport:
        """Restrictions come first, and hold whatever becomes of the books."""
        key, rows = delivery.key, delivery.catalogue
        if "id" in given:
            delivery.name_one(given["id"])
        offered = {key(given["id"])} if "id" in given else delivery.offered()
        stored = {key(work.id): work for work in self.library.works(pending=True)}
        labels = {work: row.details.access for work, row in rows.items()}
        labels |= dict.fromkeys(offered, given["access"]) if given.get("access") else {}

        def restrict(work: str) -> Submission:
            return self._describe(stored[work].id, Details(access=labels[work]))

        def is_due(work: str) -> bool:
            return work in stored and restricts(labels.get(work)) and labels[work] != stored[work].access

        # A change from one restriction to another waits, lest it show the old text to the new readers.
        described = {it: restrict(it) for it in labels if is_due(it) and not restricts(stored[it].access)}
        items: list[Submission] = []
        taken: set[str] = set()
        for book in delivery.books(**given):
            progress("checking" if self.dry_run else "storing", len(items) + 1, len(delivery))
            items.append(submission := self.book(book))
            labels[key(book.id)] = book.access
            taken |= set() if submission.problem else {key(book.id)}
        items += [refused(*refusal) for refusal in delivery.refusals]
        notes, has_refusals = list(delivery.notes), any(it.problem for it in items)
        unread = {key(PurePath(it.file).name.partition(".")[0]) for it in delivery.passed_over}
        unread |= {key(PurePath(it.file).stem) for it in delivery.passed_over}
        for work in labels:
            if work in taken:
                described.pop(work, None)
                continue
            # A file that was not taken may be the redacted text for which the label was to change.
            is_in_doubt = has_refusals or work in offered or work in unread
            is_lifted = (
                work in stored
                and restricts(stored[work].access)
                and labels[work] not in (None, stored[work].access)
            )
            if is_held := is_in_doubt and is_lifted:
                notes.append(
                    f"{stored[work].id} stays {stored[work].access}, since a file was refused or passed "
                    f"over. To make it {labels[work]} as it is, send the catalogue alone."
                )
            if work in stored and work not in offered and work in rows:
                details = rows[work].details.model_copy(update={"access": None} if is_held else {})
                described[work] = self._describe(stored[work].id, details)
            elif is_due(work) and work not in described and not is_held:
                described[work] = restrict(work)
        items += described.values()
        unmatched = [
            UnmatchedRow(work=row.work, file=row.file, line=row.line, access=row.details.access)
            for work, row in rows.items()
            if work not in stored and work not in offered and work not in delivery.offered()
        ]
        return UploadReport(
            items=items,
            total=len(items),
            next_cursor=None,
            passed_over=delivery.passed_over,
            unmatched_rows=sorted(unmatched, key=lambda row: not restricts(row.access)),
            notes=notes,
        )

    def files(
        self, paths: list[Path], encoding: str | None, given: dict[str, Any], progress: Progress
    ) -> tuple[list[Job], list[str]]:
        """Read and submit files.

        Return the jobs and the refusals, and tell the caller of all that is unused.
        """
        with Delivery(encoding, aliases=self.library.method().aliases) as delivery:
            report = self.delivery(delivery.read(paths, progress), given, progress)
        for message in (*report.notes, *(summary(*group) for group in unused(report))):
            notices.tell(message)
        jobs = [it.job.model_copy(update={"effect": it.effect}) for it in report.items if it.job]
        return jobs, [it.problem.detail for it in report.items if it.problem]

    def _describe(self, work: str, details: Details) -> Submission:
        try:
            if not self.dry_run:
                self.library.describe(work, details)
        except REFUSALS as error:
            return refused(work, error)
        return Submission(work=work, access=details.access)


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


def summary(heading: str, names: list[str]) -> str:
    rest = f"; and {len(names) - NAMED:,} more" * (len(names) > NAMED)
    return f"{heading} ({len(names):,}): {'; '.join(names[:NAMED])}{rest}."
