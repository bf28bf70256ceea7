"""`tendrel train`: models from a user's own texts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.formats.plain import find_books, read_book
from tendrel.language import Language
from tendrel_cli.common import Paths
from tendrel_cli.output import note, tracked

if TYPE_CHECKING:
    from tendrel.arrays import Array

app = typer.Typer(help="Train models on your own texts.", no_args_is_help=True)

Output = Annotated[Path, typer.Option(dir_okay=False, help="The .safetensors file to write.")]
Sample = Annotated[
    int, typer.Option(min=1, help="Tokens to take from each work, so that no vast work sets the norm.")
]


@app.command()
def vectors(
    paths: Paths,
    language: Annotated[Language, typer.Option(help="The language whose tokens are trained.")],
    output: Output,
    epochs: Annotated[int, typer.Option(min=1)] = 5,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out rarer tokens.")] = 5,
    max_tokens: Sample = 300_000,
) -> None:
    """Train fastText token vectors: skip-gram, 100 dimensions."""
    from tendrel_embedder.training import train_vectors

    _check_output(output)
    works = (list(map(forms.__getitem__, ids.tolist())) for ids, forms in _read(paths, language, max_tokens))
    size = train_vectors(works, language, output, epochs=epochs, min_count=min_count)
    note(f"Wrote {size:,} vectors to {output}. To use them, set TENDREL_VECTORS_{language.upper()} to it.")


@app.command(hidden=True)
def phrasing(paths: Paths, output: Output, max_tokens: Sample = 300_000) -> None:
    """Count the phrasing model that the package bundles."""
    from tendrel_tokenizer.phrasing import train_phrasing

    _check_output(output)
    train_phrasing(
        ([ids for ids, _ in _read(paths, language, max_tokens) if len(ids)] for language in Language), output
    )


def _check_output(output: Path) -> None:
    if not output.parent.is_dir():
        raise BadInputError(
            f"The folder {output.parent} does not exist. Make it, or choose another --output."
        )


def _read(paths: list[Path], language: Language, limit: int) -> Iterator[tuple["Array", dict[int, str]]]:
    """Each work's token ids in one language, with their forms."""
    from tendrel_tokenizer.splitting import split

    for file in tracked([file for path in paths for file in find_books(path)], "reading"):
        pieces, forms = split(read_book(file))
        yield pieces.ids[pieces.languages == language.number][:limit], forms
