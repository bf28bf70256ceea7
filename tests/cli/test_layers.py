import json

import httpx2
import pytest

from benchmarks.measuring import serving
from tests.books import FIRST, HEADING, TREATISE, VERSES, place
from tests.processes import rows, tendrel
from tests.texts import EXAMPLE_FOLDER


def test_a_file_is_tagged_without_a_library(tmp_path):
    (tmp_path / "book.txt").write_text(TREATISE, encoding="utf-8-sig", newline="\r\n")
    [row] = rows("tag", "book.txt", "--layer", "quotation", cwd=tmp_path)
    assert (row["layer"], (row["start"], row["end"]), row["text"]) == ("quotation", place(FIRST), FIRST)
    assert [path.name for path in tmp_path.iterdir()] == ["book.txt"]
    assert "is not Tibetan" in tendrel("tag", EXAMPLE_FOLDER / "lamp-sutra.txt").stderr


@pytest.mark.slow
def test_layers_are_read_and_corrected_through_a_gateway(tmp_path):
    for name, text in {"treatise": TREATISE, "verses": VERSES}.items():
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
    rows("ingest", tmp_path, "--passes", "literal,layers", "--data", tmp_path / "library")
    with serving(tmp_path / "library") as (_, url):
        assert "འགྲམ་དུ ] ངོགས་སུ" in tendrel("layers", "treatise", "--url", url).stdout
        assert HEADING in tendrel("outline", "treatise", "--url", url).stdout
        assert FIRST in [row["text"] for row in rows("tag", tmp_path / "treatise.txt", "--url", url)]
        [made] = rows(
            "correct", "treatise", "accept", "quotation", "{}-{}".format(*place(FIRST)), "--url", url
        )
        gold = json.loads(tendrel("corrections", "treatise", "--training", "--url", url).stdout)
        assert gold["layers"] == {"quotation": [list(place(FIRST))]}
        stale = {"revision": 0, "action": "add", "layer": "tsawa", "start": 0, "end": 3}
        assert (
            httpx2.post(f"{url}/v1/works/treatise/corrections", json=stale, trust_env=False).status_code
            == 409
        )
        assert rows("corrections", "treatise", "--undo", made["id"], "--url", url) == []
