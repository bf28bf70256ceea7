"""Add a third language as a contributor would, and use it. `test_folders.py` runs this."""

import importlib.util
import random
import sys

import pytest
from starlette.testclient import TestClient

import tendrel
import tendrel.lang

folder = sys.argv[1]
tendrel.lang.__path__.append(f"{folder}/lang")
spec = importlib.util.find_spec("tendrel.language")
source = spec.loader.get_source(spec.name).replace('PALI = "pi"\n', 'PALI = "pi"\n    GREEK = "el"\n')
sys.modules[spec.name] = tendrel.language = importlib.util.module_from_spec(spec)
exec(source, vars(tendrel.language))


def letters(count, seed):
    return "".join(random.Random(seed).choices("αβγδεζηθικλμνξοπρστυφχψω", k=count))


def main():
    from tendrel.errors import BadInputError, IncompleteWarning
    from tendrel_gateway.app import create_app

    library, shared = tendrel.open(f"{folder}/library"), letters(40, "shared")
    old_works, old_jobs = library.works(), library.jobs().total
    jobs = library.ingest(
        tendrel.Book(id=it, text=f"{letters(50, it)}{shared}{letters(50, it * 2)}") for it in "ab"
    )
    assert [(job.state, library.work(job.work).language) for job in jobs] == [("done", "el")] * 2
    [parallel] = library.all_parallels("a")
    assert (parallel.target.work, shared in parallel.target.text) == ("b", True)
    with pytest.warns(IncompleteWarning, match="Reworded Greek is not sought"):
        assert [hit.target.work for hit in library.search(shared)] == ["a", "b"]
    with pytest.raises(BadInputError, match="not been trained on Greek"):
        library.search("有人持燈，暫入其中", to="el")
    assert library.search("有人持燈，暫入其中", to="bo")[0].target.work == "lamp-translation"
    assert library.verify() == []

    client = TestClient(create_app(library), base_url="http://localhost")
    for version, new in (("v1", 0), ("v2", 2)):
        assert client.get(f"/{version}/works").json()["total"] == len(old_works) + new
        assert client.get(f"/{version}/jobs").json()["total"] == old_jobs + new
        assert (
            len({it["work"] for it in client.get(f"/{version}/changes").json()["items"]})
            == len(old_works) + new
        )
        assert client.post(f"/{version}/search", json={"text": shared, "exact": True}).json()["total"] == new
        for method, path in (("GET", "a"), ("GET", "a/parallels"), ("DELETE", "b")):
            assert client.request(method, f"/{version}/works/{path}").is_success == bool(new)
    assert client.post("/v1/works", json={"id": "a", "text": "如是我聞"}).status_code == 403
    assert "Send it to /v2" in client.post("/v1/works", json={"id": "c", "text": shared}).json()["detail"]
    documents = (
        client.get(it).json()["components"]["schemas"] for it in ("/openapi.json", "/v2/openapi.json")
    )
    assert [it["Language"]["enum"] for it in documents] == [["zh", "bo"], ["zh", "bo", "sa", "pi", "el"]]
    print("Greek works.")


if __name__ == "__main__":
    main()
