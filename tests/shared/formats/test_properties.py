"""What is written in a format is read back, and a damaged file gets a refusal and never a crash."""

import csv
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pyewts import pyewts
from pyewts.ACIP import EWTStoACIPContent

from tendrel.formats.books import Delivery
from tendrel.formats.markup import read_yaml
from tendrel.formats.parts import SourceFile
from tests.shared.formats import samples
from tests.shared.formats.samples import TEXT_FILES, by_line, deliver, marked, save

quick = settings(max_examples=25)
chinese = st.lists(st.text("佛法僧𠮟，。", max_size=6).map("燈{}".format), min_size=1, max_size=8)
syllables = st.lists(
    st.sampled_from(["bsgrubs", "pa'i", "tshad", "rtsa", "g.yas", "'gro"]), min_size=1, max_size=4
)
tibetan = st.lists(st.text("ཀཁྲིོ་། ", max_size=6).map("ཆ{}་".format), min_size=1, max_size=8)
WYLIE = pyewts()


def read(files):
    with TemporaryDirectory() as folder:
        [book] = samples.read(Path(folder), files).values()
    return book


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xml", samples.tei_lines),
        ("a.txt", samples.line_heads),
        ("a.txt", lambda lines: samples.kanripo(lines.values())),
        ("a.json", samples.segments),
    ],
)
@quick
@given(chinese)
def test_chinese_lines_keep_their_citations(name, write, texts):
    lines = {f"0001a{number:02}": text for number, text in enumerate(texts, 2)}
    assert by_line(read({name: write(lines)})) == {f"T09n0999_p{line}": it for line, it in lines.items()}


@quick
@given(tibetan, st.lists(st.sampled_from(["{}", "({},ཟ)", "{{{},}}", "[{}]", "#{}"]), min_size=8))
def test_derge_lines_keep_the_woodblocks_reading(texts, markup):
    rows = (f"[1a.{n}]{'{D1}' * (n == 1)}{markup[n - 1].format(it)}\n" for n, it in enumerate(texts, 1))
    assert by_line(read({"1.txt": "".join(rows)})) == {f"D1 1a.{n}": it for n, it in enumerate(texts, 1)}


@pytest.mark.parametrize(("name", "spell", "line"), [("a.ewts", str, ""), ("a.act", EWTStoACIPContent, ".1")])
@quick
@given(st.lists(syllables, min_size=1, max_size=4))
def test_romanised_folios_are_spelt_as_pyewts_spells_them(name, spell, line, folios):
    pages = {f"{number}b": " ".join(words) + " " for number, words in enumerate(folios, 1)}
    book = read({name: "\n".join(f"@{folio} {spell(words)}" for folio, words in pages.items())})
    assert by_line(book) == {f"a {folio}{line}": WYLIE.toUnicode(words) for folio, words in pages.items()}


@quick
@given(tibetan)
def test_styled_words_are_marked_where_they_stand(texts):
    page = "".join(f'<p>ཟ་<span class="tibetan-sabche">{text}</span>ཟ</p>\n' for text in texts)
    assert marked(read({"a.epub": samples.epub(page)})) == {"sabche": texts}


@quick
@given(tibetan)
def test_word_paragraphs_are_lines(texts):
    body = "".join(f"<p><r><t>{text}</t></r><del><r><t>ཟ</t></r></del></p>" for text in texts)
    document = (
        f'<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{body}</document>'
    )
    assert read({"a.docx": samples.zipped({"word/document.xml": document})}).text.splitlines() == texts


@quick
@given(st.text('佛\r\n\u2028"\\ ').map("法{}".format), st.booleans())
def test_json_lines_keep_a_text_exactly(text, escaped):
    assert read({"a.jsonl": json.dumps({"id": "a", "text": text}, ensure_ascii=escaped)}).text == text


@quick
@given(st.lists(st.text('佛,;"=', min_size=1), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_a_catalogue_keeps_its_cells(titles, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("id", "title"), *enumerate(titles)])
    with TemporaryDirectory() as folder, Delivery() as delivery:
        delivery.read(save(Path(folder), {"a.csv": text.getvalue()}))
        assert [row.details.title for row in delivery.catalogue.values()] == titles


@quick
@given(
    st.recursive(st.text("0: ཀ"), lambda it: st.lists(it) | st.dictionaries(st.text("a1"), it), max_leaves=6)
)
def test_yaml_is_read_with_its_aliases(value):
    with TemporaryDirectory() as folder:
        [path] = save(Path(folder), {"a.yml": yaml.dump([value, value])})
        assert read_yaml(SourceFile(path)) == [value, value]


DEBRIS = st.sampled_from([*"[]{}()<>,:@#&/-\"'\n\0¶9", "", "9" * 5000, "null", "\\ud800", "{D2}", "<pb:-1>"])


@pytest.mark.parametrize(
    "files", [*TEXT_FILES.values(), {"a.csv": "id,title\nT1,甲\n"}], ids=[*TEXT_FILES, "csv"]
)
@quick
@given(st.randoms(use_true_random=False), DEBRIS)
def test_a_damaged_file_gives_books_or_a_refusal(files, chance, debris):
    text = files[name := chance.choice(list(files))]
    start = chance.randrange(len(text))
    with TemporaryDirectory() as folder:
        damaged = text[:start] + debris + text[start + chance.randrange(4) :]
        books, errors = deliver(Path(folder), files | {name: damaged})
    assert books or errors or name == "a.csv"  # a catalogue gives no book
