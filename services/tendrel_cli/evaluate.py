"""`tendrel evaluate`: scores against the published gold, or against a user's gold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.language import FIRST_PAIR, Language
from tendrel.options import SearchMethod
from tendrel_cli import layer_gold
from tendrel_cli.common import Data, Form, Url, library, published
from tendrel_cli.output import Format, emit_rows

if TYPE_CHECKING:
    from tendrel.contracts import Services
    from tendrel.evaluation import renderings
    from tendrel.evaluation.bilingual import BilingualScorer
    from tendrel.evaluation.recall import Recall

app = typer.Typer(help="Score parallels, translations and methods against gold.", no_args_is_help=True)
app.add_typer(layer_gold.measures)

Gold = Annotated[
    Path | None,
    typer.Argument(help="A TSV file of gold answers.", show_default="the file in TENDREL_REFERENCE_DATA"),
]
To = Annotated[Language, typer.Option(help="The language that is searched.")]
Split = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only the rows that have this in the column `split`.")
]
Anywhere = Annotated[
    bool, typer.Option("--anywhere", help="Search the whole library, and not only the pair's own work.")
]

PAPER_SET = "felbur2022-paper-set"


@app.command()
def links(gold: Gold = None, data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """How many known quotations the library finds. Columns: work_a, line_a, work_b, line_b."""
    from tendrel.evaluation.gold import Link, read_gold
    from tendrel.evaluation.recall import link_recall
    from tendrel.evaluation.stored import stored_results

    rows = read_gold(gold or _published("cbeta_cf_links"), Link)
    with library(data, url) as books:
        _report_recall(link_recall(rows, *stored_results(books, rows)), form)


@app.command()
def reworded(gold: Gold = None, data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """How many reworded passages the library finds. Columns: work_a, work_b, phrase_a, phrase_b."""
    from tendrel.evaluation.gold import Translation, read_gold
    from tendrel.evaluation.recall import reworded_recall
    from tendrel.evaluation.stored import stored_results

    rows = read_gold(gold or _published("translation_pairs"), Translation)
    with library(data, url) as books:
        _report_recall(reworded_recall(rows, *stored_results(books, rows)), form)


@app.command()
def phrases(gold: Gold = None, form: Form = Format.TEXT) -> None:
    """Table 1 of Nehrdich 2020, and Tendrel's own scorer. Columns: phrase_a, phrase_b, label."""
    from tendrel.evaluation.gold import PhrasePair, read_gold
    from tendrel.evaluation.phrases import score_phrases

    rows = read_gold(gold or _published("phrase_pairs"), PhrasePair)
    with _services() as services:
        emit_rows([asdict(scores) for scores in score_phrases(rows, services)], form)


@app.command()
def translations(gold: Gold = None, form: Form = Format.TEXT) -> None:
    """Table 2 of Nehrdich 2020, and Tendrel's own pooling. Columns: work_a, work_b, phrase_a, phrase_b."""
    from tendrel.evaluation.gold import Translation, read_gold
    from tendrel.evaluation.neighbours import score_translations

    rows = read_gold(gold or _published("translation_pairs"), Translation)
    with _services() as services:
        emit_rows([asdict(score) for score in score_translations(rows, services)], form)


@app.command()
def search(
    gold: Gold = None,
    to: To = FIRST_PAIR.second,
    anywhere: Anywhere = False,
    split: Split = None,
    method: Annotated[SearchMethod, typer.Option(help="How to search.")] = SearchMethod.ENCODER,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Compare with every passage, without the HNSW graphs.")
    ] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """At what ranks a search finds each translation. Columns: zh_work, bo_work, zh, bo, or with sa."""
    from tendrel.requests import Query

    rows = _renderings(gold, split)
    with _scorer(data, url) as scorer:
        ranks = scorer.ranks(rows, Query(to=to, method=method, exhaustive=exhaustive), anywhere=anywhere)
    emit_rows(list(map(asdict, ranks)), form)


@app.command()
def scores(
    gold: Gold = None,
    to: To = FIRST_PAIR.second,
    anywhere: Anywhere = False,
    split: Split = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """How often a search's best hit is right, by its score. Columns: zh_work, bo_work, zh, bo, or with sa."""
    from tendrel.requests import Query

    rows = _renderings(gold, split)
    with _scorer(data, url) as scorer:
        emit_rows(list(map(asdict, scorer.bands(rows, Query(to=to), anywhere=anywhere))), form)


@app.command()
def align(
    gold: Gold = None, split: Split = None, data: Data = None, url: Url = None, form: Form = Format.TEXT
) -> None:
    """How many pairs `tendrel align` aligns correctly. Columns: zh_work, bo_work, zh, bo, or with sa."""
    rows = _renderings(gold, split)
    with _scorer(data, url) as scorer:
        emit_rows([asdict(scorer.together(rows))], form)


@app.command()
def counterparts(
    gold: Annotated[Path, typer.Argument(help="A TSV file of gold answers.")],
    to: To = FIRST_PAIR.second,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """How often `tendrel counterparts` ranks a right work first. Columns: zh_work, bo_work, or with sa."""
    from tendrel.evaluation.renderings import read_renderings

    rows = read_renderings(gold, has_texts=False)
    with _scorer(data, url) as scorer:
        emit_rows([asdict(scorer.firsts(rows, to))], form)


def _renderings(gold: Path | None, split: str | None) -> list["renderings.Gold"]:
    from tendrel.evaluation.renderings import read_renderings

    return read_renderings(gold or _published(PAPER_SET, "tibetan"), split)


def _published(name: str, folder: str = "chinese") -> Path:
    return published(folder, "gold", f"{name}.tsv")


@contextmanager
def _scorer(data: Path | None, url: str | None) -> Iterator["BilingualScorer"]:
    from tendrel.evaluation.bilingual import BilingualScorer

    with library(data, url) as books, _services() as services:
        yield BilingualScorer(books, services.tokenizer)


@contextmanager
def _services() -> Iterator["Services"]:
    """Services that belong to no library, and so have a temporary folder."""
    from tendrel.settings import Settings
    from tendrel_cli.services import LocalServices

    with TemporaryDirectory() as folder:
        yield LocalServices(Settings.of(folder))


def _report_recall(recall: "Recall", form: Format) -> None:
    emit_rows([{"recall": recall.recall, "decoy_rate": recall.decoy_rate, **asdict(recall)}], form)
