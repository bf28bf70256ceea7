"""`tendrel train tagger`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel_cli.common import Device, Form, Layers, settings_with
from tendrel_cli.layer_gold import Gold, gold_books
from tendrel_cli.output import Format, check_output, emit_rows, note
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.text.labelled import LabelledBook

app = typer.Typer()


class Scheme(StrEnum):
    BIO = "bio"
    BIOE = "bioe"


@app.command("tagger")
def train_tagger(
    gold: Gold,
    output: Annotated[Path, typer.Option(help="The .safetensors file to write, or with --base the folder.")],
    validation: Annotated[
        list[Path] | None, typer.Option(help="Books to tune on.", show_default="a sixth of the books")
    ] = None,
    layer: Layers = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="A Hugging Face encoder to fine-tune.", show_default="a compact model"
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="A compact model to train further: `compact` for the bundled one, or a file.",
            show_default="random weights",
        ),
    ] = None,
    scheme: Annotated[
        Scheme, typer.Option(help="With --base, the scheme of the labels.", case_sensitive=False)
    ] = Scheme.BIO,
    window: Annotated[
        int | None,
        typer.Option(min=16, help="With --base, the window in tokens.", show_default="the encoder's"),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="The most epochs to train.", show_default="12; with --base 4")
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The learning rate.", show_default="0.003; with --base 0.00005"),
    ] = None,
    patience: Annotated[
        int, typer.Option(min=1, help="Stop after N validations without a better score.")
    ] = 4,
    validate_every: Annotated[int, typer.Option(min=1, help="Validate after every N epochs.")] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="The seed of the random numbers.")] = 0,
    device: Device = None,
    form: Form = Format.TEXT,
) -> None:
    """Train a layer model. After an interruption, the same command goes on from the last epoch."""
    from tendrel_tagger.choice import COMPACT
    from tendrel_tagger.compact.model import BUNDLED, CompactModel
    from tendrel_tagger.devices import find_device
    from tendrel_tagger.training import compact, loop

    check_output(output, *gold, *validation or [], Path(base or start or "."))
    if base and start:
        raise BadInputError("--base fine-tunes a transformer, and --start a compact model. Give one of them.")
    if not base and (window or scheme is not Scheme.BIO):
        raise BadInputError("--scheme and --window are for a transformer. Name its encoder with --base.")
    if output.exists() and output.is_dir() != bool(base):
        raise BadInputError(f"{output} must be a {'folder' if base else 'file'} for this kind of model.")
    where, books = find_device(settings_with(None, device).device), gold_books(gold)
    training, held_out = (books, gold_books(validation)) if validation else _split(books, seed)
    marked = [it for it in Layer if any(book.layers.get(it) for book in training)]
    if (unmarked := ", ".join(it for it in layer or () if it not in marked)) or not marked:
        raise BadInputError(f"No training book has a span of {unmarked or 'any layer'}. Give books that do.")
    layers = [it for it in marked if it in (layer or marked)]
    if not any(book.layers.get(it) for book in held_out for it in layers):
        raise BadInputError("No validation book has a span of these layers. Name others with --validation.")

    learner: loop.Learner
    if base:
        from tendrel_tagger.training import transformer

        learner = transformer.TransformerLearner(
            training, layers, where, base, labels=len(scheme), window=window, seed=seed
        )
        epochs, rate = epochs or transformer.EPOCHS, rate or transformer.RATE
    else:
        trained = CompactModel.load(BUNDLED if start == COMPACT else Path(start)) if start else None
        learner = compact.CompactLearner(training, layers, where, seed, trained)
        epochs, rate = epochs or compact.EPOCHS, rate or compact.RATE
    schedule = loop.Schedule(epochs, rate, patience, seed, validate_every)
    note(f"Training on {len(training)} books, and validating on {len(held_out)}.")
    with progress() as show:
        state = loop.fit(learner, training, held_out, schedule, output, show, note)
    emit_rows([{"layer": name, "epoch": state.best_epoch, "f1": f1} for name, f1 in state.best.items()], form)
    note(f"Wrote {output}. To use it, give it as --model, or set TENDREL_TAGGER to it.")


def _split(books: list["LabelledBook"], seed: int) -> tuple[list["LabelledBook"], list["LabelledBook"]]:
    from tendrel.evaluation.splits import families, split
    from tendrel_cli.wiring import scratch_library

    with scratch_library() as scratch, progress() as show:
        return split(books, families(books, scratch, show), 1 / 6, seed)
