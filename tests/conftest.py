import os
import socket
import uuid
from contextlib import ExitStack

import psycopg
import pytest
from hypothesis import settings
from pydantic import SecretStr

from benchmarks import reference
from benchmarks.driving import open_folder
from deploy.local import Suite
from tendrel.library import Library
from tendrel.settings import Settings
from tendrel_cli.wiring import open_library
from tendrel_embedder.service import EmbedderService
from tendrel_tokenizer.service import TokenizerService
from tests.processes import needs
from tests.texts import EXAMPLE_BOOKS
from tests.wirings import WIRINGS, context_of, with_services

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("TENDREL_")]:
    del os.environ[name]  # no test may reach a library of the person who runs it
os.environ["TENDREL_REFERENCE_DATA"] = str(reference.DATA)


def pytest_collection_modifyitems(items):
    """The suite's tests mostly wait, so they go first, beside others and not after them."""
    items.sort(key=lambda item: item.path.parent.name != "suite")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def tokenize():
    service = TokenizerService()
    return lambda text, terms=(): service.tokenize([text], terms)[0]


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
    """A function that makes an empty database on a real PostgreSQL server, and returns its URL."""
    needs("initdb", "postgres")
    with open_folder() as folder:
        suite = Suite(folder)
        url = suite.environment["TENDREL_DATABASE_URL"]

        def create():
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex}')}")
            return f"{url.rpartition('/')[0]}/{name}"

        try:
            suite.start("postgres")
            yield create
        finally:
            suite.down()


def wired_settings(request, folder):
    chosen = Settings.of(folder)
    if request.param == "suite":
        chosen.database_url = SecretStr(request.getfixturevalue("new_database")())
    return with_services(chosen)


@pytest.fixture(params=WIRINGS)
def wiring(request, tmp_path):
    with wired_settings(request, tmp_path / "library") as chosen:
        yield chosen


@pytest.fixture(scope="session", params=WIRINGS)
def shared_library(request, tmp_path_factory):
    """A function that fills a new library in each wiring, for fixtures that many tests only read."""
    with ExitStack() as stack:

        def fill(books):
            chosen = stack.enter_context(wired_settings(request, tmp_path_factory.mktemp("shared")))
            opened = stack.enter_context(Library(context_of(chosen)))
            opened.ingest(books)
            return opened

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
def library(tmp_path):
    with open_library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def library_elsewhere(tmp_path):
    with open_library(tmp_path / "elsewhere") as opened:
        yield opened


@pytest.fixture(scope="session")
def examples_folder(tmp_path_factory):
    """A library of the example texts, for tests that only read."""
    folder = tmp_path_factory.mktemp("examples")
    with open_library(folder) as opened:
        opened.ingest(EXAMPLE_BOOKS)
    return folder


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
