"""With a small ModernBERT that is built and trained here, and once with LaBSE's real weights."""

import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from huggingface_hub import constants, snapshot_download
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from transformers import ModernBertConfig, ModernBertForTokenClassification, PreTrainedTokenizerFast

from tendrel.errors import BadInputError, TooLargeError
from tendrel.evaluation.layers import score_book
from tendrel.lang.bo.folding import folded_tokens
from tendrel.layers.tagging import tag_text
from tendrel.options import Layer
from tendrel.settings import Settings
from tendrel.text.words import read_words
from tendrel_tagger.service import TaggerService
from tendrel_tagger.training.targets import Loss
from tendrel_tagger.training.transformer import TransformerLearner
from tendrel_tagger.transformer.batches import Batcher
from tendrel_tagger.transformer.labels import schemes
from tendrel_tagger.transformer.model import PROBE, TokenClassifier, TransformerModel
from tendrel_tagger.transformer.presets import BASE_TOKENIZER, PRESETS, preset_of
from tests.books import FIRST, TREATISE, labelled, place, write_books
from tests.processes import eventually, rows

LAYERS = [Layer.SABCHE, Layer.QUOTATION]


def build(folder, text, labels=("O", "B-PER"), window=128):
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "།", *sorted(set(folded_tokens(text)))]
    tokenizer = Tokenizer(models.WordLevel({entry: number for number, entry in enumerate(entries)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("[ཀ-ྼ]+|།"), "removed", invert=True)
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    marks = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep")}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **marks).save_pretrained(folder)
    ids = {"pad_token_id": 0, "cls_token_id": 2, "bos_token_id": 2, "sep_token_id": 3, "eos_token_id": 3}
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = ModernBertConfig(
        vocab_size=len(entries),
        max_position_embeddings=window,
        local_attention=8,
        id2label=dict(enumerate(labels)),
        **ids,
        **sizes,
    )
    ModernBertForTokenClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return build(tmp_path_factory.mktemp("base"), PROBE + labelled(0).text)


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    gold, held = (
        write_books(folder / "a.jsonl", map(labelled, range(24))),
        write_books(folder / "b.jsonl", [labelled(50)]),
    )
    options = "--base", base, "--scheme", "bioe", "--window", 64, "--rate", 0.01, "--epochs", 5
    rows("train", "tagger", gold, "--validation", held, "--output", folder / "model", *options)
    return str(folder / "model")


@pytest.mark.slow
def test_a_trained_model_marks_a_book_of_many_windows_and_the_rest_falls_to_the_bundled_one(trained):
    book = labelled(99, paragraphs=100)
    spans, names = tag_text(TaggerService(Settings(tagger=trained)), book.text, list(Layer), may_leave=False)
    assert min(tally.f1 for tally in score_book(book, spans).values()) > 0.9
    assert [layer for layer in names if names[layer] == trained] == LAYERS
    words = read_words(book.text)
    assert np.isin(spans.starts, words.opens).all()
    assert np.isin(spans.ends, words.closes).all()


@pytest.mark.slow
def test_books_in_one_batch_get_what_each_gets_alone(trained):
    model, texts = TransformerModel.load(trained), [labelled(1, 9).text, labelled(2, 1).text, "།"]
    together = [spans.rows() for spans in model.tag(texts, [0] * 3, LAYERS)]
    assert together == [model.tag([text], [0], LAYERS)[0].rows() for text in texts]
    assert list(map(bool, together)) == [True, True, False]


def test_batches_shrink_when_memory_runs_out(base):
    network, sizes, room = ModernBertForTokenClassification.from_pretrained(base), [], 3

    def watch(_, __, named):
        sizes.append(len(named["input_ids"]))
        if sizes[-1] > room:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(watch, with_kwargs=True)
    batcher = Batcher(network)
    assert len(batcher.run([np.arange(30)] * 8)) == 8
    assert sizes == [8, 4, 2, 2, 2, 2]
    room = 0
    with pytest.raises(TooLargeError, match="too little memory"):
        batcher.run([np.arange(30)])


def test_callers_who_wait_share_a_batch(base):
    network, sizes, go = ModernBertForTokenClassification.from_pretrained(base), [], threading.Event()

    def count_and_wait(_network, _inputs, output):
        sizes.append(len(output.logits))
        go.wait()

    network.register_forward_hook(count_and_wait)
    batcher = Batcher(network)
    with ThreadPoolExecutor(4) as pool:
        pool.submit(batcher.run, [np.arange(9)])
        eventually(lambda: sizes)
        answers = pool.map(batcher.run, [[np.arange(length)] for length in (5, 6, 7)])
        eventually(lambda: batcher._waiting.qsize() == 3)
        go.set()
    assert ([len(logits) for [logits] in answers], sizes) == ([5, 6, 7], [1, 3])


def test_a_copy_of_a_bdrc_model_gets_its_preset(tmp_path):
    folder = build(tmp_path / "Bo-Quotation-Detection", PROBE, ("O", "B-QUOTE", "I-QUOTE", "E-QUOTE"), 8192)
    model = TransformerModel.load(folder)
    assert (list(model.layers), model._room, model._step) == (["quotation"], 8190, 4579)
    assert model._decodings["quotation"].break_cost == 0


def test_the_yigchung_model_believes_the_first_window_that_has_a_token(tmp_path):
    folder = build(tmp_path / "Bo-Yigchung-Detection", PROBE, ("O", "B-YIGCHUNG", "I-YIGCHUNG"), 8192)
    model = TransformerModel.load(folder)
    assert [it[2:] for it in model._windows(15_000)] == [(0, 8190), (8190, 13_104), (13_104, 15_000)]
    assert model._decodings["yigchung"].break_cost == 8


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local hub with small models under BDRC's names, of which three are only for the token `granted`."""
    for preset in PRESETS:
        build(tmp_path / preset.name, PROBE, ("O", f"B-{preset.layer}", f"I-{preset.layer}"))
    build(tmp_path / BASE_TOKENIZER, PROBE)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name, _, file = self.path[1:].partition("/resolve/")
            path, preset = tmp_path / name / file.partition("/")[2], preset_of(name)
            is_open = not preset or preset.is_public or self.headers["authorization"] == "Bearer granted"
            is_found = is_open and path.is_file()
            content = path.read_bytes() if is_found else b""
            self.send_response(200 if is_found else 404 if is_open else 401)
            self.send_header("x-repo-commit", "0" * 40)
            self.send_header("etag", hashlib.sha1(content).hexdigest())
            self.send_header("content-length", str(len(content)))
            if not is_found:
                self.send_header("x-error-code", "EntryNotFound" if is_open else "RepoNotFound")
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        url = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield
        http.shutdown()


@pytest.mark.slow
@pytest.mark.usefixtures("hub")
def test_bdrc_is_the_models_that_can_be_had(monkeypatch, caplog):
    def theirs(tagger):
        return [
            layer for layer, it in TaggerService(Settings(tagger=tagger)).models.items() if "BDRC" in it.name
        ]

    monkeypatch.setenv("HF_TOKEN", "")
    assert theirs("bdrc") == ["tsawa", "yigchung"]
    assert "sabche, chapter, quotation are not public" in caplog.text
    with pytest.raises(BadInputError, match="HF_TOKEN"):
        theirs("sabche=bdrc")
    monkeypatch.setenv("HF_TOKEN", "granted")
    assert theirs("bdrc") == [preset.layer for preset in PRESETS]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("O B-TSAWA I-TSAWA", {"tsawa": [[0], [1], [2]]}),
        (
            "B-Sapche I-Sapche O B_TITLE I_TITLE",
            {"sabche": [[2, 3, 4], [0], [1]], "book_title": [[0, 1, 2], [3], [4]]},
        ),
        ("O B-QUOTE I-QUOTE E-QUOTE S-QUOTE", {"quotation": [[0], [1, 4], [2, 3]]}),
        ("O BOOK_TITLE", {"book_title": [[0], [1], [1]]}),
    ],
)
def test_labels_are_read_in_any_usual_scheme(labels, expected):
    assert schemes(dict(enumerate(labels.split()))) == expected


def test_a_model_that_is_of_no_use_is_refused(base, tmp_path):
    broken = shutil.copytree(base, tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"half a download")
    causes = {
        base: "none is a layer's",
        build(tmp_path / "english", ""): "turns 100% of Tibetan into unknown tokens",
        str(broken): "cannot be loaded",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInputError, match=cause):
            TransformerModel.load(name)


def from_hub(name, *files):
    try:
        return snapshot_download(
            name, allow_patterns=["config.json", "tokenizer*.json", "special_tokens_map.json", *files]
        )
    except Exception as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")


@pytest.mark.slow
def test_the_tokenizer_of_xlm_r_is_refused():
    with pytest.raises(BadInputError, match="unknown tokens"):
        TokenClassifier(from_hub("FacebookAI/xlm-roberta-base"))


@pytest.mark.slow
def test_labse_learns_a_quotation():
    book = labelled(0).model_copy(update={"text": TREATISE, "layers": {Layer.QUOTATION: [place(FIRST)]}})
    folder = from_hub("sentence-transformers/LaBSE", "model.safetensors")
    learner = TransformerLearner([book], [Layer.QUOTATION], torch.device("cpu"), folder)
    network, loss = learner.network, Loss(1, learner.counts)
    network.base_model.requires_grad_(False)
    optimiser = torch.optim.Adam(network.classifier.parameters(), 0.03)
    network.classifier.register_forward_pre_hook(lambda _, inputs: setattr(network, "seen", inputs[0]))
    [batch] = learner.batches(np.random.default_rng(4))
    targets, states = batch()[1], network.seen[0, 1:-1]
    for _ in range(200):
        loss(network.classifier(states)[:, None], targets).backward()
        optimiser.step()
        optimiser.zero_grad()
    [spans] = TransformerModel("LaBSE", network, TokenClassifier(folder)).tag(
        [TREATISE], [0], [Layer.QUOTATION]
    )
    assert score_book(book, spans)[Layer.QUOTATION].f1 == 1
