"""`tendrel train`: models from a user's own texts."""

from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import BadInputError
from tendrel.language import FIRST_PAIR, Language
from tendrel_cli import train_tagger
from tendrel_cli.common import Form, Paths
from tendrel_cli.output import Format, check_output, emit_rows, note
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.runtime.arrays import Array

app = typer.Typer(help="Train models on your own texts.", no_args_is_help=True)
app.add_typer(train_tagger.app)

Output = Annotated[Path, typer.Option(dir_okay=False, help="The .safetensors file to write.")]
Sample = Annotated[
    int,
    typer.Option(
        min=1, help="The most tokens to take from each work, so that a long work does not dominate."
    ),
]


@app.command()
def vectors(
    paths: Paths,
    language: Annotated[Language, typer.Option(help="The language whose tokens are trained.")],
    output: Output,
    epochs: Annotated[int, typer.Option(min=1, help="The number of epochs to train.")] = 5,
    min_count: Annotated[
        int, typer.Option(min=1, help="Leave out tokens that occur fewer than N times.")
    ] = 5,
    max_tokens: Sample = 300_000,
    variants: Annotated[
        bool, typer.Option("--variants", help="Also train on each witness's text in CBETA's TEI.")
    ] = False,
) -> None:
    """Train fastText token vectors: skip-gram, 100 dimensions."""
    from tendrel_embedder.training import train_vectors

    check_output(output, *paths)
    texts = _read(paths, language, max_tokens, variants=variants)
    works = (list(map(forms.__getitem__, ids.tolist())) for ids, forms in texts)
    size = train_vectors(works, language, output, epochs=epochs, min_count=min_count)
    note(f"Wrote {size:,} vectors to {output}. To use them, set TENDREL_VECTORS_{language.upper()} to it.")


@app.command()
def encoder(
    pairs: Annotated[list[Path], typer.Argument(help="TSV or CSV files of sentence pairs, in their order.")],
    output: Output,
    glossary: Annotated[list[Path] | None, typer.Option(help="Pairs of terms. May be repeated.")] = None,
    epochs: Annotated[int, typer.Option(min=1, help="The number of epochs to train.")] = 6,
) -> None:
    """Train the encoder on pairs of Chinese, Tibetan and Sanskrit. Run it again to resume it."""
    from tendrel_aligner.bilingual.ranker_training import with_ranker
    from tendrel_cli.bitexts import read_training_data
    from tendrel_embedder.encoder_training import train_encoder

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    for written in (output, checkpoint):
        check_output(written, *pairs, *glossary or [])
    bitexts, held_out, stems = read_training_data(pairs, glossary or [])
    with progress() as show:
        model = train_encoder(bitexts, stems, epochs, checkpoint, show)
        with_ranker(model, bitexts, held_out, show).save(output)
    checkpoint.unlink()
    note(f"Wrote {len(model.vectors):,} vectors to {output}. To use them, set TENDREL_ENCODER to it.")
    note("A library that has books keeps its encoder until `tendrel reprocess semantic`.")


class Tokenisation(StrEnum):
    CHARACTER = "character"
    HYBRID = "hybrid"
    WORD = "word"


Texts = Annotated[
    list[Path] | None,
    typer.Option(help="Texts on which to train this language's vectors.", rich_help_panel="Spaces"),
]


def _list(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Spaces")


@app.command()
def projection(
    glossary: Annotated[list[Path], typer.Argument(help="CSV or TSV: Chinese, and Tibetan or Wylie.")],
    output: Output,
    draw: Annotated[str | None, typer.Option(metavar="WORDS", help="Words to draw, between commas.")] = None,
    picture: Annotated[
        Path | None, typer.Option(help="The SVG file.", show_default="beside --output")
    ] = None,
    chinese: Texts = None,
    tibetan: Texts = None,
    base: Annotated[
        Path | None,
        _list("The projection to take untrained spaces from. By default, the bundled projection."),
    ] = None,
    tokens: Annotated[
        Tokenisation | None,
        _list("How Chinese is cut into words. By default, as --terms and --dictionary imply."),
    ] = None,
    terms: Annotated[Path | None, _list("Chinese terms, which `hybrid` and `word` take first.")] = None,
    dictionary: Annotated[Path | None, _list("Chinese words, into which `word` cuts the rest.")] = None,
    words: Annotated[
        list[Path] | None, _list("Tibetan words. Any other syllable is a word by itself.")
    ] = None,
    epochs: Annotated[
        int, typer.Option(min=1, help="The number of epochs to train.", rich_help_panel="Spaces")
    ] = 5,
    min_count: Annotated[
        int,
        typer.Option(min=1, help="Leave out words that occur fewer than N times.", rich_help_panel="Spaces"),
    ] = 5,
    max_tokens: Sample = 300_000,
    form: Form = Format.TEXT,
) -> None:
    """Map Chinese word vectors onto Tibetan word vectors with a glossary, as in Felbur et al. 2022."""
    from tendrel_cli import bitexts, projections
    from tendrel_embedder.projection import Projection
    from tendrel_embedder.projection_training import project

    implied = Tokenisation.WORD if dictionary else Tokenisation.HYBRID if terms else Tokenisation.CHARACTER
    if tokens not in (None, implied):
        raise BadInputError(
            "`character` takes no list, `hybrid` takes --terms, and `word` takes --dictionary."
        )
    if ((tokens or terms or dictionary) and not chinese) or (words and not tibetan):
        raise BadInputError(
            "Another tokenisation needs a new space. Give its texts with --chinese or --tibetan."
        )
    picture = picture or output.with_suffix(".svg")
    inputs = [path for path in (*glossary, terms, dictionary, *(words or [])) if path]
    check_output(output, *inputs, *chinese or [], *tibetan or [])
    if draw:
        check_output(picture, output, *inputs)
    pairs, _ = bitexts.tokenised(bitexts.read_all(glossary, FIRST_PAIR, is_glossary=True), FIRST_PAIR)
    spaces = {} if chinese and tibetan else dict(Projection.load(base).spaces)
    word_lists = [[it] for it in (terms, dictionary) if it], [words or []]
    for language, paths, lists in zip(FIRST_PAIR, (chinese, tibetan), word_lists, strict=True):
        if paths:
            works = _read(paths, language, max_tokens)
            spaces[language] = projections.new_space(language, works, lists, epochs, min_count)
    model, cosines = project(spaces, pairs)
    model.save(output)
    emit_rows([asdict(cosines)], form, shares=False)
    note(f"Wrote {output}. To use it, set TENDREL_PROJECTION to it, and search with --method projection.")
    if draw:
        projections.draw_words(model, draw, picture)


@app.command(hidden=True)
def phrasing(
    paths: Paths,
    output: Output,
    max_tokens: Sample = 300_000,
    language: Annotated[
        Language | None, typer.Option(help="Count the model of this language's family, from all the files.")
    ] = None,
) -> None:
    """Count a phrasing model that the package bundles."""
    from tendrel_tokenizer.phrasing import train_phrasing

    check_output(output, *paths)
    languages = [language] if language else [it for it in Language if not it.rules.traits.FAMILY]
    train_phrasing(([ids for ids, _ in _read(paths, it, max_tokens) if len(ids)] for it in languages), output)


def _read(
    paths: list[Path], language: Language, limit: int, *, variants: bool = False
) -> Iterator[tuple["Array", dict[int, str]]]:
    """Each work's token ids in one language, with their forms. With `variants`, each witness's too."""
    from tendrel.formats.books import Delivery
    from tendrel_tokenizer.splitting import split

    with Delivery(language=language if language.is_declared else None) as delivery, progress() as show:
        delivery.read(paths, show)
        for done, work in enumerate(() if delivery.refusals else delivery.works()):
            show("cutting", done, len(delivery))
            for text in chain([work.text], work.witnesses() if variants else ()):
                pieces, forms = split(text, language)
                yield pieces.ids[pieces.languages == language.number][:limit], forms
    for refusal in delivery.refusals:
        raise refusal.error
