"""Gold of passages with their translations."""

import pytest

from tendrel.errors import BadInputError
from tendrel.evaluation.renderings import read_renderings


@pytest.fixture
def gold(tmp_path):
    rows = [f"{split}\thymn\tD1\tdīpa {n}\tམར་མེ" for n, split in enumerate(["dev", "Dev.", "ｄｅｖ", "test"])]
    path = tmp_path / "gold.tsv"
    path.write_text("\n".join(["split\tsa_work\tbo_work\tsa\tbo", *rows]), encoding="utf-8")
    return path


def test_a_split_has_its_rows_however_its_name_is_typed(gold):
    assert [side.text for side, _ in read_renderings(gold, "dev")] == ["dīpa 0", "dīpa 1", "dīpa 2"]
    assert len(read_renderings(gold)) == 4


def test_an_unknown_split_is_refused_with_those_that_there_are(gold):
    with pytest.raises(BadInputError, match=r"no rows of the split 'train'.*test"):
        read_renderings(gold, "train")
