"""`tendrel search`, within one language or across languages."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_lines
from tendrel.language import FIRST_PAIR, Language, declared_by, has_letters
from tendrel.options import CountBy, HitSort, Scheme, SearchMethod
from tendrel_cli.common import (
    Author,
    Category,
    Data,
    Encoding,
    MaxYear,
    MinYear,
    Output,
    Rows,
    Url,
    Without,
    WithoutAuthor,
    WithoutCategory,
    given,
    library,
    read_book,
    stored_span,
)
from tendrel_cli.counts import emit_counts, hits_in_all, summary
from tendrel_cli.output import RowFormat, chosen_format, complain, emit_records, note, plain, shortened

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary
    from tendrel.records import Counts, Hit
    from tendrel.requests import Query

app = typer.Typer()
T = TypeVar("T")

SHOWN_PAIRS = 12
ALL = "all"
Target = StrEnum("Target", {it: it for it in (*map(str, Language), ALL)})  # type: ignore[misc]
_LIKE_A_TERM = re.compile("[\u3400-\u9fff]{1,8}|[\u0f0b\u0f40-\u0fbc]{1,36}")


def _across(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="In another language", show_default=False)


def _windows(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="With --method projection")


@app.command()
def search(
    text: Annotated[
        str | None, typer.Argument(help="A term or a passage, in Chinese, Tibetan, Wylie, Sanskrit or Pāli.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="A draft to compare as a whole, without storing it.")
    ] = None,
    queries: Annotated[Path | None, typer.Option(help="A file with one query a line.")] = None,
    span: Annotated[
        str | None, typer.Option(metavar="WORK:START-END", help="Search for a span of a stored work.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Only the same wording.")] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Only the very characters: no variants, and no punctuation between."),
    ] = False,
    pattern: Annotated[
        bool,
        typer.Option(
            "--pattern",
            help="Read the query as a pattern: . is any token, (A|B) a choice, .{1,3} a gap, and A ~5 B is A "
            "within 5 tokens of B.",
        ),
    ] = False,
    count: Annotated[
        bool, typer.Option("--count", help="Count the hits, and give their rate in 10,000 tokens.")
    ] = False,
    by: Annotated[
        CountBy | None, typer.Option(help="What to count by. It implies --count.", show_default="work")
    ] = None,
    sort: Annotated[
        HitSort | None,
        typer.Option(help="By score, by date, or by the words before or after.", show_default="score"),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Only hits with at least this score.")
    ] = None,
    language: Annotated[
        Language | None,
        typer.Option(help="The language of a query in Latin letters.", show_default="told by its spelling"),
    ] = None,
    scheme: Annotated[
        Scheme | None, typer.Option(help="How Sanskrit or Pāli is typed.", show_default="IAST or Devanāgarī")
    ] = None,
    to: Annotated[
        Target | None,
        typer.Option(help="The language to search, or all of them.", show_default="the query's"),
    ] = None,
    include: Annotated[list[str] | None, typer.Option("--in", metavar="WORK", help="Only this work.")] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=2**31 - 1,
            help="Show only the first N hits, or rows of a count.",
            show_default="all; 20 translations, or 20 in each language",
        ),
    ] = None,
    term: Annotated[
        bool | None,
        _across("Treat the query as a term, and list its equivalents, or as a passage.", "--term/--passage"),
    ] = None,
    method: Annotated[
        SearchMethod | None, _across("How to search. `projection` is Felbur et al. 2022.")
    ] = None,
    exhaustive: Annotated[bool, _across("Compare with every indexed passage.", "--exhaustive")] = False,
    stretch: Annotated[float | None, _windows("How much longer a Tibetan window is, as a share.")] = None,
    short_stretch: Annotated[float | None, _windows("Like --stretch, for a short query.")] = None,
    short_below: Annotated[int | None, _windows("A query of fewer than N words is short.")] = None,
    cluster: Annotated[int | None, _windows("Windows within N words of each other are one result.")] = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
    encoding: Encoding = None,
) -> None:
    """Find a term, a passage or the parallels of a draft. With --to, find its translation."""
    from tendrel.formats.tables import HITS
    from tendrel.requests import MOST_TRANSLATIONS, Query
    from tendrel.text.patterns import signs_in

    if len(given(text=text, file=file, queries=queries, span=span)) != 1:
        raise BadInputError("Give one of TEXT, --file, --queries and --span.")
    if (count or by) and sort:
        raise BadInputError("--sort is for hits. Counts come with the most first, or for centuries in order.")
    if file:
        draft = read_book(file, encoding, language or (declared_by("sanskrit") if scheme else None))
        text, language = draft.text, language or draft.language
    texts = read_lines(queries, encoding) if queries else [text or ""]
    options = given(
        include=include,
        exclude=without,
        include_category=category,
        exclude_category=without_category,
        author=author,
        exclude_author=without_author,
        min_year=min_year,
        max_year=max_year,
        span=None if span is None else stored_span(span),
        top=top and min(top, MOST_TRANSLATIONS),
        language=language,
        scheme=scheme,
        method=method,
        all_languages=to == ALL or None,
        strict=strict or None,
        pattern=pattern or None,
        sort=sort,
        min_score=min_score,
        windows=given(stretch=stretch, short_stretch=short_stretch, short_below=short_below, cluster=cluster),
    )
    sought_in = None if to in (None, ALL) else Language(str(to))
    failed, form = list[int](), chosen_format(form, output)

    def answers(ask: Callable[[Query, int], T]) -> Iterator[tuple[str, Query, T]]:
        for index, line in enumerate(texts):
            if queries and not line.strip():
                continue
            where = f"{queries}, line {index + 1}: " if queries else ""
            try:
                query = Query(
                    text=line, exact=exact, to=sought_in, term=term, exhaustive=exhaustive, **options
                )
                answer = ask(query, index)
            except BadInputError as error:
                complain(f"{where}{error}")
                failed.append(index)
                continue
            finally:
                if not pattern and signs_in(line):
                    note(f"{where}For a pattern, add --pattern.")
            yield where, query, answer

    def counted() -> Iterator["Counts"]:
        for where, _, counts in answers(books.count):
            if form is RowFormat.TEXT or not queries:
                note(f"{where}{summary(counts.total)}")
            yield counts

    def found() -> Iterator["Hit"]:
        for where, query, hits in answers(books.search):
            best = hits[0] if hits else None
            if query.all_languages:
                note(f"{where}{_by_language(hits)}")
                yield from hits
                continue
            if (
                (own := query.to)
                and not own.is_declared
                and has_letters(query.text, own)
                and not (best and best.model)
            ):
                note(
                    f"{where}The query is in {own.english_name} script itself, so no translation is sought. "
                    f"For one, use --to {' or '.join(it for it in FIRST_PAIR if it is not own)}."
                )
            if form is RowFormat.TEXT or not queries:
                total = hits_in_all(len(hits), _exact_hits(books, query, hits))
                note(f"{where}{total}{_advice(hits, query, top)}")
            yield from islice(hits, top)

    with library(data, url) as books:
        if count or by:
            emit_counts(counted(), by or CountBy.WORK, top, form, output)
        else:
            emit_records(found(), form, output, HITS, _hit)
    if failed:
        raise typer.Exit(1)


def _exact_hits(books: "BaseLibrary", query: "Query", hits: Sequence["Hit"]) -> int:
    """Counted anew, since reading every hit could take far longer. Translations have no near hits."""
    if not hits or query.exact or query.strict or query.pattern or hits[0].model:
        return len(hits)
    return books.count(query, exact=True).total.exact


def _by_language(hits: Sequence["Hit"]) -> str:
    counts = Counter(hit.language for hit in hits if hit.language)
    convincing = {hit.language for hit in hits if hit.convincing is not False}
    parts = (
        f"{count:,} in {it.english_name}{', none convincing' * (it not in convincing)}"
        for it, count in counts.items()
    )
    return f"Hits: {'; '.join(parts) or 'none'}."


def _advice(hits: Sequence["Hit"], query: "Query", top: int | None) -> str:
    if not hits or hits[0].kind != "translation":
        return ""
    best = max(hits, key=lambda hit: hit.score)
    advice = {
        " None is convincing.": best.convincing is False,
        " Their scores are cosines, which are high for almost any window.": best.convincing is None,
        " For a term's equivalents, add --term.": query.term is None and _LIKE_A_TERM.fullmatch(query.text),
        f" No search gives more than {query.top} translations.": (top or 0) > query.top,
    }
    return "".join(sentence for sentence, applies in advice.items() if applies)


def _hit(hit: "Hit") -> str:
    heading = typer.style(plain(f"{hit.rank}. {hit.target.citation}"), bold=True)
    kind = f"{hit.kind} {hit.equivalent}" if hit.equivalent else hit.kind
    facts = plain(
        " · ".join(
            filter(
                None,
                [
                    hit.language and hit.language.english_name,
                    f"{kind}, score {hit.score:.2g}",
                    hit.title,
                    hit.date,
                ],
            )
        )
    )
    lines = [
        f"{heading}  {typer.style(facts, dim=True)}",
        f"{plain(hit.before)}{typer.style(f'⟦{shortened(hit.target.text)}⟧', bold=True)}{plain(hit.after)}",
    ]
    if hit.kind in ("literal", "semantic"):
        lines.append(f"for {shortened(hit.source.text)}")
    if pairs := list(dict.fromkeys(f"{pair.source.text} = {pair.target.text}" for pair in hit.pairs)):
        lines.append(plain(" · ".join(pairs[:SHOWN_PAIRS]) + " …" * (len(pairs) > SHOWN_PAIRS)))
    return "\n  ".join(lines)
