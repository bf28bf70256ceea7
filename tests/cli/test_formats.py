"""The commands run in this process, since starting one costs more than what they do here."""

import csv
import json

import networkx
import openpyxl
import pytest
from typer.testing import CliRunner

from tendrel.errors import BadInputError, ConflictError
from tendrel.formats.books import read_one
from tendrel_cli.main import app
from tests.shared.formats import samples
from tests.texts import prose

PASSAGE = prose(40, "shared")
FILES = samples.opf() | {
    "a.xml": samples.tei_lines({"0007c11": "空谷燈喻經", "0007c12": PASSAGE}),
    "=notes.txt": prose(20, "own") + PASSAGE,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data, books = tmp_path_factory.mktemp("library"), tmp_path_factory.mktemp("books")

    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--data", str(data)], catch_exceptions=False)

    samples.save(books, FILES)
    assert run("ingest", books, "--passes", "literal").exit_code == 0
    return run


def test_show_gives_the_line_of_a_citation(run):
    heading, *lines = run("show", "T999", "p7c11", "--lines", 2).stdout.splitlines()
    assert (heading.split()[0], lines) == ("T09n0999_p0007c11-12", ["空谷燈喻經", PASSAGE])


def test_terms_are_read_in_the_named_encoding(tmp_path):
    [path] = samples.save(tmp_path, {"terms.txt": "菩薩\n".encode("big5")})
    arguments = ["tokens", "菩薩行", "--terms", str(path), "--encoding", "big5", "--format", "jsonl"]
    rows = CliRunner().invoke(app, arguments).stdout.splitlines()
    assert [json.loads(row)["text"] for row in rows] == ["菩薩", "行"]


def test_a_catalogue_alone_describes_stored_works(run, tmp_path):
    [path] = samples.save(tmp_path, {"list.csv": "id;date;title\nT999;650;燈經\nT1;413;\n".encode("big5")})
    work = json.loads(run("ingest", path, "--encoding", "big5", "--format", "jsonl").stdout)
    assert (work["id"], work["date"], work["title"]) == ("T0999", "650", "燈經")


def test_refused_files_change_nothing(run, tmp_path):
    before = run("works", "--format", "jsonl").stdout
    bad = samples.opf({"tsawa": [(0, 900)]}) | {"T09n0999.xml": "<TEI>", "=notes.txt": "佛".encode("big5")}
    result = run("ingest", *samples.save(tmp_path, bad))
    assert (result.exit_code, result.stderr.count("Error:")) == (1, 3)
    assert run("works", "--format", "jsonl").stdout == before


def test_a_files_suffix_chooses_its_format_and_no_cell_is_a_formula(run, tmp_path):
    run("parallels", "T09n0999", "--output", tmp_path / "a.XLSX")
    header, row = openpyxl.load_workbook(tmp_path / "a.XLSX").active.rows
    work = row[[cell.value for cell in header].index("target_work")]
    assert (work.value, work.data_type) == ("=notes", "s")

    run("search", PASSAGE, "--output", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert {row["target_work"] for row in csv.DictReader(file)} == {"T0999", "'=notes"}
    with pytest.raises(BadInputError, match="does not tell its format"):
        run("parallels", "T999", "--output", tmp_path / "a.pdf")


def test_layers_are_exported_but_never_over_a_folder(run, tmp_path):
    run("export", "layers", "P1", "--format", "stam", "--output", tmp_path)
    with pytest.raises(ConflictError, match="exists"):
        run("export", "layers", "P1", "--output", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["P1"]
    assert read_one(tmp_path / "P1").layers == samples.LAYERS


def test_the_network_is_exported(run):
    assert set(networkx.parse_graphml(run("export", "network").stdout)["T0999"]) == {"=notes"}
