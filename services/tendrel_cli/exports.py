"""`tendrel export`: layers for OpenPecha, and the network of works."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tendrel.errors import ConflictError
from tendrel.options import LayerFormat
from tendrel_cli.common import (
    Author,
    Category,
    Data,
    MaxCooccurrences,
    MaxYear,
    MinLength,
    MinSimilarity,
    MinYear,
    Origins,
    Output,
    PassKind,
    Stock,
    Url,
    Without,
    WithoutAuthor,
    WithoutCategory,
    WorkName,
    given,
    library,
    scope_fields,
)
from tendrel_cli.output import deliver, note
from tendrel_cli.progress import progress

app = typer.Typer(
    help="Write layers and the network of works. For a table, use `parallels --format`.", no_args_is_help=True
)


@app.command()
def layers(
    work: WorkName,
    form: Annotated[LayerFormat, typer.Option("--format", help="The format to write.")] = LayerFormat.OPF,
    output: Annotated[Path, typer.Option(file_okay=False, help="Where the work's folder is made.")] = Path(),
    origin: Origins = None,
    data: Data = None,
    url: Url = None,
) -> None:
    """Write a work's text and layers as OPF, as STAM, or as requests to OpenPecha's backend."""
    from tendrel.api.exports import export_layers

    with library(data, url) as books:
        files = export_layers(books, work, form, origin or [])
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output) as scratch:
        for name, content in files:
            (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        [made] = Path(scratch).iterdir()
        if (folder := output / made.name).exists():
            raise ConflictError(f"{folder} exists, and is left as it is. Name another --output.")
        made.rename(folder)
    note(f"Wrote {folder}.")


@app.command()
def network(
    output: Output = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    kind: PassKind = None,
    min_similarity: MinSimilarity = None,
    min_length: MinLength = None,
    max_cooccurrences: MaxCooccurrences = None,
    stock: Stock = None,
    data: Data = None,
    url: Url = None,
) -> None:
    """Write the works, and how much text each pair of works shares, as GraphML."""
    from tendrel.api.exports import export_network
    from tendrel.requests import ParallelFilter

    scope = scope_fields(without, category, without_category, author, without_author, min_year, max_year)
    bounds = given(min_similarity=min_similarity, min_length=min_length, max_cooccurrences=max_cooccurrences)
    with library(data, url) as books, progress() as show:
        deliver(
            export_network(books, ParallelFilter(**scope, **bounds, kind=kind, stock=stock), show), output
        )
