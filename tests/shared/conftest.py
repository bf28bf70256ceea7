"""Every library that a test of the use cases gets is there in both wirings."""

import pytest

from tests.texts import EXAMPLE_BOOKS


@pytest.fixture
def library(wired):
    return wired


@pytest.fixture(scope="session")
def examples(shared_library):
    return shared_library(EXAMPLE_BOOKS)
