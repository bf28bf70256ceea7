"""The commands that find a work's translation, and align the two works."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel_cli.collation import show_rivals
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
    stored_span,
)
from tendrel_cli.jobs import print_jobs, report_failures
from tendrel_cli.output import Format, chosen_format, deliver, emit, emit_table, note, plain
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Alignment, FixedPair, SentencePair

app = typer.Typer()

CONVINCING = 0.05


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
        Language | None,
        typer.Option(help="The language to look in.", show_default="Tibetan, or for Tibetan Chinese"),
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
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The id of another version of it.")],
    wait: Wait = True,
    remove: Annotated[bool, typer.Option("--remove", help="Delete their stored alignment instead.")] = False,
    fix: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORK:START-END",
            help="Pair a span of each work, and align around them. One span alone has no partner.",
        ),
    ] = None,
    undo_fix: Annotated[
        int | None, typer.Option(metavar="N", help="Take back the fix with this number.")
    ] = None,
    fixes: Annotated[bool, typer.Option("--fixes", help="List the fixed pairs instead.")] = False,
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
    from tendrel.requests import PairFix

    if sum(map(bool, (remove, fix, undo_fix is not None, fixes))) > 1:
        raise BadInputError("Give only one of --remove, --fix, --undo-fix and --fixes.")
    if fix and len(fix) > 2:
        raise BadInputError(
            "Give --fix once for each of the two works. For another pair, run the command again."
        )
    fixed = fix and PairFix.model_validate({"spans": [stored_span(it, "--fix") for it in fix]})
    form = chosen_format(form, output)
    simple = Format.JSONL if form is AlignmentFormat.JSONL else Format.TEXT
    with library(data, url) as books:
        one, another = books.work(work), books.work(other)
        other = another.id
        if another.language in Language(one.language).family and not (remove or fixes or fix or undo_fix):
            return show_rivals(books, [one.id, other], form, output)
        if remove:
            books.remove_alignment(work, other)
            return note(f"The alignment of {work} and {other} has been removed.")
        if fixes:
            emit(found := books.fixes(work, other), simple, _fix)
            return None if found else note(f"No pair of {work} and {other} has been fixed.")
        try:
            if fixed:
                job = books.fix_pair(work, other, fixed)
            else:
                job = books.align(work, other) if undo_fix is None else books.undo_fix(work, other, undo_fix)
        except (ForbiddenError, UnauthorisedError):  # a reader may still have what is stored
            if fixed or undo_fix is not None or not any(_joins(it, other) for it in books.alignments(work)):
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
    shares = " and ".join(f"{share:.0%} of {name}" for name, share in zip(it.works, it.shares, strict=True))
    note(
        f"Pairs: {it.pairs:,}, with {shares}. Omissions: {it.omissions:,}. Sections: {it.sections:,}. "
        f"Mean score: {it.score:.2f}." + f" Fixed: {it.fixes:,}." * bool(it.fixes)
    )
    for warning in it.warnings:
        note(warning)
    return None


def _joins(alignment: "Alignment", work: str) -> bool:
    return work in alignment.works


def _fix(fix: "FixedPair") -> str:
    state = "  The works no longer have this text." * (fix.starts is None)
    return (
        f"Fix {fix.id}{state}" + "".join(f"\n  {plain(text or '(no partner)')}" for text in fix.texts) + "\n"
    )


def _pair(pair: "SentencePair") -> str:
    spans = [span for span in pair.sides if span]
    refs = typer.style(plain("  ↔  ".join(span.citation for span in spans)), bold=True)
    verdict = "no partner" if pair.score is None else f"score {pair.score:.2f}"
    offsets = " ".join(f"{span.work}:{span.start}-{span.end}" for span in spans)
    figure = typer.style(plain(f"{verdict}{f', fix {pair.fix}' * bool(pair.fix)}  {offsets}"), dim=True)
    return f"{refs}  {figure}" + "".join(f"\n  {plain(span.text)}" for span in spans) + "\n"
