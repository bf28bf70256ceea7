"""The commands that work across the languages."""

import os
import random
from xml.etree import ElementTree

import pytest
from pyewts import pyewts

from tests.processes import rows, tendrel
from tests.texts import CHARACTERS, EXAMPLE_FOLDER, EXAMPLES

SYLLABLES = [letter + vowel + last for letter in "ཀཁགངཅཆཇཉཏཐདནཔཕབམ" for vowel in "ིེོུ" for last in "ནལམ"]
CIPHER = dict(zip(CHARACTERS, SYLLABLES, strict=False))
"""A made-up pair of languages, which no bundled model knows."""


def enciphered(sentence):
    return "་".join(map(CIPHER.get, sentence)) + "།"


def sentences(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(CHARACTERS, k=rng.randrange(6, 14))) for _ in range(count)]


def test_a_search_shows_citation_context_and_words_or_says_that_nothing_convinces(examples_folder):
    found = tendrel("search", "有人持燈，暫入其中", "--to", "bo", "--data", examples_folder)
    assert all(part in found.stdout for part in ("1. lamp-translation 5:", "⟦", "燈 = མར་མེ"))
    missed = tendrel("search", "其王即敕群臣出城遊獵", "--to", "bo", "--data", examples_folder)
    assert ("None is convincing" in found.stderr, "None is convincing" in missed.stderr) == (False, True)


def test_a_query_in_the_script_that_is_searched_is_told_so(examples_folder):
    found = tendrel("search", "有人持燈", "--to", "zh", "--data", examples_folder)
    assert ("use --to bo" in found.stderr, "lamp-sutra" in found.stdout) == (True, True)


def test_training_overwrites_no_input_and_needs_pairs_that_differ(tmp_path):
    (pairs := tmp_path / "pairs").write_text(text := f"{'山川' * 9}\t{'རི་ཆུ་' * 9}\n" * 1100, encoding="utf-8")
    assert "named twice" in tendrel("train", "projection", pairs, "--output", pairs).stderr
    assert "repeat others" in tendrel("train", "encoder", pairs, "--output", tmp_path / "it").stderr
    assert pairs.read_text(encoding="utf-8") == text


def test_a_span_is_searched_for(examples_folder):
    start = EXAMPLES["lamp-sutra"].index("老人聞已")
    span = f"lamp-sutra:{start}-{start + 14}"
    [hit] = rows("search", "--span", span, "--to", "bo", "--top", 1, "--data", examples_folder)
    assert "སྨན་ཁུར" in hit["target"]["text"]


def test_works_are_matched_aligned_exported_and_scored(tmp_path):
    data = "--data", tmp_path / "library"
    rows("ingest", EXAMPLE_FOLDER, "--passes", "vectors", *data)
    assert rows("counterparts", "lamp-sutra", *data)[0]["work"] == "lamp-translation"
    exported = tendrel("align", "lamp-sutra", "lamp-translation", "--format", "tmx", *data).stdout
    assert "負藥而去" in ElementTree.fromstring(exported).findall(".//tu")[-1].findtext("tuv/seg")
    assert "hardly translate" in tendrel("align", "lamp-sutra", "ferry-verses", *data).stderr

    last = EXAMPLES["lamp-translation"].split("\n")[-2]
    gold = [("zh_work", "bo_work", "zh", "bo")]
    gold += [
        ("lamp-sutra", "lamp-translation", zh, last) for zh in ("老人聞已，歡喜作禮，負藥而去", "我住此久")
    ]
    (tmp_path / "gold").write_text("".join("\t".join(row) + "\n" for row in gold), encoding="utf-8")
    assert rows("evaluate", "search", tmp_path / "gold", *data)[0]["first"] == 0.5
    bands = rows("evaluate", "scores", tmp_path / "gold", *data)
    assert sum(band["searches"] * band["right"] for band in bands) == 1
    assert sum(band["searches"] for band in bands) == 2
    assert rows("evaluate", "align", tmp_path / "gold", *data)[0]["together"] == 0.5
    assert rows("evaluate", "counterparts", tmp_path / "gold", *data) == [
        {"works": 1, "first": 1, "top_5": 1}
    ]


@pytest.mark.slow
def test_a_trained_encoder_translates_what_it_has_not_seen(tmp_path):
    pairs = "".join(f"{it}。\t{enciphered(it)}\n" for it in sentences(1500, 0))
    (tmp_path / "pairs.tsv").write_text(pairs, encoding="utf-8")
    trained = tendrel(
        "train", "encoder", tmp_path / "pairs.tsv", "--epochs", 20, "--output", tmp_path / "mine"
    )
    assert (trained.returncode, "1,500 pairs" in trained.stderr) == (0, True)

    (tmp_path / "book.txt").write_text(
        " ".join(map(enciphered, unseen := sentences(50, 1))), encoding="utf-8"
    )
    mine = {
        "env": os.environ | {"TENDREL_ENCODER": str(tmp_path / "mine"), "TENDREL_DATA": str(tmp_path / "it")}
    }
    rows("ingest", tmp_path / "book.txt", "--passes", "literal", **mine)
    best, second = rows("search", unseen[20], "--to", "bo", "--top", 2, **mine)
    assert (best["target"]["text"] + "།", best["score"] > 0.5 > second["score"]) == (
        enciphered(unseen[20]),
        True,
    )


def test_a_projection_is_trained_drawn_and_the_same_from_a_messy_glossary(tmp_path):
    texts = sentences(1500, 0)
    (tmp_path / "zh.txt").write_text("。".join(texts), encoding="utf-8")
    (tmp_path / "bo.txt").write_text(" ".join(map(enciphered, texts)), encoding="utf-8")
    (tmp_path / "clean").write_text("".join(f"{a}\t{b}\n" for a, b in CIPHER.items()), encoding="utf-8")
    messy = "".join(f"{pyewts().toWylie(b)},{a}\r\n,\r\n" for a, b in reversed(CIPHER.items()))
    (tmp_path / "messy").write_bytes(f"\ufeffWylie,Chinese\r\n{messy},空\r\n".encode())

    spaces = "--chinese", tmp_path / "zh.txt", "--tibetan", tmp_path / "bo.txt"
    drawn = "--draw", f"山,川,{CIPHER['山']}"
    [table] = rows("train", "projection", tmp_path / "clean", *spaces, *drawn, "--output", tmp_path / "base")
    assert (table["pairs"], table["most_similar"] >= table["median"] >= table["least_similar"]) == (
        len(CIPHER),
        True,
    )
    assert len(ElementTree.parse(tmp_path / "base.svg").findall(".//{*}text")) == 3

    for name in ("clean", "messy"):
        options = "--base", tmp_path / "base", "--output", tmp_path / f"{name}.model"
        result = tendrel("train", "projection", tmp_path / name, *options)
    assert "1 unusable" in result.stderr
    assert (tmp_path / "clean.model").read_bytes() == (tmp_path / "messy.model").read_bytes()
