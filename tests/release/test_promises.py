"""Programs written against a release keep working, and the data that it stored opens whole."""

import json
import tarfile
from copy import deepcopy

import pytest

from tendrel.requests import Book, Query
from tendrel.store.files import Files
from tendrel_cli.wiring import open_library
from tests.release.interfaces import breaks, documents
from tests.release.snapshot import RELEASES, stored
from tests.texts import EXAMPLES, partners


@pytest.fixture(params=[it.name for it in sorted(RELEASES.iterdir())])
def released(request):
    return lambda name: RELEASES / request.param / name


@pytest.fixture
def unpacked(released, tmp_path):
    with tarfile.open(released("library.tar.xz")) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def as_far_as(old, new):
    """The new answer without the fields that have been added since the old."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_no_interface_has_broken(released, library):
    present = documents(library)
    assert [
        it for name in present for it in breaks(name, read(released(f"{name}.json")), present[name])
    ] == []


def test_a_break_is_noticed_and_an_addition_is_not(library):
    old = documents(library)
    new = deepcopy(old)
    schemas = new["openapi"]["components"]["schemas"]
    schemas["Work"]["properties"]["shelf"] = schemas["Book"]["properties"]["shelf"] = {"type": "string"}
    schemas["Batch"]["properties"]["books"]["maxItems"] += 1
    assert breaks("openapi", old["openapi"], new["openapi"]) == []

    schemas["Batch"]["properties"]["books"]["maxItems"] = 7
    schemas["JobState"]["enum"].append("paused")
    del schemas["Span"]["properties"]["ref"]
    schemas["Book"]["required"].append("shelf")
    new["protos"][0]["messageType"][0]["field"][0]["number"] = 99
    new["commands"].remove(("offers", "tendrel ingest", "--passes"))
    new["python"].append(("demands", "tendrel.library.Library.works", "language"))
    found = "\n".join(it for name in old for it in breaks(name, old[name], new[name]))
    for sign in (
        "source.ref no longer",
        "now demands shelf",
        "now demands paused",
        "now demands ('maxItems', 7)",
        "'number': 1",
        "--passes",
        "now demands language",
    ):
        assert sign in found


@pytest.mark.slow
def test_its_library_opens_whole_and_takes_new_books(released, unpacked):
    expected = read(released("stored.json"))
    with open_library(unpacked / "library", create=False) as library:
        assert as_far_as(expected, stored(library)) == expected
        library.ingest([Book(id="new", text=EXAMPLES["lamp-retranslation"])])
        assert {"lamp-sutra", "lamp-retranslation"} <= partners(library, "new")
        [best, *_] = library.search(Query(text="有人持燈，暫入其中", to="bo"))
        assert best.target.work == "lamp-translation"


@pytest.mark.slow
def test_what_its_clients_kept_still_holds_and_its_waiting_job_runs(released, unpacked):
    kept = read(released("kept.json"))
    draft, revised = map(Book.model_validate, kept["books"])
    with open_library(unpacked / "library", create=False) as library:
        assert library.find_key(kept["secret"]).name == "reader"
        assert [library.submit(draft, "receipt").id, library.submit(revised).id] == kept["jobs"][:2]
        [job] = library.finish([library.job(kept["jobs"][2])])
        assert (job.state, "ferry-verses" in partners(library, "waiting")) == ("done", True)
        changed = {it.work for it in library.changes(kept["cursor"]).items}
        assert ("waiting" in changed, "lamp-sutra" in changed) == (True, False)


@pytest.mark.slow
def test_its_texts_still_have_the_same_tokens(unpacked, tokenize):
    files = Files(unpacked / "library")
    with open_library(unpacked / "library", create=False) as library:
        terms, works = library.method().terms, library.works()
        declared = {it.id: it.language for it in works if it.language and it.language.is_declared}
        fresh = {_bytes(tokenize(library.text(it.id).text, terms, declared.get(it.id))) for it in works}
    revisions = [int(it.parent.name) for it in unpacked.glob("library/revisions/*/tokens.arrow")]
    assert fresh == {_bytes(files.tokens(revision)) for revision in revisions}


def _bytes(tokens):
    return b"".join(array.tobytes() for array in tokens.arrays().values())


@pytest.mark.slow
def test_its_backup_is_restored_whole(released, unpacked, wired):
    wired.restore(unpacked / "backup")
    expected = read(released("stored.json"))
    assert as_far_as(expected, stored(wired)) == expected
