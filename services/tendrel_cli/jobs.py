"""The commands for jobs, reprocessing and the change feed."""

import sys
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.options import JobState, Rerun
from tendrel_cli.common import Data, Form, Url, Wait, library
from tendrel_cli.output import Format, complain, emit, emit_table, note, plain
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Job

app = typer.Typer()

JobIds = Annotated[list[str], typer.Argument(metavar="JOB", help="A job's id, from `tendrel jobs`.")]
ALL = sys.maxsize // 2


@app.command()
def jobs(
    state: Annotated[list[JobState] | None, typer.Option(help="Only jobs in this state.")] = None,
    work: Annotated[str | None, typer.Option(metavar="WORK", help="Only this work's jobs.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=ALL, help="Show only the newest N.")] = 100,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List jobs, the newest first."""
    with library(data, url) as books:
        page = books.jobs(state or (), work, limit=limit)
    print_jobs(page.items, form)
    note(f"Jobs in all: {page.total:,}.")


@app.command()
def cancel(ids: JobIds, data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """Stop jobs. Their finished passes and their texts are kept, for a retry."""
    with library(data, url) as books:
        print_jobs([books.cancel(identifier) for identifier in ids], form)


@app.command()
def retry(
    ids: JobIds, wait: Wait = True, data: Data = None, url: Url = None, form: Form = Format.TEXT
) -> None:
    """Run failed or cancelled jobs again."""
    with library(data, url) as books, progress() as show:
        queued = [books.retry(identifier) for identifier in ids]
        ended = books.finish(queued, show) if wait else []
    print_jobs(ended or queued, form)
    if report_failures(ended):
        raise typer.Exit(1)


@app.command()
def reprocess(
    kind: Annotated[Rerun, typer.Argument(metavar="PASS", help="The pass to run again.")] = Rerun.SEMANTIC,
    wait: Wait = True,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Run a pass again at low priority, with the present models. The old results are served meanwhile."""
    ended: list[Job] = []
    with library(data, url) as books, progress() as show:
        queued = books.reprocess(kind)
        while wait and queued:
            ended += books.finish(queued, show)
            queued = books.jobs([JobState.QUEUED, JobState.RUNNING], reprocess=True, limit=ALL).items
    print_jobs(ended or queued, form)
    if not (ended or queued):
        note(f"No work has had the {kind} pass, so there is nothing to run again.")
    if report_failures(ended):
        raise typer.Exit(1)


@app.command()
def changes(
    cursor: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="Only the changes since the run that printed this cursor."),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the works that have new results, including old works that gained parallels."""
    with library(data, url) as books:
        more = True
        while more:
            feed = books.changes(cursor, limit=1000)
            emit(feed.items, form, lambda it: plain(f"{it.at:%Y-%m-%d %H:%M:%S}Z  {it.kind:<9}  {it.work}"))
            cursor, more = feed.next_cursor, feed.more
    note(f"For later changes, add --cursor {cursor}")


def report_failures(ended: list["Job"]) -> list["Job"]:
    failed = [job for job in ended if job.state is not JobState.DONE]
    for job in failed:
        what = f"failed at the {job.stage} stage" if job.state is JobState.FAILED else "was cancelled"
        complain(f"{job.work} {what} (job {job.id}). {job.error or ''}")
    return failed


def print_jobs(listed: list["Job"], form: Format) -> None:
    emit_table(
        listed,
        form,
        {
            "job": lambda job: job.id,
            "work": lambda job: f"{job.work} ↔ {job.partner}" if job.partner else job.work,
            "state": lambda job: job.state,
            "stage": lambda job: job.stage,
            "progress": lambda job: f"{job.progress:.0%}",
            "left": lambda job: (
                None if job.seconds_left is None else str(timedelta(seconds=job.seconds_left))
            ),
            "attempts": lambda job: job.attempts,
            "error": lambda job: job.error,
        },
    )
