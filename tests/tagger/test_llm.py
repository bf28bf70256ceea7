"""Against a local server that speaks the chat completions protocol."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tendrel.errors import BadInputError, CutOffError
from tendrel.options import Layer
from tendrel.requests import Annotating, Book
from tendrel.settings import Settings
from tendrel.text.labelled import LabelledBook
from tendrel_cli.wiring import open_library
from tendrel_tagger.llm.anchors import SpanAnchors, locate
from tendrel_tagger.llm.model import WINDOW, LanguageModel
from tests.books import FIRST, TREATISE, labelled, place, write_books
from tests.processes import rows, tendrel

BOOK = labelled(0, paragraphs=200)
TOO_LONG = [
    {
        "type": "exceed_context_size_error",
        "message": "request (9000 tokens) exceeds the available context size",
    },
    {"code": "context_length_exceeded", "message": "Please reduce the length of the messages."},
    {"message": "This model's maximum context length is 4096 tokens."},
]


def completion(content, finish="stop", tokens=None):
    usage = tokens and {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return 200, {
        "usage": usage,
        "choices": [
            {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
        ],
    }


def knowing(text, tokens=None):
    spans = [
        {"frame": it[1], "head": it[2][:20], "tail": it[2][-20:]}
        if len(it[2]) > 40
        else {"head": it[2], "tail": ""}
        for it in re.finditer("(.{4}ལས། )(.+?)ཞེས", text)
    ]
    return completion(f"Here they are:\n```json\n{json.dumps({'spans': spans})}\n```", tokens=tokens)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """It gives its `mishaps` first, and then what `answer` makes of each window."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            text = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]["content"]
            http.asked.append(text)
            http.keys.add(self.headers["authorization"])
            status, body = http.mishaps.pop() if http.mishaps else http.answer(text)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.asked, http.keys, http.mishaps, http.answer = [], set(), [], knowing
        settings = {
            "LLM_URL": f"http://127.0.0.1:{http.server_port}/v1",
            "LLM_MODEL": "sage",
            "LLM_CACHE": tmp_path / "cache",
        }
        for name, value in (settings | {"TAGGER": "quotation=llm"}).items():
            monkeypatch.setenv(f"TENDREL_{name}", str(value))
        monkeypatch.setenv("OPENAI_API_KEY", "for another endpoint")
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield http
        http.shutdown()


def quotations(text=BOOK.text):
    [spans] = LanguageModel(Settings()).tag([text], [0], [Layer.QUOTATION])
    return list(map(tuple, spans.pairs(Layer.QUOTATION).tolist()))


def test_a_long_book_is_asked_in_windows_once_as_estimated(server):
    before = LanguageModel(Settings()).estimate(BOOK.text, [Layer.QUOTATION])
    assert quotations() == quotations() == BOOK.layers["quotation"]
    assert 1 < before.requests == len(server.asked)
    assert max(map(len, server.asked)) <= WINDOW
    assert 0 < before.tokens - sum(map(len, server.asked)) < 1000 * before.requests
    assert LanguageModel(Settings()).estimate(BOOK.text, [Layer.QUOTATION]) == (0, 0, before.requests)
    assert server.keys == {"Bearer none"}


def test_a_window_whose_reply_is_cut_off_is_asked_in_halves(server):
    server.answer = lambda text: (
        knowing(text) if len(text) < 6000 else completion('{"spans": [{"he', "length")
    )
    assert quotations() == BOOK.layers["quotation"]
    server.asked.clear()
    assert (quotations(), server.asked) == (BOOK.layers["quotation"], [])
    assert LanguageModel(Settings()).estimate(BOOK.text, [Layer.QUOTATION]).requests == 0


def test_raising_the_limit_on_replies_takes_effect(server):
    server.mishaps = [completion("{", "length")]
    with pytest.raises(BadInputError, match="Raise its limit"):
        quotations(TREATISE)
    assert quotations(TREATISE) == [place(FIRST)]


@pytest.mark.parametrize("refusal", TOO_LONG)
def test_a_window_that_the_context_cannot_hold_is_asked_in_halves(server, refusal):
    server.answer = lambda text: knowing(text) if len(text) < 6000 else (400, {"error": refusal})
    assert quotations() == BOOK.layers["quotation"]


@pytest.mark.parametrize(("rate", "context"), [(2, 4096), (0.3, 2000), (2, 28_672)])
def test_a_prompt_that_the_server_cuts_in_silence_is_asked_in_halves(server, rate, context):
    server.answer = lambda text: knowing(text[-int(context / rate) :], min(int(rate * len(text)), context))
    assert quotations() == BOOK.layers["quotation"]


def test_a_prompt_that_is_read_whole_is_not_halved(server):
    server.answer = lambda text: knowing(text, len(text) // 4 + 300)
    requests = LanguageModel(Settings()).estimate(BOOK.text, [Layer.QUOTATION]).requests
    assert (quotations(), len(server.asked)) == (BOOK.layers["quotation"], requests + 2)


@pytest.mark.parametrize(
    "mishap",
    [
        (429, {}),
        (503, {}),
        (200, {}),
        (200, []),
        completion(None),
        completion("None."),
        completion('{"spans": [1]}'),
    ],
)
def test_a_mishap_is_tried_again(server, mishap):
    server.mishaps = [mishap] * 2
    assert quotations(TREATISE) == [place(FIRST)]


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (completion("{]"), BadInputError, "not the JSON asked for"),
        (completion("{", "length"), BadInputError, "cuts off even short replies"),
        ((400, {"error": TOO_LONG[0]}), BadInputError, "Give it a longer context"),
        (completion(None, "content_filter"), BadInputError, "content filter"),
        (
            (400, {"error": {"code": "content_filter", "message": "Filtered"}}),
            BadInputError,
            "content filter",
        ),
        ((401, {"error": {"message": "bad key"}}), BadInputError, "bad key"),
        ((500, {}), CutOffError, "does not answer"),
    ],
)
def test_a_lasting_fault_is_named(server, answer, error, cause):
    server.answer = lambda _: answer
    with pytest.raises(error, match=cause):
        quotations(TREATISE)


def test_a_restricted_work_is_never_sent(server, tmp_path):
    with open_library(tmp_path / "library") as library:
        library.ingest([Book(id="secret", text=TREATISE, access="restricted", passes=["layers"])])
        library.annotate(Annotating(text=TREATISE, private=True))
        assert server.asked == []
        library.ingest([Book(id="open", text=TREATISE, passes=["layers"])])
        [secret], [public] = (
            [it.model for it in library.layers(work) if it.layer == "quotation"]
            for work in ("secret", "open")
        )
    assert (secret.partition("-")[0], public) == ("compact", "sage")


def test_a_restricted_file_is_never_sent(server, tmp_path):
    book = LabelledBook(id="a", text=TREATISE, layers={"quotation": [place(FIRST)]}, access="restricted")
    file = write_books(tmp_path / "book.jsonl", [book])
    assert [row["f1"] for row in rows("evaluate", "layers", file)] == [1]
    file.write_text(book.model_dump_json(include={"id", "text", "access"}), encoding="utf-8")
    assert {row["model"].partition("-")[0] for row in rows("tag", file)} == {"compact"}
    assert server.asked == []


def test_the_command_estimates_without_asking(server, tmp_path):
    (tmp_path / "book.txt").write_text(TREATISE, encoding="utf-8")
    assert "1 requests of about" in tendrel("tag", tmp_path / "book.txt", "--estimate").stderr
    assert server.asked == []


def test_anchors_are_found_despite_slips_and_out_of_order_but_not_invented():
    slipped = SpanAnchors(head=FIRST[:24].replace("ནུབ", "ནབ"), tail=FIRST[-20:])
    spans = [SpanAnchors(head="བག་ཆགས་རྙིང"), slipped, SpanAnchors(head="ཨོཾ་མ་ཎི་པདྨེ་ཧཱུྃ"), SpanAnchors(head="")]
    later, quoted = locate(TREATISE, spans)
    assert later == (*place("བག་ཆགས་རྙིང"), 1)
    assert quoted[:2] == pytest.approx(place(FIRST), abs=1)
    assert 0.85 <= quoted.score < 1


def test_the_frame_tells_repeated_wording_apart():
    [found] = locate(TREATISE, [SpanAnchors(frame="གཉིས་པ་", head="ཤེས་རབ་ཀྱི་དཔེ")])
    assert found.start == TREATISE.rindex("ཤེས་རབ་ཀྱི་དཔེ")
