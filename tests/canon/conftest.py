import pytest

from benchmarks import reference


@pytest.fixture(scope="session")
def canon():
    """The texts of works of the reference corpora, by their ids."""
    if not reference.GOLD.is_dir():
        pytest.skip(f"The reference data is not in {reference.DATA}. Set TENDREL_REFERENCE_DATA.")
    return lambda *works: reference.texts(works)
