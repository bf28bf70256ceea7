"""What `ingest` and `fetch` share: giving books to a library, and saying what became of each."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import ConflictError, NotFoundError
from tendrel.options import Outcome, Pass
from tendrel.runtime.compiling import compiling_in_parallel
from tendrel_cli.common import given, library
from tendrel_cli.compiling import INGEST_KERNELS
from tendrel_cli.jobs import report_failures
from tendrel_cli.network import in_words
from tendrel_cli.output import Format, complain, emit_rows, note
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary
    from tendrel.api.problems import Submission, UploadReport
    from tendrel.formats.books import Delivery
    from tendrel.records import Job, Work

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]
Replace = Annotated[bool, typer.Option(help="Let a book replace a work's text, or refuse such a book.")]

WORK_COLUMNS = ("revision", "language", "tokens", "passes", "access", "category", "author", "date", "title")
_JOB_COLUMNS = ("job", "state", "stage", "progress", "attempts", "error")
_DESCRIBED = "described"
MOST_EXAMINED, MOST_OVERLAPS = 20, 10
"""The contents are told of so many books in one run, and so many works of each."""


@dataclass(frozen=True)
class Intake:
    data: Path | None
    url: str | None
    form: Format
    wait: bool
    dry_run: bool
    replace: bool
    list_all: bool = False

    def has_aliases(self) -> bool:
        """Whether the library treats aliases as one work. A library that is not made yet will."""
        try:
            with library(self.data, self.url) as books:
                return books.method().aliases
        except NotFoundError:
            return True

    def run(self, delivery: "Delivery", fields: dict[str, Any], **method: Any) -> None:
        """`method` has the arguments of `choose_method`."""
        from tendrel.api.deliveries import Submitter

        # Files that are all refused make no library, though they may still restrict a work of an old library.
        is_storing = not self.dry_run and bool(len(delivery) or delivery.catalogue)
        opened = library(self.data, self.url, create=True) if is_storing else self._as_it_is(method)
        with opened as books, progress() as show, compiling_in_parallel(INGEST_KERNELS, show):
            if is_storing:
                books.choose_method(**method)
            report = Submitter(books, self.replace, self.dry_run).delivery(delivery, fields, show)
            self._tell(report)
            try:
                ended = books.finish([it.job for it in report.items if it.job], show) if self.wait else []
            except KeyboardInterrupt:
                note("Stopped. Nothing is lost: run the same command again to go on.")
                raise
            works = {} if self.dry_run else {work.id: work for work in books.works(pending=True)}
            overlaps = list(_overlaps(books, ended))
        failed = report_failures(ended)
        lost = {job.work for job in failed}
        shown = [it for it in report.items if not it.problem and it.work not in lost]
        self._print(sorted(shown, key=lambda it: (it.effect is not None) is self.wait), works)
        for line in overlaps:
            note(line)
        self._sum_up(report)
        if failed or any(it.problem for it in report.items):
            raise typer.Exit(1)

    def _as_it_is(self, method: dict[str, Any]) -> AbstractContextManager["BaseLibrary"]:
        """The library, or a temporary empty library if there is none yet."""
        from tendrel_cli.wiring import scratch_library

        try:
            books = library(self.data, self.url)
        except NotFoundError:
            return scratch_library()
        present = books.method()
        differing = [name for name, it in given(**method).items() if it != getattr(present, name)]
        if differing and self.dry_run and books.works(pending=True):
            books.close()
            raise ConflictError(
                f"This library has another choice of --{differing[0]}, which a dry run cannot change. "
                "Leave the option out."
            )
        return books

    def _tell(self, report: "UploadReport") -> None:
        from tendrel.api.deliveries import MAX_NAMES_IN_SUMMARY, summary, unused

        for remark in report.notes:
            note(remark)
        groups = list(unused(report))
        for heading, names in groups:
            lines = [f"{heading} ({len(names):,}):", *(f"  {name}" for name in names)]
            for line in lines if self.list_all else [summary(heading, names)]:
                note(line)
        if not self.list_all and any(len(names) > MAX_NAMES_IN_SUMMARY for _, names in groups):
            note("To name them all, add --list-all. With --dry-run, that changes nothing.")
        for it in report.items:
            if it.effect and it.effect.kept_details:
                kept = ", ".join(it.effect.kept_details)
                note(f"{it.work} keeps its corrected {kept}, although its file says otherwise.")
            if it.effect and it.effect.repaired:
                note(f"This book repairs the stored text of {it.work}, which was damaged.")
            if it.problem:
                detail = it.problem.detail
                complain(detail if it.work in detail else f"{it.work}: {detail}")

    def _print(self, shown: list["Submission"], works: dict[str, "Work"]) -> None:
        """JSON Lines have the fields of a work or a job, and the fields of the effect."""
        rows = []
        for it in shown:
            record = works.get(it.work) if self.wait else it.job
            if self.form is Format.TEXT:
                rows.append(_effect_cells(it) | self._cells(it, works.get(it.work)))
            elif record or self.dry_run:
                row: dict[str, object] = {"work": it.work}
                row |= it.effect.model_dump(mode="json") if it.effect else {"outcome": _DESCRIBED}
                row |= record.model_dump(mode="json") if record else {"access": it.access}
                rows.append(row)
        if rows:
            emit_rows(rows, self.form)

    def _cells(self, submission: "Submission", work: "Work | None") -> dict[str, object]:
        if self.dry_run:
            return {"access": submission.access}
        if self.wait:
            return work_cells(work) if work else dict.fromkeys(WORK_COLUMNS)
        return _job_cells(submission.job) if submission.job else dict.fromkeys(_JOB_COLUMNS)

    def _sum_up(self, report: "UploadReport") -> None:
        counts = Counter(
            "refused" if it.problem else it.effect.outcome if it.effect else _DESCRIBED for it in report.items
        )
        words = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()) or "none"
        if self.dry_run:
            note(f"This was a dry run, and nothing has changed. Works: {words}.")
        else:
            undo = " `tendrel revert WORK` brings back a replaced text." * (Outcome.REPLACED in counts)
            note(f"Works: {words}.{undo}")


def _overlaps(books: "BaseLibrary", ended: list["Job"]) -> Iterator[str]:
    """The known works that the new books duplicate, contain or are parts of."""
    works = [
        it.work for it in ended if it.state == "done" and {Pass.LITERAL, Pass.SEMANTIC} & {*it.passes_done}
    ]
    if len(works) > MOST_EXAMINED:
        yield "To see which known works a book duplicates or contains: tendrel contents WORK"
        return
    told = set()
    for work in works:
        found = [it for it in books.contents(work) if it.relation != "overlaps" and it.work not in told]
        yield from map(in_words, found[:MOST_OVERLAPS])
        if len(found) > MOST_OVERLAPS:
            yield f"`tendrel contents {work}` lists {len(found) - MOST_OVERLAPS:,} more."
        told.add(work)


def work_cells(work: "Work") -> dict[str, object]:
    cells: dict[str, object] = {name: getattr(work, name) for name in WORK_COLUMNS}
    return cells | {"tokens": f"{work.tokens:,}", "passes": ",".join(work.passes)}


def _job_cells(job: "Job") -> dict[str, object]:
    cells = job.id, job.state, job.stage, f"{job.progress:.0%}", job.attempts, job.error
    return dict(zip(_JOB_COLUMNS, cells, strict=True))


def _effect_cells(submission: "Submission") -> dict[str, object]:
    effect = submission.effect
    sizes = (effect.previous_characters, effect.characters) if effect else ()
    return {
        "work": submission.work,
        "outcome": effect.outcome if effect else _DESCRIBED,
        "characters": " → ".join(f"{size:,}" for size in sizes if size is not None),
    }
