"""Each kind of stored file, damaged in each way, is seen, named and repaired, and misleads nobody."""

import shutil
import subprocess
import sys

import pytest

from tendrel.errors import DamagedError, IncompleteWarning, IndexBehindError
from tendrel.requests import Book, Query
from tendrel.runtime import notices
from tendrel_cli.wiring import open_library
from tests.damage import DAMAGES, change_the_text, cut_short, delete
from tests.texts import EXAMPLES, everything, literal_book, partners

pytestmark = pytest.mark.slow

WORKS = ("lamp-sutra", "lamp-commentary", "lamp-retranslation", "lamp-translation")
BOOKS = [Book(id=work, text=EXAMPLES[work], passes=["literal", "semantic"]) for work in WORKS]
SUTRA = BOOKS[0]
QUERY = Query(text="又如渡師，朝夕搖櫓，送人過河，不問貴賤，不記多少，到岸便還，舟中常空")
ACROSS = Query(text="有人持燈，暫入其中", to="bo", top=1)
DERIVED = {
    "tokens": ("revisions/1/tokens.arrow", "lamp-sutra"),
    "checksum of a text": ("revisions/1/text.arrow.sum", "lamp-sutra"),
    "block": ("revisions/2/literal-*.parquet", "lamp-commentary"),
    "view": ("revisions/1/view-[0-9a-f][0-9a-f]*.arrow", "lamp-sutra"),
    "model": ("models/encoder-*.safetensors", None),
    "seed manifest": ("index/seeds/manifest.json", ...),
    "segment": ("index/seeds/parts/*/segment.arrow", ...),
    "vector manifest": ("index/edge/*-zh-*/manifest.json", ...),
    "occurrences": ("index/edge/*-zh-*/parts/*/occurrences.arrow", ...),
    "shard": ("index/edge/*-zh-*/parts/*/shard/segments/*/vector_index/graph.bin", ...),
}
"""Each kind of file that can be rebuilt, and the work that its fault names."""


def answers(library):
    hits = [[(hit.kind, hit.target) for hit in library.search(query)] for query in (QUERY, ACROSS)]
    return everything(library), hits


def found_in(library):
    return {hit.target.work for hit in library.search(QUERY)}


@pytest.fixture
def starting_books(request):
    return BOOKS if "folder" in request.fixturenames else []


@pytest.fixture
def folder(library, tmp_path):
    """Of a library that has the `BOOKS`."""
    return tmp_path / "library"


@pytest.mark.parametrize("kind", DERIVED)
def test_a_derived_file_is_named_and_rebuilt_and_no_answer_is_silently_incomplete(library, folder, kind):
    pattern, work = DERIVED[kind]
    whole = answers(library)
    assert library.verify() == []
    for damage in DAMAGES:
        [path] = folder.glob(pattern)
        damage(path)
        faults = library.verify()
        assert faults or (kind, damage) == ("view", delete), "a view is a cache, which need not be there"
        assert work is ... or {fault.work for fault in faults} <= {work}
        assert all(fault.remedy and not fault.repaired for fault in faults)
        with notices.collecting() as told:
            try:
                assert answers(library) == whole or told
            except IndexBehindError as error:
                assert "tendrel verify --repair" in str(error)  # noqa: PT017
        assert all(fault.repaired for fault in library.verify(repair=True))
        assert (answers(library), library.verify()) == (whole, [])


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_tokens_are_rebuilt_by_whoever_needs_them(library, folder, damage, caplog):
    whole = answers(library)
    damage(folder / "revisions/1/tokens.arrow")
    assert answers(library) == whole
    assert "revisions/1/tokens.arrow" in caplog.text
    damage(folder / "revisions/1/tokens.arrow")
    library.ingest([literal_book("copy", SUTRA.text)])
    assert "lamp-sutra" in partners(library, "copy")
    damage(folder / "revisions/1/tokens.arrow")
    assert library.reindex(fresh=True) == 5
    assert library.verify() == []


def test_a_damaged_text_is_named_and_left_out_until_it_is_sent_again(library, folder, context):
    whole, path = answers(library), folder / "revisions/1/text.arrow"
    for damage in (cut_short, delete, lambda path: change_the_text(path, "朝夕搖")):
        damage(path)
        with pytest.warns(IncompleteWarning, match="lamp-sutra is left out"):
            assert found_in(library) == {"lamp-commentary", "lamp-retranslation"}
        with pytest.warns(IncompleteWarning, match="lamp-sutra is left out"):
            assert "lamp-sutra" not in partners(library, "lamp-commentary")
        for read in (library.text, library.parallels):
            with pytest.raises(DamagedError, match=r"text of lamp-sutra is damaged.*Send the book again"):
                read("lamp-sutra")
        [fault] = library.verify(repair=True)
        assert (fault.work, fault.file, fault.repaired) == ("lamp-sutra", "revisions/1/text.arrow", False)
        assert {it.name: it for it in library.backlog().collect()}["tendrel_faults"].samples[0].value == 1

        [job] = library.ingest([SUTRA])
        assert (job.effect.outcome, job.effect.repaired, job.revision) == ("unchanged", True, 1)
        assert (answers(library), library.verify()) == (whole, [])


def test_a_hidden_works_damage_is_told_to_nobody_who_cannot_see_it(library, folder):
    library.submit(SUTRA.model_copy(update={"access": "restricted"}))
    shutil.rmtree(folder / "revisions/1")
    library.verify()
    with notices.collecting() as told:
        answers(library.seen_with(frozenset(["public"])))
    assert told == []


def test_a_work_that_has_lost_all_files_stops_no_ingest_and_is_compared_on_its_return(library, folder):
    shutil.rmtree(folder / "revisions/1")
    [job] = library.ingest([Book(id="copy", text=SUTRA.text)])
    with notices.collecting() as told:
        assert (job.state, partners(library, "copy")) == ("done", {"lamp-commentary", "lamp-retranslation"})
        library.reindex(fresh=True)
        assert "copy" in found_in(library)
    assert any("Parallels of copy with lamp-sutra are left out" in message for message in told)

    library.ingest([SUTRA])
    assert "lamp-sutra" in partners(library, "copy") & found_in(library)
    assert library.verify() == []


def test_a_book_whose_text_is_damaged_while_it_waits_fails_alone(library, tmp_path):
    queued = [library.submit(book) for book in BOOKS[:2]]
    cut_short(tmp_path / "library/revisions/1/text.arrow")
    failed, done = library.finish(queued)
    assert (failed.state, failed.attempts, done.state) == ("failed", 1, "done")
    assert "The stored text of lamp-sutra is damaged" in failed.error
    library.ingest([SUTRA])
    assert (partners(library, "lamp-sutra"), library.verify()) == ({"lamp-commentary"}, [])


def test_a_damaged_block_is_said_to_be_missing_and_found_again_by_the_workers(library, folder):
    [block] = folder.glob("revisions/2/literal-*.parquet")
    cut_short(block)
    with pytest.warns(IncompleteWarning, match="Parallels of lamp-sutra with lamp-commentary are left out"):
        assert partners(library, "lamp-sutra") == {"lamp-retranslation"}
    while library.run_jobs():
        pass
    assert partners(library, "lamp-sutra") == {"lamp-commentary", "lamp-retranslation"}


@pytest.mark.parametrize("lost", ["index", "index/edge", "index/seeds"])
def test_a_lost_index_is_an_error_for_a_search_and_is_rebuilt_by_the_next_ingest(library, folder, lost):
    whole = answers(library)[1]
    shutil.rmtree(folder / lost)
    with pytest.raises(IndexBehindError, match="tendrel verify --repair"):
        library.search(QUERY)
    library.ingest([Book(id="copy", text=SUTRA.text)])
    assert partners(library, "copy") == {"lamp-sutra", "lamp-commentary", "lamp-retranslation"}
    library.remove("copy")
    assert (answers(library)[1], library.verify()) == (whole, [])


def test_an_ingest_that_is_the_first_to_meet_a_lost_index_does_not_wait_for_ever(library, folder):
    shutil.rmtree(folder / "index")
    library.ingest([literal_book("copy", SUTRA.text)])
    assert "lamp-sutra" in partners(library, "copy")


def test_a_damaged_previous_text_is_named_and_given_up_only_by_a_repair(library, tmp_path):
    for text in (SUTRA.text, SUTRA.text[:60]):
        library.ingest([literal_book("sutra", text)])
    cut_short(tmp_path / "library/revisions/1/text.arrow")
    with pytest.raises(DamagedError, match="previous text of sutra"):
        library.revert("sutra")
    assert [(it.work, it.repaired) for it in library.verify()] == [("sutra", False)]
    [fault] = library.verify(repair=True)
    assert (fault.repaired, "given up" in fault.problem, library.work("sutra").previous_revision) == (
        True,
        True,
        None,
    )


def test_lost_tables_are_not_taken_for_a_new_library(examples_folder, tmp_path):
    shutil.copytree(examples_folder, tmp_path / "copy", ignore=shutil.ignore_patterns("library.sqlite*"))
    with pytest.raises(DamagedError, match="lost its tables"):
        open_library(tmp_path / "copy")


READING = """
import sys
from tendrel.errors import ConflictError
from tendrel.requests import Query
from tendrel_cli.wiring import open_library
with open_library(sys.argv[1], create=False) as library:
    print(library.parallels("lamp-sutra").total, library.verify())
    print([hit.kind for hit in library.search(Query(text=sys.argv[2]))])
    try:
        library.remove("lamp-sutra")
    except ConflictError as error:
        print(error)
"""


def test_a_library_on_a_read_only_mount_is_read_and_searched(examples_folder, tmp_path):
    mounting = [
        "unshare",
        "--mount",
        "--map-root-user",
        "sh",
        "-c",
        'mount --bind -o ro "$0" "$0" && exec "$@"',
    ]
    shutil.copytree(examples_folder, folder := tmp_path / "copy", ignore=shutil.ignore_patterns("view-*"))
    if not shutil.which("unshare") or subprocess.run([*mounting, folder, "true"]).returncode:
        pytest.skip("This machine does not let a process make mounts of its own.")
    run = subprocess.run(
        [*mounting, folder, sys.executable, "-c", READING, folder, QUERY.text], capture_output=True, text=True
    )
    assert run.stderr == ""
    with open_library(folder) as library:
        total = library.parallels("lamp-sutra").total
    parallels, kinds, refusal = run.stdout.splitlines()
    assert (parallels, kinds) == (f"{total} []", "['exact', 'literal', 'semantic']")
    assert "read-only" in refusal
