"""What the command says of damage, on a folder and through a gateway."""

import json

import pytest

from tests.books import FIRST, TREATISE, place
from tests.damage import cut_short
from tests.processes import rows, tendrel
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, literal_book

SUTRA = EXAMPLE_FOLDER / "lamp-sutra.txt"
WORDS = "千歲無光"


@pytest.fixture
def folder(library, tmp_path):
    library.ingest(literal_book(work, EXAMPLES[work]) for work in ("lamp-sutra", "lamp-commentary"))
    return tmp_path / "library"


@pytest.fixture(params=["--data", "--url"])
def where(request, library, folder, serve):
    return request.param, folder if request.param == "--data" else serve(library).base_url.join("/")


def verify(*options):
    """The exit status, each fault's work and file and whether it was repaired, and the closing line."""
    result = tendrel("verify", "--format", "jsonl", *options)
    faults = [(it["work"], it["file"], it["repaired"]) for it in map(json.loads, result.stdout.splitlines())]
    return result.returncode, faults, result.stderr.splitlines()[-1]


def test_verify_fails_until_the_faults_are_repaired(folder, where):
    assert verify(*where) == (0, [], "The library is whole.")
    cut_short(folder / (file := "revisions/1/tokens.arrow"))
    advice = "Faults left: 1 of 1. `tendrel verify --repair` rebuilds what can be rebuilt."
    assert verify(*where) == (1, [("lamp-sutra", file, False)], advice)
    assert tendrel("verify", *where).stdout.startswith(f"lamp-sutra: {file} has been cut short or changed.")
    repaired = "Faults repaired: 1. The library is whole."
    assert verify("--repair", *where) == (0, [("lamp-sutra", file, True)], repaired)
    assert verify(*where) == (0, [], "The library is whole.")


def test_a_damaged_text_is_left_out_with_a_warning_until_its_book_repairs_it(folder, where):
    def search():
        result = tendrel("search", WORDS, "--format", "jsonl", *where)
        works = {json.loads(line)["target"]["work"] for line in result.stdout.splitlines()}
        return result.returncode, works, result.stderr.count("Warning: lamp-sutra is left out")

    cut_short(folder / (file := "revisions/1/text.arrow"))
    assert search() == (0, {"lamp-commentary"}, 1)
    assert verify("--repair", *where) == (1, [("lamp-sutra", file, False)], "Faults left: 1 of 1.")

    sent = tendrel("ingest", SUTRA, "--passes", "literal", *where)
    assert (sent.returncode, "repairs the stored text of lamp-sutra" in sent.stderr) == (0, True)
    assert search() == (0, {"lamp-commentary", "lamp-sutra"}, 0)
    assert verify(*where) == (0, [], "The library is whole.")


def test_a_correction_is_refused_if_the_span_has_changed_since_it_was_seen(library, where):
    def correct(action, seen):
        return "correct", "book", action, "quotation", "{}-{}".format(*place(FIRST)), "--seen", seen, *where

    library.ingest([literal_book("book", TREATISE, layers={"quotation": [place(FIRST)]})])
    [accepted] = rows(*correct("accept", 0))
    stale = tendrel(*correct("reject", 0))
    assert (stale.returncode, "has been accepted since" in stale.stderr) == (1, True)
    assert [row["action"] for row in rows(*correct("reject", accepted["id"]))] == ["reject"]
