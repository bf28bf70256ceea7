"""One suite for both kinds of library: `tendrel.open` and `tendrel.connect` must answer alike."""

import inspect
import socket
import threading
from contextlib import contextmanager

import polars
import pytest
import uvicorn

import tendrel
from tendrel.api.interface import QUERIES, BaseLibrary
from tendrel.client import RemoteLibrary
from tendrel.errors import BadInputError, ConflictError, IncompleteWarning, NotFoundError
from tendrel.library import Library
from tendrel.records import Job, Page, Work
from tendrel.requests import KeyRequest
from tendrel_gateway.app import create_app
from tests.calls import history, layers, translations, witnesses
from tests.texts import EXAMPLE_FOLDER, EXAMPLES

SUTRA = EXAMPLES["lamp-sutra"]
TOPICS = translations, layers, history, witnesses
ARGUMENTS = {
    "text": [("lamp-sutra",), ("lamp-sutra", 3, 20)],
    "marks": [("lamp-sutra", 30)],
    "related": [("lamp-sutra", tendrel.ParallelFilter(min_length=12))],
    "formulas": [("lamp-sutra", 2)],
    "shares": [("lamp-sutra",)],
    "coverage": [("lamp-sutra", tendrel.ParallelFilter(start=10, end=90))],
    "links": [("lamp-sutra", "lamp-commentary"), ("lamp-sutra", "lamp-translation")],
} | {name: asked for topic in TOPICS for name, asked in topic.ARGUMENTS.items()}


@contextmanager
def behind_a_gateway(library):
    """A real server, with a thread that runs the jobs."""
    server = uvicorn.Server(uvicorn.Config(create_app(library), log_config=None))

    def work():
        while not stopping.wait(0.02):
            library.run_jobs()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stopping = threading.Event()
        threads = [threading.Thread(target=server.run, args=[[listener]]), threading.Thread(target=work)]
        for thread in threads:
            thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            stopping.set()
            for thread in threads:
                thread.join()


@pytest.fixture(params=["open", "connect"])
def either(request, tmp_path):
    with tendrel.open(tmp_path / "library") as opened:
        if request.param == "open":
            yield opened
            return
        secret = opened.create_key(KeyRequest(name="operator", scope="admin")).secret
        with behind_a_gateway(opened) as url, tendrel.connect(url, secret) as connected:
            yield connected


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    with tendrel.open(tmp_path_factory.mktemp("both")) as opened:
        opened.ingest(sorted(EXAMPLE_FOLDER.glob("*.txt")))
        for topic in TOPICS:
            topic.prepare(opened)
        with behind_a_gateway(opened) as url, tendrel.connect(url) as connected:
            yield opened, connected


@pytest.mark.parametrize("kind", [Library, RemoteLibrary])
def test_each_kind_has_every_method_with_the_protocols_parameters(kind):
    assert not inspect.isabstract(kind)
    for name, method in inspect.getmembers(BaseLibrary, inspect.isfunction):
        if not name.startswith("_"):
            declared = list(inspect.signature(method).parameters.values())
            assert (
                list(inspect.signature(getattr(kind, name)).parameters.values())[: len(declared)] == declared
            )
            assert inspect.getdoc(getattr(kind, name))


@pytest.mark.parametrize(
    "query", [it for it in QUERIES if not it.writes], ids=lambda query: query.method.__name__
)
def test_a_declared_query_gives_the_same_answers_and_errors_through_a_gateway(both, query):
    name = query.method.__name__
    assert list(inspect.signature(query.use_case()).parameters)[1:] == [it.name for it in query.parameters]
    for arguments in ARGUMENTS[name]:
        here, there = (getattr(library, name)(*arguments) for library in both)
        assert here
        assert (list(here) == list(there)) if query.is_list else (here == there)
    for library in both if query.parameters and query.parameters[0].name in ("work", "ref") else ():
        with pytest.raises(NotFoundError, match="Did you mean"):
            getattr(library, name)(arguments[0].replace("-", "_"), *arguments[1:])


def test_searches_pages_and_tagging_take_strings_and_agree(both):
    def answers(library):
        return (
            list(library.search("持燈", exact=True, include="lamp-sutra")),
            list(library.search("有人持燈，暫入其中", to="bo"))[:3],
            list(library.search(tendrel.Query(text="mun pa"), 4)),
            list(library.search("持.?燈", pattern=True)),
            library.distinctive(tendrel.Contrast(works={"include": ["lamp-sutra"]}, max_against=None)),
            library.count("持.?燈", 3, pattern=True),
            library.parallels("lamp-sutra", sort="length", limit=2, differences=True),
            list(library.all_parallels("lamp-sutra", tendrel.ParallelFilter(kind="semantic"), evidence=True)),
            library.works(tendrel.WorkFilter(find="LAMP tr")),
            list(library.all_parallels("lamp-sutra")),
            library.annotate(EXAMPLES["ferry-commentary"]),
            library.works(),
            library.jobs(limit=3),
            library.changes(),
            library.method(),
        )

    here, there = map(answers, both)
    assert all(here)
    assert here == there
    assert {(hit.target.work, hit.kind) for hit in here[0]} == {("lamp-sutra", "exact")}


def test_a_folder_is_ingested_by_its_path_and_nothing_is_passed_over_in_silence(either, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (texts / "sutra.txt").write_text(SUTRA, encoding="utf-8")
    (texts / "scan.png").write_bytes(b"\x89PNG")
    (texts / "list.csv").write_text("id,access\nsutra,Restricted\n", encoding="utf-8")
    with pytest.warns(IncompleteWarning, match=r"scan\.png"):
        [job] = either.ingest(f"{texts}/", passes=["literal"])
    assert (job.state, job.effect.outcome, either.work("sutra").access) == ("done", "new", "restricted")

    (empty := tmp_path / "empty.txt").touch()
    (good := tmp_path / "good.txt").write_text(SUTRA, encoding="utf-8")
    with pytest.raises(BadInputError, match=r"empty\.txt.*taken: 1"):
        either.ingest([empty, good], passes=["literal"])
    assert [it.work for it in either.related("good")] == ["sutra"]


def test_a_work_is_replaced_reverted_described_and_removed(either):
    first, second = (tendrel.Book(id="sutra", text=text, passes=["literal"]) for text in (SUTRA, SUTRA[:50]))
    either.ingest(first)
    assert either.preview(second).outcome == "replaced"
    with pytest.raises(ConflictError, match="another text"):
        either.ingest(second, replace=False)
    assert [it.effect.previous_characters for it in either.ingest([second])] == [len(SUTRA)]
    either.finish([either.revert("sutra")])
    assert (either.text("sutra").text, either.describe("sutra", tendrel.Details(title="燈")).title) == (
        SUTRA,
        "燈",
    )
    either.choose_method(aliases=False)
    assert (either.method().aliases, either.verify(repair=True)) == (False, [])
    either.remove("sutra", purge=True)
    assert either.works(pending=True) == []


def test_results_go_into_pandas_and_polars_in_one_line(both):
    library = both[1]
    hits = tendrel.table(library.search("持燈")).to_pandas()
    assert hits.target_text.tolist() == ["持燈"] * len(library.search("持燈"))
    parallels = polars.DataFrame(tendrel.table(library.all_parallels("lamp-sutra")))
    assert set(parallels["kind"]) == {"literal", "semantic"}
    assert parallels["similarity"].max() <= 1 < parallels["length"].min()
    assert tendrel.table(library.works())["passes"].to_pylist()[0][0] == "literal"
    assert "tibetan_ref" in tendrel.table(library.sentences("lamp-sutra", "lamp-translation")).column_names
    with pytest.warns(IncompleteWarning, match="one page: 1 of"):
        assert tendrel.table(library.parallels("lamp-sutra", limit=1)).num_rows == 1
    nothing = library.parallels("lamp-sutra", tendrel.ParallelFilter(min_length=9999))
    assert tendrel.table(nothing).to_pandas().target_work.tolist() == []


def test_a_client_keeps_the_values_of_a_later_gateway(both):
    work, [job] = both[0].work("lamp-sutra"), both[0].jobs(limit=1).items
    later = Work.model_validate(
        work.model_dump(mode="json") | {"language": "xx", "passes": ["literal", "new"]}
    )
    assert (later.language, later.passes[0].name) == ("xx", "LITERAL")
    assert (
        '"stage":"new"'
        in Page[Job](items=[vars(job) | {"stage": "new"}], total=1, next_cursor=None).model_dump_json()
    )
    with pytest.raises(ValueError, match="to"):
        tendrel.Query(text="燈", to="xx")


def test_an_alignment_is_removed_and_can_be_made_again(both):
    for library in both:
        library.remove_alignment("lamp-translation", "lamp-sutra")
        assert library.alignments("lamp-sutra") == []
        with pytest.raises(NotFoundError, match="no stored alignment"):
            library.remove_alignment("lamp-sutra", "lamp-translation")
        library.finish([library.align("lamp-sutra", "lamp-translation")])
        assert len(library.alignments("lamp-sutra")) == 1
        assert library.romanise("བྱང་ཆུབ། 菩提") == "byang chub/ 菩提"
