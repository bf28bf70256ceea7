"""`tendrel search --count` and `--pattern`, and `tendrel distinctive`."""

import csv

from tendrel.language import letters_only
from tests.processes import rows, tendrel
from tests.texts import EXAMPLES


def test_a_count_has_a_line_for_each_work_with_a_hit(examples_folder):
    counts = rows("search", "燈", "--count", "--exact", "--data", examples_folder)
    expected = {work: text.count("燈") for work, text in EXAMPLES.items() if "燈" in text}
    assert {row["work"]: row["count"] for row in counts} == expected


def test_counts_by_category_are_a_table_with_a_total(examples_folder):
    result = tendrel(
        "search", "mun pa", "--by", "category", "--in", "ferry-verses", "--data", examples_folder
    )
    header, row = (line.split("  ") for line in result.stdout.splitlines())
    assert [cell.strip() for cell in header if cell] == [
        "category",
        "exact",
        "near",
        "in 10,000",
        "tokens",
        "works",
    ]
    assert [cell.strip() for cell in row if cell][:3] == ["verses", "0", "2"]
    assert "Hits in all: 2. Exact: 0. Near: 2. Works with a hit: 1 of 1." in result.stderr


def test_the_total_of_a_list_of_hits_keeps_exact_and_near_apart(examples_folder):
    result = tendrel("search", "朝夕搖櫓，送人過河，不問貴賤，不記多少", "--data", examples_folder)
    near = result.stdout.count("score") - 1
    assert f"Exact: 1. Near: {near}." in result.stderr


def test_signs_without_the_flag_get_a_note_that_names_it(examples_folder):
    plain = tendrel("search", "持.{0,2}燈", "--data", examples_folder)
    flagged = tendrel("search", "持.{0,2}燈", "--pattern", "--data", examples_folder)
    assert ("--pattern" in plain.stderr, "pattern" in flagged.stderr) == (True, False)
    assert "⟦持燈⟧" in flagged.stdout


def test_several_queries_are_counted_into_one_spreadsheet(examples_folder, tmp_path):
    (queries := tmp_path / "terms.txt").write_text("持.?燈\n(燈\n渡師\n", encoding="utf-8")
    words = "--queries", queries, "--pattern", "--by", "century", "--output", tmp_path / "counts.csv"
    result = tendrel("search", *words, "--data", examples_folder)
    assert (result.returncode, "line 2: In the pattern" in result.stderr) == (1, True)
    with (tmp_path / "counts.csv").open(encoding="utf-8-sig") as file:
        assert [row["query"] for row in csv.DictReader(file)] == ["0", "2"]


def test_distinctive_wordings_are_counted_as_the_texts_have_them(examples_folder):
    sets = "lamp-sutra", "--shared-with", "lamp-commentary", "--against", "lamp-retranslation"
    found = rows("distinctive", *sets, "--data", examples_folder)
    assert len(found) > 3
    for row in found:
        counts = [letters_only(EXAMPLES[work]).count(row["text"]) for work in sets[::2]]
        assert counts == [row["count"], row["shared_count"], 0]
    result = tendrel("distinctive", *sets, "--top", 2, "--data", examples_folder)
    assert (len(result.stdout.splitlines()), "raise --top" in result.stderr) == (3, True)
    assert "Name some works" in tendrel("distinctive", "--data", examples_folder).stderr
