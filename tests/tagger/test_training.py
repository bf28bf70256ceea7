import numpy as np
import pytest
import torch

from tendrel.errors import BadInputError, ConflictError
from tendrel.evaluation.splits import families, split
from tendrel.options import Layer
from tendrel.runtime.progress import no_progress
from tendrel.text.labelled import LabelledBook
from tendrel_tagger.training import loop
from tendrel_tagger.training.compact import CompactLearner
from tendrel_tagger.training.targets import UNKNOWN, UNMARKED, Loss, Targets, label
from tests.books import labelled, write_books
from tests.processes import rows, tendrel

LAYERS = [Layer.SABCHE, Layer.QUOTATION]
BOOKS = [labelled(seed) for seed in range(4)]


def fit(output, progress=no_progress, **schedule):
    learner = CompactLearner(BOOKS[:3], LAYERS, torch.device("cpu"))
    return loop.fit(
        learner,
        BOOKS[:3],
        BOOKS[3:],
        loop.Schedule(**{"epochs": 3, "rate": 0.003} | schedule),
        output,
        progress,
    )


@pytest.mark.slow
def test_the_command_trains_a_model_that_marks_new_books(tmp_path):
    gold, model = (
        write_books(tmp_path / "gold.jsonl", map(labelled, range(12))),
        tmp_path / "mine.safetensors",
    )
    assert len(rows("train", "tagger", gold, "--output", model, "--epochs", 5)) == 2
    assert model.stat().st_mode == gold.stat().st_mode
    unseen = write_books(tmp_path / "unseen.jsonl", [labelled(99)])
    scores = rows("evaluate", "layers", unseen, "--model", model, "--by-book")
    assert [(row["book"], row["gold"]) for row in scores] == [("book-99", 40)] * 2 + [(None, 40)] * 2
    assert min(row["f1"] for row in scores) > 0.95
    assert (
        "No training book has a span of tsawa"
        in tendrel(
            "train", "tagger", gold, "--validation", unseen, "--output", model, "--layer", "tsawa"
        ).stderr
    )


def test_an_interrupted_training_ends_as_an_undisturbed_one(tmp_path):
    def interrupt(stage, *_):
        if stage == "epoch 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "resumed", interrupt)
    with pytest.raises(ConflictError, match="other books or settings"):
        fit(tmp_path / "resumed", seed=1)
    seen = set()
    assert fit(tmp_path / "resumed", lambda stage, *_: seen.add(stage)) == fit(tmp_path / "whole")
    assert seen == {"epoch 3"}
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == [
        (tmp_path / "whole").read_bytes()
    ] * 2


def test_training_stops_when_validation_no_longer_gains(tmp_path):
    assert fit(tmp_path / "model", epochs=30, rate=0, patience=2).epoch == 3


def test_unlabelled_layers_and_unsure_spans_are_masked():
    book = LabelledBook(
        id="a",
        text="ཀ" * 8,
        layers={"tsawa": [(1, 4)]},
        unsure={"tsawa": [(5, 6)]},
        rejected={"tsawa": [(6, 7)]},
    )
    tsawa, sabche = label(book, [Layer.TSAWA, Layer.SABCHE], np.arange(8), 4).T.tolist()
    assert (tsawa, sabche) == ([UNMARKED, 1, 2, 3, UNMARKED, UNKNOWN, 0, UNMARKED], [UNKNOWN] * 8)


def test_unmarked_text_weighs_less_in_a_partly_marked_book_and_rare_labels_more():
    loss = Loss(2, np.array([[10_000, 10, 100]]))
    loss.coverage.data[1] = -3

    def cost(mark, book, logits):
        return loss(torch.tensor([[logits]]), Targets(np.array([[mark]], np.int8), np.array([book]))).item()

    inside, outside = [0.0, 0, 4], [4.0, 0, 0]
    assert (
        cost(0, 1, inside)
        > cost(UNMARKED, 0, inside)
        > cost(UNMARKED, 1, inside)
        > cost(UNKNOWN, 0, inside)
        == 0
    )
    assert cost(1, 0, outside) > cost(2, 0, outside) > cost(0, 0, inside)


def test_books_that_share_text_stay_on_one_side(library):
    reprint = BOOKS[1].model_copy(update={"id": "reprint", "text": BOOKS[1].text + labelled(9).text})
    books = [*BOOKS, reprint]
    groups = families(books, library, no_progress)
    assert groups == [{0}, {1, 4}, {2}, {3}]
    for seed in range(20):
        training, validation = split(books, groups, 0.4, seed)
        assert (reprint in training) == (BOOKS[1] in training)
        assert 0 < len(validation) < len(training)
    with pytest.raises(BadInputError, match="share their text"):
        split(books, [set(range(5))], 0.4, 0)
