import os

import pytest

from tests.processes import rows, tendrel
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, INDIC_EXAMPLES, prose


def test_the_demo_shows_quotations_in_both_languages(tmp_path):
    environment = {"env": os.environ | {"TENDREL_DATA": str(tmp_path)}}
    assert [row["id"] for row in rows("ingest", EXAMPLE_FOLDER, **environment)] == [
        *EXAMPLES,
        *INDIC_EXAMPLES,
    ]
    assert "ferry-commentary 4:" in tendrel("parallels", "ferry-verses", **environment).stdout

    first, *_ = found = rows("parallels", "lamp-sutra", "--with", "lamp-commentary", **environment)
    assert first.keys() >= {"source", "target", "similarity", "length", "cooccurrences", "kind"}
    assert {(row["source"]["work"], row["target"]["work"]) for row in found} == {
        ("lamp-sutra", "lamp-commentary")
    }


def test_bad_files_are_named_and_the_rest_go_on(tmp_path):
    bad = {
        "empty": b"",
        "binary": b"\x00\x01",
        "big5": "如是我聞".encode("big5"),
        "latin": b"thus have I heard",
    }
    for name, content in (bad | {"good": prose(50, 0).encode()}).items():
        (tmp_path / f"{name}.txt").write_bytes(content)
    result = tendrel("ingest", tmp_path, tmp_path / "absent.txt", "--data", tmp_path / "library")
    assert result.returncode == 1
    assert all(f"{name}.txt" in result.stderr for name in (*bad, "absent"))
    assert [row["id"] for row in rows("works", "--data", tmp_path / "library")] == ["good"]


def test_two_files_with_one_stem_do_not_replace_each_other(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "book.txt").write_text(prose(50, folder), encoding="utf-8")
    result = tendrel("ingest", tmp_path, "--passes", "literal", "--data", tmp_path / "library")
    assert (result.returncode, "would both be book" in result.stderr) == (1, True)


def test_a_work_is_named_described_and_removed(tmp_path):
    data, book = ("--data", tmp_path), EXAMPLE_FOLDER / "lamp-sutra.txt"
    rows("ingest", book, "--id", "bdr:1", "--passes", "literal", "--title", "甲", "--meta", "a=1=2", *data)
    [work] = rows("describe", "bdr:1", "--title", "", "--author", "乙", *data)
    assert (work["title"], work["author"], work["metadata"]) == (None, "乙", {"a": "1=2"})
    assert tendrel("remove", "bdr:1", *data).returncode == 0
    assert rows("works", *data) == []


def test_a_page_of_parallels_says_how_to_get_the_next(examples_folder):
    command = "parallels", "lamp-sutra", "--sort", "length", "--data", examples_folder
    cursor = tendrel(*command, "--limit", 2).stderr.split()[-1]
    assert rows(*command, "--cursor", cursor) == rows(*command)[2:]


def test_queries_are_numbered_by_their_lines(examples_folder, tmp_path):
    (tmp_path / "queries").write_text("\ufeff渡師\r\n\r\nསྒྲོན་མེ\r\n", encoding="utf-8", newline="")
    hits = rows("search", "--queries", tmp_path / "queries", "--top", 1, "--data", examples_folder)
    assert [(hit["query"], hit["rank"], hit["target"]["text"]) for hit in hits] == [
        (0, 1, "渡師"),
        (2, 1, "སྒྲོན་མེ"),
    ]


def test_a_draft_is_searched_from_a_file(examples_folder):
    draft = EXAMPLE_FOLDER / "ferry-commentary.txt"
    hits = rows("search", "--file", draft, "--in", "ferry-verses", "--data", examples_folder)
    assert [hit["target"]["work"] for hit in hits if hit["kind"] == "literal"] == ["ferry-verses"] * 2


def test_related_works_and_formulas_print_as_tables(examples_folder):
    related = tendrel("related", "lamp-sutra", "--data", examples_folder).stdout
    assert {line.split()[0] for line in related.splitlines()} == {
        "work",
        "lamp-commentary",
        "lamp-retranslation",
    }
    assert "千歲無光" in tendrel("formulas", "lamp-sutra", "--min-count", 2, "--data", examples_folder).stdout


def test_control_codes_in_a_text_do_not_reach_the_terminal(tmp_path):
    (tmp_path / "book.txt").write_text("山\x1b]0;title\x07川", encoding="utf-8")
    rows("ingest", tmp_path / "book.txt", "--passes", "literal", "--data", tmp_path)
    shown = tendrel("search", "山川", "--data", tmp_path).stdout
    assert ("山" in shown, "\x1b" in shown, "\x07" in shown) == (True, False, False)


def test_tokens_shows_folding_and_compounds(tmp_path):
    (tmp_path / "terms").write_text("菩薩\n", encoding="utf-8")
    shown = rows("tokens", "菩萨，之", "--terms", tmp_path / "terms")
    assert [(row["text"], row["start"], row["stop_word"]) for row in shown] == [
        ("菩萨", 0, False),
        ("之", 3, True),
    ]


@pytest.mark.slow
def test_trained_vectors_can_be_used(tmp_path):
    (tmp_path / "corpus.txt").write_text(prose(20_000, 0), encoding="utf-8")
    options = "--language", "zh", "--output", tmp_path / "mine"
    result = tendrel("train", "vectors", tmp_path, *options, own_process=True)  # fastText prints from C++
    assert (result.returncode, "Progress: 100" in result.stderr) == (0, True)
    environment = os.environ | {"TENDREL_VECTORS_ZH": str(tmp_path / "mine")}
    [work] = rows("ingest", tmp_path / "corpus.txt", "--data", tmp_path / "library", env=environment)
    assert "semantic" in work["passes"]


def test_own_gold_is_scored(examples_folder, tmp_path):
    gold = "work_a\tline_a\twork_b\tline_b\n"
    gold += "lamp-sutra\t5\tlamp-commentary\t3\nlamp-sutra\t2\tlamp-commentary\t3\n"
    (tmp_path / "gold").write_text(gold)
    [row] = rows("evaluate", "links", tmp_path / "gold", "--data", examples_folder)
    assert (row["found"], row["gold"], row["recall"]) == (1, 2, 0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parallels", "lamp"], "no work 'lamp'"),
        (["parallels", "lamp-sutra", "--start", "9", "--end", "3"], "offsets (9) is greater"),
        (["search"], "one of TEXT"),
        (["search", "lamp"], "no Chinese or Tibetan"),
        (["ingest", EXAMPLE_FOLDER, "--passes", "fuzzy"], "unknown pass"),
        (["ingest", EXAMPLE_FOLDER, "--id", "one"], "An id names one book"),
        (["ingest", EXAMPLE_FOLDER, "--profile", "paper"], "default profile"),
    ],
)
def test_a_mistake_gets_a_message_on_standard_error(examples_folder, arguments, message):
    result = tendrel(*arguments, "--data", examples_folder)
    assert (result.returncode, result.stdout, message in result.stderr) == (1, "", True)


def test_reading_makes_no_library(tmp_path):
    assert "There is no library" in tendrel("works", "--data", tmp_path / "typo").stderr
    assert list(tmp_path.iterdir()) == []
