import os

import pytest
from hypothesis import settings

from tendrel.requests import Book
from tendrel_cli.embedded import open_library
from tendrel_embedder.service import EmbedderService
from tendrel_tokenizer.service import TokenizerService
from tests.texts import EXAMPLES

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("TENDREL_")]:
    if name != "TENDREL_REFERENCE_DATA":  # no test may reach a library of the person who runs it
        del os.environ[name]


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
def library(tmp_path):
    with open_library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture(scope="session")
def examples_folder(tmp_path_factory):
    """A library of the example texts, for tests that only read."""
    folder = tmp_path_factory.mktemp("examples")
    with open_library(folder) as opened:
        opened.ingest(
            Book(id=work, text=text, category=work.partition("-")[2]) for work, text in EXAMPLES.items()
        )
    return folder


@pytest.fixture(scope="session")
def examples(examples_folder):
    with open_library(examples_folder) as opened:
        yield opened
