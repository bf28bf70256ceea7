"""`tendrel tag`, which needs no library."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel_cli.common import Device, Encoding, Form, Layers, Models, library, own_tagger
from tendrel_cli.output import Format, emit, note, plain, shortened
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Annotation
    from tendrel.requests import Book
    from tendrel.text.labelled import LabelledBook
    from tendrel_tagger.service import TaggerService

app = typer.Typer()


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
    url: Annotated[str | None, typer.Option(metavar="URL", help="Use the tagger of this gateway.")] = None,
    form: Form = Format.TEXT,
) -> None:
    """Mark a Tibetan book's root text, outline, chapters, quotations, small type, author and title."""
    from tendrel.formats.books import read_one
    from tendrel.layers.tagging import annotate
    from tendrel.requests import Annotating
    from tendrel.text.limits import check_taggable

    book = read_one(file, encoding)
    asked = Annotating(text=book.text, layers=layer or list(Layer), private=not is_public(book))
    check_taggable(asked.text, str(file))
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


def is_public(book: "Book | LabelledBook") -> bool:
    from tendrel.options import PUBLIC

    return book.access in (None, PUBLIC)


def _cost(tagger: "TaggerService", text: str, layers: list[Layer]) -> str | None:
    if not (sent := [layer for layer in layers if tagger.models[layer].device == "remote"]):
        return None
    from tendrel_tagger.llm.model import LanguageModel

    model = tagger.models[sent[0]]
    assert isinstance(model, LanguageModel)
    cost = model.estimate(text, sent)
    sum_up = f"{cost.requests:,} requests of about {cost.tokens:,} tokens in all; {cost.cached:,} cached"
    return f"For {model.name}: {sum_up}."


def _annotation(it: "Annotation") -> str:
    figures = typer.style(plain(f"{it.start}-{it.end}  {it.confidence:.2f}"), dim=True)
    return f"{typer.style(f'{it.layer:<10}', bold=True)} {figures}  {shortened(it.text)}"
