"""The commands that find a work's translation, and align the two works."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.language import Language
from tendrel_cli.common import (
    Author,
    Category,
    Data,
    Form,
    MaxYear,
    MinYear,
    Output,
    Url,
    Wait,
    Without,
    WithoutAuthor,
    WithoutCategory,
    WorkName,
    library,
    scope_fields,
)
from tendrel_cli.jobs import print_jobs, report_failures
from tendrel_cli.output import Format, chosen_format, deliver, emit, emit_table, note, plain
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Alignment, SentencePair

app = typer.Typer()

CONVINCING = 0.05
CONVINCING_ALIGNMENT = 0.1


class AlignmentFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    TSV = "tsv"
    TMX = "tmx"
    CSV = "csv"
    XLSX = "xlsx"


@app.command()
def counterparts(
    work: WorkName,
    to: Annotated[
        Language | None, typer.Option(help="The language to look in.", show_default="the other language")
    ] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    top: Annotated[int, typer.Option(min=1, help="Show only the first N.")] = 10,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Rank the works in another language that may translate the same text."""
    from tendrel.requests import Scope

    scope = Scope(
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year)
    )
    with library(data, url) as books:
        found = books.counterparts(work, scope, to=to)
    emit_table(
        found[:top],
        form,
        {
            "work": lambda other: other.work,
            "score": lambda other: f"{other.score:.3f}",
            "share": lambda other: f"{other.share:.0%}",
            "from": lambda other: other.ref,
            "title": lambda other: other.title,
        },
    )
    if not found or found[0].score < CONVINCING:
        note(f"No work has much of {work} in the same order.")


@app.command()
def align(
    work: Annotated[str, typer.Argument(metavar="WORK", help="A work's id.")],
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The id of a work in another language.")],
    wait: Wait = True,
    remove: Annotated[bool, typer.Option("--remove", help="Delete their stored alignment instead.")] = False,
    data: Data = None,
    url: Url = None,
    form: Annotated[
        AlignmentFormat,
        typer.Option("--format", help="Text to read, JSON Lines, a translation memory or a table."),
    ] = AlignmentFormat.TEXT,
    output: Output = None,
) -> None:
    """Align a work with its translation sentence by sentence. Store the alignment, and print it."""
    from tendrel.errors import ForbiddenError, UnauthorisedError
    from tendrel.formats.alignments import Export

    form = chosen_format(form, output)
    simple = Format.JSONL if form is AlignmentFormat.JSONL else Format.TEXT
    with library(data, url) as books:
        other = books.work(other).id
        if remove:
            books.remove_alignment(work, other)
            return note(f"The alignment of {work} and {other} has been removed.")
        try:
            job = books.align(work, other)
        except (ForbiddenError, UnauthorisedError):  # a reader may still have what is stored
            if not any(_joins(it, other) for it in books.alignments(work)):
                raise
        else:
            if not wait:
                return print_jobs([job], simple)
            with progress() as show:
                if report_failures(books.finish([job], show)):
                    raise typer.Exit(1)
        pairs = books.sentences(work, other)
        if form is AlignmentFormat.TEXT:
            emit(pairs, simple, _pair)
        else:
            deliver(Export(form).content(pairs), output, is_binary=form is AlignmentFormat.XLSX)
        [it] = (it for it in books.alignments(work) if _joins(it, other))
    return note(
        f"Pairs: {it.pairs:,}, with {it.chinese_share:.0%} of {it.chinese} and {it.tibetan_share:.0%} of "
        f"{it.tibetan}. Omissions: {it.omissions:,}. Sections: {it.sections:,}. Mean score: {it.score:.2f}."
        + " These works hardly translate the same text."
        * (it.score < CONVINCING_ALIGNMENT)
    )


def _joins(alignment: "Alignment", work: str) -> bool:
    return work in alignment.works


def _pair(pair: "SentencePair") -> str:
    spans = [span for span in pair.sides if span]
    refs = typer.style(plain("  ↔  ".join(span.citation for span in spans)), bold=True)
    figure = typer.style("no partner" if pair.score is None else f"score {pair.score:.2f}", dim=True)
    return f"{refs}  {figure}" + "".join(f"\n  {plain(span.text)}" for span in spans) + "\n"
