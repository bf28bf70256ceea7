"""The bundled model, and the service around it."""

import tracemalloc
import unicodedata
from collections import Counter

import numpy as np
import pytest
import torch
from prometheus_client import CollectorRegistry

from tendrel.errors import BadInputError
from tendrel.layers.tagging import annotate, tag_text
from tendrel.options import Layer
from tendrel.requests import Annotating
from tendrel.runtime import threads
from tendrel.settings import Settings
from tendrel.text import layer_spans
from tendrel.text.words import read_words
from tendrel_tagger.compact.model import CompactModel
from tendrel_tagger.compact.network import Network
from tendrel_tagger.service import TaggerService
from tests.books import FIRST, HEADING, TREATISE


@pytest.fixture(scope="module")
def tagger():
    return TaggerService(Settings())


def marked(tagger, text):
    return [
        (it.layer, it.text) for it in annotate(tagger, Annotating(text=text, layers=["sabche", "quotation"]))
    ]


def test_it_finds_the_headings_and_the_quotation(tagger):
    assert marked(tagger, TREATISE) == [
        ("sabche", HEADING),
        ("quotation", FIRST),
        ("sabche", "གཉིས་པ་ཤེས་རབ་ཀྱི་དཔེ་ནི།"),
    ]


def test_another_tsheg_and_other_line_ends_change_nothing(tagger):
    typed = unicodedata.normalize("NFD", TREATISE).replace("་", "༌").replace("\n", "\r\n")
    assert [(layer, text.replace("༌", "་")) for layer, text in marked(tagger, typed)] == marked(
        tagger, TREATISE
    )


def test_numpy_runs_the_network_that_pytorch_trained():
    model = CompactModel.load()
    network = Network(len(model.vocabulary), len(Layer)).eval()
    network.start_from({name: torch.tensor(weight) for name, weight in model.weights.items()})
    features = model.vocabulary.read(TREATISE, read_words(TREATISE), opens_book=True)
    assert np.allclose(model.logits(features), network(features).detach(), atol=0.01)


def test_pieces_give_the_spans_of_the_whole(tagger, monkeypatch):
    """The model also reads what kind of text its piece is, which may tip a doubtful span."""
    whole = Counter(marked(tagger, TREATISE * 30))
    monkeypatch.setattr(layer_spans, "PIECE", 1000)
    monkeypatch.setattr(layer_spans, "MARGIN", 3000)
    parted = Counter(marked(tagger, TREATISE * 30))
    assert parted.keys() == whole.keys()
    assert (parted[Layer.SABCHE, HEADING], whole[Layer.SABCHE, HEADING]) == (30, 30)
    assert (parted - whole).total() + (whole - parted).total() <= 0.05 * whole.total()


def test_memory_does_not_grow_with_the_book(tagger, monkeypatch):
    def peak(text):
        tracemalloc.start()
        tag_text(tagger, text, list(Layer), may_leave=False)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    monkeypatch.setattr(threads, "CORES", 1)
    text = TREATISE * (2 * layer_spans.PIECE // len(TREATISE))
    assert peak(text * 4)[0] < 1.5 * peak(text)[0]


def test_the_metrics_name_each_layers_model_and_device(tagger):
    (registry := CollectorRegistry()).register(tagger)
    labels = {"layer": "tsawa", "model": CompactModel.load().name, "device": "cpu"}
    assert registry.get_sample_value("tendrel_tagger_model", labels) == 1
    assert registry.get_sample_value("tendrel_tagger_gpu_bytes") == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"device": "cuda:63"}, "cuda:63 was asked for"),
        ({"tagger": "gone.safetensors"}, "cannot be loaded as a compact tagger"),
        ({"tagger": __file__}, "cannot be loaded as a compact tagger"),
        ({"tagger": "tswa=compact"}, "and not 'tswa'"),
        ({"tagger": "author=bdrc"}, "and not 'author'"),
        ({"tagger": "tsawa="}, "lacks a model"),
        ({"tagger": "llm"}, "needs TENDREL_LLM_URL"),
    ],
)
def test_a_model_that_cannot_be_had_is_an_error(settings, cause):
    with pytest.raises(BadInputError, match=cause):
        TaggerService(Settings(**settings))
