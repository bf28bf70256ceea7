"""Commands that need no library: tagging a file, and auditing, scoring and training on labelled books."""

from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel_cli import evaluate, train
from tendrel_cli.common import (
    Device,
    Encoding,
    Form,
    Layers,
    Models,
    check_output,
    library,
    own_tagger,
    settings_with,
)
from tendrel_cli.output import Format, emit, emit_rows, note, plain, shortened
from tendrel_cli.progress import progress, tracked

if TYPE_CHECKING:
    from tendrel.evaluation.layers import Tally
    from tendrel.layers.labelled import LabelledBook
    from tendrel.records import Annotation
    from tendrel.requests import Book
    from tendrel_tagger.service import TaggerService

app = typer.Typer()

Gold = Annotated[
    list[Path], typer.Argument(help='JSON Lines of {"id", "text", "layers"}, or books with layers.')
]


class Scheme(StrEnum):
    BIO = "bio"
    BIOE = "bioe"


@app.command()
def tag(
    file: Annotated[Path, typer.Argument(help="A Tibetan book.", readable=False)],
    encoding: Encoding = None,
    layer: Layers = None,
    model: Models = None,
    device: Device = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only count what an LLM would be sent.")
    ] = False,
    url: Annotated[str | None, typer.Option(help="A gateway whose tagger is to do it.")] = None,
    form: Form = Format.TEXT,
) -> None:
    """Mark a Tibetan book's root text, outline, chapters, quotations, small type, author and title."""
    from tendrel.formats.books import read_one
    from tendrel.layers.tagging import annotate, check_tibetan
    from tendrel.requests import Annotating

    book = read_one(file, encoding)
    asked = Annotating(text=book.text, layers=layer or list(Layer), private=not _is_public(book))
    check_tibetan(asked.text, str(file))
    if url and (model or device or estimate):
        raise BadInputError(
            "A gateway has its own models. Leave out --model, --device and --estimate, or --url."
        )
    if url:
        with library(None, url) as books:
            return emit(books.annotate(asked), form, _annotation)
    tagger = own_tagger(model, device)
    if (cost := not asked.private and _cost(tagger, asked.text, asked.layers)) or estimate:
        note(cost or "No language model would get this book, so nothing would be sent.")
    if not estimate:
        with progress() as show:
            found = annotate(tagger, asked, show)
        emit(found, form, _annotation)
        counts = Counter(it.layer for it in found)
        note(", ".join(f"{name} {counts[name]:,}" for name in asked.layers))
    return None


@app.command()
def audit(
    gold: Gold,
    output: Annotated[Path, typer.Option(dir_okay=False, help="The mended books, each with its `fixes`.")],
    form: Form = Format.TEXT,
) -> None:
    """Mend labelled books: drop reversed spans, repair drift, snap edges to syllables, join neighbours."""
    from tendrel.arrays import replacing
    from tendrel.layers import audit

    check_output(output, *gold)
    rows: list[dict[str, object]] = []
    with replacing(output) as scratch, scratch.open("wb") as file:
        for book in tracked(_books(gold, raw=True), "auditing"):
            mended = audit.audit(book)
            file.write(mended.model_dump_json().encode() + b"\n")
            counts = Counter(fix.rule for fix in mended.fixes)
            spans = sum(map(len, book.layers.values()))
            rows.append({"book": book.id, "spans": spans} | {rule.value: counts[rule] for rule in audit.Rule})
    emit_rows(rows, form)
    note(f"Wrote {output}. Books with drift: {sum(bool(row['shifted']) for row in rows)} of {len(rows)}.")


@evaluate.app.command("layers")
def score_layers(
    gold: Annotated[
        list[Path] | None,
        typer.Argument(help="JSON Lines.", show_default="the test books in TENDREL_REFERENCE_DATA"),
    ] = None,
    lists: Annotated[
        Path | None, typer.Option(help="A TSV of layer, book and split: which books count.")
    ] = None,
    split: Annotated[str, typer.Option(help="Of --lists.")] = "test",
    by_book: Annotated[bool, typer.Option("--by-book", help="A row for each book too.")] = False,
    model: Models = None,
    device: Device = None,
    form: Form = Format.TEXT,
) -> None:
    """Layer F1 on whole books: spans that overlap by half, matched one to one."""
    from tendrel.evaluation.gold import Listed, read_gold
    from tendrel.evaluation.layers import on_list, pooled, score_book
    from tendrel.layers.tagging import tag_text
    from tendrel.settings import Settings

    published = Settings().reference_data / "layers"
    books = _books(gold or [published / f"books-{split}.jsonl.xz"])
    if lists := lists or (None if gold else published / "splits.tsv"):
        listed = read_gold(lists, Listed)
        books = [on_list(book, listed, split) for book in books]
    if not (books := [book for book in books if book.layers]):
        raise BadInputError(
            f"No book is labelled for any of the layers {', '.join(Layer)}, or on their lists."
        )
    tagger = own_tagger(model, device)
    scored = [
        (it.id, score_book(it, tag_text(tagger, it.text, list(it.layers), may_leave=_is_public(it))[0]))
        for it in tracked(books, "tagging")
    ]
    shown = [*scored * by_book, (None, pooled(tallies for _, tallies in scored))]
    emit_rows([_score(book, *entry) for book, tallies in shown for entry in tallies.items()], form)


@train.app.command("tagger")
def train_tagger(
    gold: Gold,
    output: Annotated[Path, typer.Option(help="A .safetensors file; with --base, a folder.")],
    validation: Annotated[
        list[Path] | None, typer.Option(help="Books to tune on.", show_default="a sixth of the others")
    ] = None,
    layer: Layers = None,
    base: Annotated[
        str | None, typer.Option(help="An encoder to fine-tune.", show_default="a compact model")
    ] = None,
    scheme: Annotated[Scheme, typer.Option(help="With --base.", case_sensitive=False)] = Scheme.BIO,
    window: Annotated[
        int | None, typer.Option(min=16, help="With --base, in tokens.", show_default="its own")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, show_default="12; with --base 4")] = None,
    rate: Annotated[
        float | None, typer.Option(min=0, max=1, show_default="0.003; with --base 0.00005")
    ] = None,
    patience: Annotated[int, typer.Option(min=1, help="Stop after so many epochs without gain.")] = 4,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    device: Device = None,
    form: Form = Format.TEXT,
) -> None:
    """Train a layer model. After an interruption, the same command goes on from the last epoch."""
    from tendrel_tagger.devices import find_device
    from tendrel_tagger.training import compact, loop

    check_output(output, *gold, *validation or [], Path(base or "."))
    if not base and (window or scheme is not Scheme.BIO):
        raise BadInputError("--scheme and --window are for a transformer. Name its encoder with --base.")
    if output.exists() and output.is_dir() != bool(base):
        raise BadInputError(f"{output} must be a {'folder' if base else 'file'} for this kind of model.")
    where, books = find_device(settings_with(None, device).device), _books(gold)
    training, held_out = (books, _books(validation)) if validation else _split(books, seed)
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
        schedule = loop.Schedule(epochs or transformer.EPOCHS, rate or transformer.RATE, patience, seed)
    else:
        learner = compact.CompactLearner(training, layers, where, seed)
        schedule = loop.Schedule(epochs or compact.EPOCHS, rate or compact.RATE, patience, seed)
    note(f"Training on {len(training)} books, and validating on {len(held_out)}.")
    with progress() as show:
        standing = loop.fit(learner, training, held_out, schedule, output, show, note)
    emit_rows(
        [{"layer": name, "epoch": standing.best_epoch, "f1": f1} for name, f1 in standing.best.items()], form
    )
    note(f"Wrote {output}. To use it, give it as --model, or set TENDREL_TAGGER to it.")


def _is_public(book: "Book | LabelledBook") -> bool:
    from tendrel.access import PUBLIC

    return book.access in (None, PUBLIC)


def _books(paths: list[Path], *, raw: bool = False) -> list["LabelledBook"]:
    from tendrel.formats.labelled import read_gold_books

    return [book for path in dict.fromkeys(paths) for book in read_gold_books(path, raw=raw)]


def _split(books: list["LabelledBook"], seed: int) -> tuple[list["LabelledBook"], list["LabelledBook"]]:
    from tendrel.layers.splits import families, split
    from tendrel_cli.wiring import scratch_library

    with scratch_library() as scratch, progress() as show:
        return split(books, families(books, scratch, show), 1 / 6, seed)


def _cost(tagger: "TaggerService", text: str, layers: list[Layer]) -> str | None:
    if not (sent := [layer for layer in layers if tagger.models[layer].device == "remote"]):
        return None
    from tendrel_tagger.llm.model import LanguageModel

    model = tagger.models[sent[0]]
    assert isinstance(model, LanguageModel)
    cost = model.estimate(text, sent)
    sum_up = f"{cost.requests:,} requests of about {cost.tokens:,} tokens in all; {cost.cached:,} cached"
    return f"For {model.name}: {sum_up}."


def _score(book: str | None, layer: Layer, tally: "Tally") -> dict[str, object]:
    shares = {name: getattr(tally, name) for name in ("precision", "recall", "f1")}
    return {"book": book, "layer": layer.value} | asdict(tally) | shares


def _annotation(it: "Annotation") -> str:
    figures = typer.style(plain(f"{it.start}-{it.end}  {it.confidence:.2f}"), dim=True)
    return f"{typer.style(f'{it.layer:<10}', bold=True)} {figures}  {shortened(it.text)}"
