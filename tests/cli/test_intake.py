import json

import pytest
from typer.testing import CliRunner

from tendrel.errors import ConflictError
from tendrel.requests import Edit
from tendrel_cli.main import app
from tendrel_cli.wiring import open_library
from tests.shared.formats.samples import save, workbook


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        given = [*map(str, arguments), "--data", str(tmp_path / "library")]
        return CliRunner().invoke(app, given, catch_exceptions=False)

    return run


@pytest.fixture
def ingest(run, tmp_path):
    return lambda files, *options: run("ingest", *save(tmp_path, files), "--passes", "literal", *options)


def lines(result, *names):
    return [tuple(map(json.loads(line).get, names)) for line in result.stdout.splitlines()]


def test_each_work_is_called_new_replaced_or_unchanged_and_a_replacement_is_reverted(run, ingest):
    ingest({"a.txt": "如是我聞", "b.txt": "佛"})
    result = ingest({"a.txt": "如是", "b.txt": "佛", "c.txt": "法"}, "--format", "jsonl")
    assert lines(result, "id", "outcome", "previous_characters", "characters", "revision") == [
        ("a", "replaced", 4, 2, 2),
        ("b", "unchanged", 1, 1, 1),
        ("c", "new", None, 1, 1),
    ]
    assert lines(run("revert", "a", "--format", "jsonl"), "id", "characters") == [("a", 4)]
    assert ingest({"a.txt": "一時佛"}).stdout.splitlines()[1].split()[:5] == ["a", "replaced", "4", "→", "3"]
    queued = ingest({"a.txt": "住"}, "--no-wait", "--format", "jsonl")
    assert lines(queued, "work", "state", "outcome", "previous_characters") == [
        ("a", "queued", "replaced", 3)
    ]


def test_a_dry_run_makes_no_library_and_changes_none(run, ingest, tmp_path):
    files = {"a.txt": "如是我聞", "b.txt": "佛"}
    assert lines(ingest(files, "--dry-run", "--format", "jsonl"), "outcome") == [("new",)] * 2
    assert not (tmp_path / "library").exists()
    ingest(files)
    before = run("works").stdout
    result = ingest({"a.txt": "如", "c.csv": "id,access\nb,staff\nz,staff"}, "--dry-run", "--format", "jsonl")
    assert set(lines(result, "work", "outcome", "access")) == {
        ("a", "replaced", None),
        ("b", "described", "staff"),
    }
    assert ("not applied (1): z (" in result.stderr, run("works").stdout) == (True, before)
    with pytest.raises(ConflictError, match="--profile"):
        ingest(files, "--dry-run", "--profile", "paper")


def test_no_replace_refuses_a_text_but_the_catalogue_still_restricts_its_work(run, ingest, tmp_path):
    ingest({"a.txt": "如是我聞"})
    [listed] = save(tmp_path, {"list.xlsx": workbook(A=[["id", "access"], ["a", "Restricted"]])})
    assert ingest({"a.txt": "如", "b.txt": "佛"}, "--no-replace", "--catalogue", listed).exit_code == 1
    works = lines(run("works", "--format", "jsonl"), "id", "characters", "access")
    assert works == [("a", 4, "restricted"), ("b", 1, "public")]


def test_thousands_of_unused_files_and_rows_take_a_few_lines_until_all_are_asked_for(ingest):
    rows = "".join(f"absent{number},x\n" for number in range(2000))
    files = {f"in/{number}.png": "" for number in range(30)} | {
        "in/a.txt": "佛",
        "in/b.csv": f"id,title\n{rows}",
    }
    short, whole = (ingest(files, "--dry-run", *more).stderr for more in ((), ["--list-all"]))
    assert (short.count("absent"), short.count(".png")) == (10, 10)
    assert all(words in short for words in ("and 1,990 more", "and 20 more", "--list-all"))
    assert (whole.count("absent"), whole.count(".png")) == (2000, 30)


def test_later_commands_follow_a_librarys_choice_of_no_aliases(run, ingest):
    ingest({"T8.txt": "佛"}, "--no-aliases")
    ingest({"T0008.txt": "佛法", "a.csv": "id,access\nT8,staff"})
    works = lines(run("works", "--format", "jsonl"), "id", "characters", "access")
    assert sorted(works) == [("T0008", 2, "public"), ("T8", 1, "staff")]


@pytest.mark.parametrize(("removals", "left"), [([[]], 1), ([["--purge"]], 0), ([[], ["--purge"]], 0)])
def test_corrections_wait_for_a_removed_work_until_they_are_purged(run, ingest, tmp_path, removals, left):
    ingest(book := {"a.txt": "ཀ་ཁ་ག་ང་།"})
    with open_library(tmp_path / "library") as library:
        library.correct("a", Edit(revision=1, action="add", layer="tsawa", start=0, end=4))
        for options in removals:
            assert run("remove", "a", *options).exit_code == 0
        ingest(book)
        assert len(library.corrections("a")) == left
