"""Auditing labelled books, and scoring a tagger on them."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel_cli.common import Device, Form, Models, own_tagger, published
from tendrel_cli.output import Format, check_output, emit_rows, note
from tendrel_cli.progress import tracked
from tendrel_cli.tagging import is_public

if TYPE_CHECKING:
    from tendrel.evaluation.layers import Tally
    from tendrel.text.labelled import LabelledBook

app, measures = typer.Typer(), typer.Typer()

Gold = Annotated[
    list[Path], typer.Argument(help='JSON Lines of {"id", "text", "layers"}, or books with layers.')
]


@app.command()
def audit(
    gold: Gold,
    output: Annotated[
        Path, typer.Option(dir_okay=False, help="The file for the repaired books, each with its `fixes`.")
    ],
    form: Form = Format.TEXT,
) -> None:
    """Repair labelled books: drop reversed spans, undo drift, snap edges to syllables, join neighbours."""
    from tendrel.evaluation import audit
    from tendrel.runtime.checksums import replacing

    check_output(output, *gold)
    rows: list[dict[str, object]] = []
    with replacing(output) as scratch, scratch.open("wb") as file:
        for book in tracked(gold_books(gold, raw=True), "auditing"):
            mended = audit.audit(book)
            file.write(mended.model_dump_json().encode() + b"\n")
            counts = Counter(fix.rule for fix in mended.fixes)
            spans = sum(map(len, book.layers.values()))
            rows.append({"book": book.id, "spans": spans} | {rule.value: counts[rule] for rule in audit.Rule})
    emit_rows(rows, form)
    note(f"Wrote {output}. Books with drift: {sum(bool(row['shifted']) for row in rows)} of {len(rows)}.")


@measures.command("layers")
def score_layers(
    gold: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Labelled books, as JSON Lines.", show_default="the test books in TENDREL_REFERENCE_DATA"
        ),
    ] = None,
    lists: Annotated[
        Path | None, typer.Option(help="A TSV of layer, book and split: which books are scored.")
    ] = None,
    split: Annotated[str, typer.Option(metavar="NAME", help="The split of --lists to score.")] = "test",
    by_book: Annotated[bool, typer.Option("--by-book", help="Also show a row for each book.")] = False,
    model: Models = None,
    device: Device = None,
    form: Form = Format.TEXT,
) -> None:
    """Layer F1 on whole books: spans that overlap by half, matched one to one."""
    from tendrel.evaluation.gold import Listed, read_gold
    from tendrel.evaluation.layers import on_list, pooled, score_book
    from tendrel.layers.tagging import tag_text

    books = gold_books(gold or [published("layers", f"books-{split}.jsonl.xz")])
    if lists := lists or (None if gold else published("layers", "splits.tsv")):
        listed = read_gold(lists, Listed)
        books = [on_list(book, listed, split) for book in books]
    if not (books := [book for book in books if book.layers]):
        raise BadInputError(
            f"No book is labelled for any of the layers {', '.join(Layer)}, or on their lists."
        )
    tagger = own_tagger(model, device)
    scored = [
        (it.id, score_book(it, tag_text(tagger, it.text, list(it.layers), may_leave=is_public(it))[0]))
        for it in tracked(books, "tagging")
    ]
    shown = [*scored * by_book, (None, pooled(tallies for _, tallies in scored))]
    emit_rows([_score(book, *entry) for book, tallies in shown for entry in tallies.items()], form)


def gold_books(paths: list[Path], *, raw: bool = False) -> list["LabelledBook"]:
    from tendrel.formats.labelled import read_gold_books

    return [book for path in dict.fromkeys(paths) for book in read_gold_books(path, raw=raw)]


def _score(book: str | None, layer: Layer, tally: "Tally") -> dict[str, object]:
    shares = {name: getattr(tally, name) for name in ("precision", "recall", "f1")}
    return {"book": book, "layer": layer.value} | asdict(tally) | shares
