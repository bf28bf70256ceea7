import gc
import os
import socket
import threading
import uuid
from contextlib import ExitStack
from functools import partial

import httpx2
import pytest
import uvicorn
from hypothesis import settings

from benchmarks import reference
from benchmarks.driving import open_folder
from deploy.local import Suite
from tendrel.library import Library
from tendrel.settings import Settings
from tendrel_cli.main import YOUNG_OBJECTS
from tendrel_cli.wiring import open_library
from tendrel_embedder.service import EmbedderService
from tendrel_gateway.app import create_app
from tendrel_gateway.connections import Connection, listen
from tendrel_tokenizer.service import TokenizerService
from tests import sharing
from tests.processes import needs
from tests.texts import EXAMPLE_BOOKS
from tests.wirings import WIRINGS, context_of, with_services

gc.set_threshold(YOUNG_OBJECTS)  # as the command does
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("TENDREL_")]:
    del os.environ[name]  # no test may reach a library of the person who runs it
os.environ["TENDREL_REFERENCE_DATA"] = str(reference.DATA)


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    """The suite's tests mostly wait, so they go first, beside others and not after them."""
    items.sort(key=lambda item: item.path.parent.name != "suite")
    for item in items:
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        is_suite = "suite" in (chosen.get("wiring"), chosen.get("wiring_without_tables"))
        if is_suite and item.get_closest_marker("slow_in_the_suite"):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def shared_work():
    with sharing.shared_models(), sharing.quick_storage():
        yield


@pytest.fixture(scope="session")
def tokenize():
    service = TokenizerService()
    return lambda text, terms=(), language=None: service.tokenize([text], terms, language)[0]


@pytest.fixture(scope="session")
def embedder():
    return EmbedderService()


@pytest.fixture
def closed_port():
    """A port of this test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def new_database():
    needs("initdb", "postgres")
    with sharing.database_server() as create:
        yield create


@pytest.fixture(scope="session")
def bucket_server():
    needs("minio")
    with open_folder() as folder:
        suite = Suite(folder)
        try:
            suite.start("minio")
            yield suite
        finally:
            suite.down()


@pytest.fixture
def in_a_bucket(bucket_server, new_database, tmp_path):
    """The settings of a new library whose files are in a real bucket."""
    chosen = {
        name.removeprefix("TENDREL_").lower(): it for name, it in bucket_server.bucket_environment.items()
    }
    chosen["bucket_url"] += f"/{uuid.uuid4().hex}"
    return Settings(data=tmp_path / "private", database_url=new_database(), **chosen)


@pytest.fixture(scope="session")
def originals(request, tmp_path_factory):
    return sharing.Originals(
        new_folder=partial(tmp_path_factory.mktemp, "original"),
        new_database=lambda original=None: request.getfixturevalue("new_database")(original),
    )


@pytest.fixture
def starting_books():
    """What the library of `wiring` has at first. A module or a test may override it."""
    return []


@pytest.fixture(params=WIRINGS)
def wiring(request, originals, starting_books, tmp_path):
    with with_services(originals.copy(request.param, tmp_path / "library", starting_books)) as chosen:
        yield chosen


@pytest.fixture(params=WIRINGS)
def wiring_without_tables(request, originals, tmp_path):
    with with_services(originals.bare(request.param, tmp_path / "library")) as chosen:
        yield chosen


@pytest.fixture(scope="session", params=WIRINGS)
def shared_library(request, originals, tmp_path_factory):
    """A function that opens a filled library in each wiring, for fixtures that many tests only read."""
    with ExitStack() as stack:

        def fill(books):
            copy = originals.copy(request.param, tmp_path_factory.mktemp("shared"), list(books))
            return stack.enter_context(Library(context_of(stack.enter_context(with_services(copy)))))

        yield fill


@pytest.fixture
def context(wiring):
    opened = context_of(wiring)
    yield opened
    opened.database.close()


@pytest.fixture
def wired(context):
    """A library in each wiring."""
    return Library(context)


@pytest.fixture
def library(originals, tmp_path):
    with open_library(originals.copy("embedded", tmp_path / "library").data) as opened:
        yield opened


@pytest.fixture
def library_elsewhere(originals, tmp_path):
    with open_library(originals.copy("embedded", tmp_path / "elsewhere").data) as opened:
        yield opened


@pytest.fixture(scope="session")
def examples_folder(originals, tmp_path_factory):
    """A library of the example texts, for tests that only read."""
    return originals.copy("embedded", tmp_path_factory.mktemp("examples"), EXAMPLE_BOOKS).data


@pytest.fixture(scope="session")
def examples(examples_folder):
    with open_library(examples_folder) as opened:
        yield opened


@pytest.fixture(scope="session")
def canon():
    """The texts of works of the reference corpora, by their ids."""
    if not reference.GOLD.is_dir():
        pytest.skip(f"The reference data is not in {reference.DATA}. Set TENDREL_REFERENCE_DATA.")
    return lambda *works: reference.texts(works)


@pytest.fixture
def serve():
    """A function that serves a library on loopback, as `tendrel serve` does, and returns a client of it."""
    with ExitStack() as stack:

        def start(library, **settings):
            listener, app = listen("127.0.0.1", 0), create_app(library, Settings(**settings))
            config = uvicorn.Config(app, http=Connection, log_config=None, timeout_graceful_shutdown=1)
            url, server = f"http://127.0.0.1:{listener.getsockname()[1]}/v1", uvicorn.Server(config)
            (thread := threading.Thread(target=server.run, args=[[listener]])).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))

        yield start
