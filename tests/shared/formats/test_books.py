import io
import json
import lzma
import tarfile
from pathlib import PurePosixPath

import docx
import pytest

from tendrel.errors import BadInputError, TooLargeError
from tendrel.formats import budget
from tendrel.formats.books import Delivery
from tendrel.options import BookFormat
from tests.shared.formats import samples
from tests.shared.formats.samples import LINES, TEXT_FILES, deliver, read, tei, tei_lines, zipped

GOOD = {"good.txt": "如是我聞"}
CATALOGUE = 'id,title,category,author,date,shelf\nT999,燈經,經集部,"甲, 乙",650,B12\n'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ALIASES = "e0: &e0 ཀ\n" + "".join(f"e{n + 1}: &e{n + 1} [{f'*e{n}, ' * 10}]\n" for n in range(9))


def tarred(files, link=None):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for name, file in files.items():
            (member := tarfile.TarInfo(name)).size = len(file)
            if link:
                member.type, member.linkname = tarfile.SYMTYPE, link
            archive.addfile(member, io.BytesIO(file))
    return content.getvalue()


def word_file():
    document = docx.Document()
    document.add_paragraph("如是").add_run("我聞").bold = True
    document.add_table(1, 1).cell(0, 0).text = "ཆོས\tཀ"
    document.save(content := io.BytesIO())
    return content.getvalue()


def upper_suffix(name):
    return str((path := PurePosixPath(name)).with_suffix(path.suffix.upper()))


@pytest.mark.parametrize("form", TEXT_FILES)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    files = TEXT_FILES[form]
    saved = {upper_suffix(name): "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    assert read(tmp_path / "saved", saved) == read(tmp_path / "clean", files) != {}


@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        *((form, "utf-16") for form in TEXT_FILES if form not in ("tei", "xhtml")),
        *((form, "gb18030") for form in ("tei", "kanripo", "derge", "jsonl")),
        ("tei", "big5"),
        ("line heads", "cp950"),
    ],
)
def test_another_encoding_is_read_if_it_is_named(tmp_path, form, encoding):
    files = {name: text.encode(encoding) for name, text in TEXT_FILES[form].items()}
    assert read(tmp_path, files, encoding=encoding) == read(tmp_path / "clean", TEXT_FILES[form])
    books, [error] = deliver(tmp_path, files)
    assert (books, "--encoding" in str(error)) == ({}, True)


@pytest.mark.parametrize("name", ["klingon", "base64", "\0"])
def test_an_unknown_encoding_is_refused_at_once(name):
    with pytest.raises(BadInputError, match="is no text encoding"):
        Delivery(name)


def test_a_word_file_gives_its_paragraphs_and_tables(tmp_path):
    assert read(tmp_path, {"a.DOCX": word_file()})["a"].text == "如是我聞\nཆོས\tཀ\n"


def test_json_lines_carry_details_marks_and_layers(tmp_path):
    marked = {"marks": [{"offset": 0, "ref": "1a"}], "layers": {"tsawa": [[0, 2]]}}
    line = json.dumps({"id": 7, "date": 649.0, "text": "ཀ་ཁ", "shelf": "B"} | marked)
    book = read(tmp_path, {"a.jsonl.xz": lzma.compress(f"\n{line}\n\n".encode())})["7"]
    assert (book.file_details.metadata, book.marks[0].ref, book.layers) == (
        {"shelf": "B"},
        "1a",
        {"tsawa": [(0, 2)]},
    )
    assert book.file_details.date == "649"


def test_a_title_in_script_leaves_a_wylie_file_wylie(tmp_path):
    book = read(tmp_path, {"a.txt": "ཆོས།\n" + "bkra shis bde legs/\n" * 3})["a"]
    assert book.text.split() == ["ཆོས།", *["བཀྲ་ཤིས་བདེ་ལེགས།"] * 3]


def test_spaces_where_kanripo_wraps_a_line_are_not_text(tmp_path):
    book = read(tmp_path, {"a.txt": samples.kanripo(["如是。 \t\n我聞"])})["T0999"]
    assert book.text == "如是。我聞\n"


def test_a_named_format_overrules_what_a_file_looks_like(tmp_path):
    text = TEXT_FILES["derge"]["001.txt"]
    assert read(tmp_path, {"a.txt": text}, form=BookFormat.TEXT)["a"].text == text


def test_archives_are_read_as_folders(tmp_path):
    files = {"top/a.txt": "佛".encode(), "__MACOSX/top/._a.txt": b"\0", "top/ཆོས.docx": word_file()}
    books = read(tmp_path, {"a.zip": zipped(files)})
    assert books == read(tmp_path, {"a.TAR": tarred(files)})
    assert books.keys() == {"a", "ཆོས"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CATALOGUE),
        (
            "a.CSV",
            "\ufeffOur books;;\r\n\r\nID;Title;Category;Author;Date;Shelf\r\n;;\r\n"
            "T09n0999;燈經;經集部;甲, 乙;650;B12",
        ),
        ("a.tsv", "shelf\twork\ttitle\tdivision\tbyline\tyear\nB12\tT0999 \t燈經\t經集部\t甲, 乙\t650\n"),
    ],
)
def test_a_catalogue_overrules_the_files_own_details(tmp_path, name, text):
    book = read(tmp_path, {name: text, "b.xml": tei_lines(LINES)})["T0999"]
    assert (book.title, book.category, book.author, book.date) == ("燈經", "經集部", "甲, 乙", "650")
    assert book.metadata == {"shelf": "B12"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.xml": tei("<p>佛")}, "a.xml is broken XML.*line 6"),
        ({"a.xml": f'<!DOCTYPE TEI [<!ENTITY e0 "佛">{LAUGHS}]><TEI><text>&e9;</text></TEI>'}, "entities"),
        ({"a.xml": '<!DOCTYPE TEI [<!ENTITY e SYSTEM "good.txt">]><TEI><text>&e;</text></TEI>'}, "entities"),
        ({"a.xml": "<p>" * 1000 + "</p>" * 1000}, "broken XML"),
        ({"a.xml": "<schema/>"}, "holds no book"),
        ({"a.json": "[" * 100_000}, "broken JSON"),
        ({"a.jsonl": '{"id": "a", "text": "佛"}\n{"id": "b"}'}, "line 2: text"),
        ({"a.jsonl": '{"id": "a", "text": "ཀ", "layers": {"tsawa": [[0, 2]]}}'}, "outside the text"),
        (samples.opf({"tsawa": [(50, 900)]}), r"Tsawa\.yml has a span, 50 to 900"),
        (samples.opf({"tsawa": [(9, 3)]}), "reversed"),
        (samples.stam(3, 900), "outside its text"),
        (samples.opf() | {"P1/P1.opf/layers/v001/Tsawa.yml": "annotations: [{}]"}, "without a span"),
        (samples.opf() | {"P1/P1.opf/meta.yml": "[" * 5000}, "broken YAML"),
        (samples.opf() | {"P1/P1.opf/meta.yml": ALIASES}, "aliases make it"),
        (samples.opf() | {"P1/P1.opf/meta.yml": f"- &a {'x' * 500}\n" + "- *a\n" * 500}, "aliases make it"),
        (samples.opf() | {"P1/P1.opf/meta.yml": "&a [*a]"}, "broken YAML"),
        ({"in/a.json": samples.segments(LINES | {"0001a05": None})}, "0001a05', that is no segment"),
        ({"a.xml": tei_lines(LINES), "b.txt": samples.line_heads(LINES)}, "would both be T0999"),
        ({"a.xml": tei_lines(LINES), "b.xml": tei_lines({"0001a03": "佛"})}, "would both be T0999"),
        ({"T999.txt": "佛", "T0999.txt": "法"}, "would both be"),
        ({"1.txt": "[1a.1]{D7}ཀ", "2.txt": "[1a.1]{D7}ཁ"}, "would both be D7"),
        ({"T09n0999_001.xml": tei_lines(LINES), "T09n0999_002.xml": "<TEI>"}, "T0999 is not taken"),
        ({"a.zip": zipped({"b.txt": "佛", "../c.txt": "佛"})}, "path outside itself"),
        ({"a.zip": zipped({"C:\\c.txt": "佛"})}, "path outside itself"),
        ({"a.tar": tarred({"/c.txt": b"x"})}, "path outside itself"),
        ({"a.tar": tarred({"c.txt": b""}, link="good.txt")}, "has a link"),
        ({"a.zip": zipped(GOOD)[:-30]}, "cannot be unpacked"),
        ({"a.zip": zipped({"deep/b.xml": "<TEI>"})}, r"a\.zip/deep/b\.xml is broken"),
        ({"a.docx": zipped({"b.txt": "佛"})}, "lacks its part"),
        ({"a.epub": zipped({"META-INF/container.xml": '<c><rootfile full-path="../../x"/></c>'})}, "lacks"),
        (
            {name: it.replace("TextS", "AnnotationS") for name, it in samples.stam(1, 2).items()},
            "TextSelector",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_the_rest_goes_on(tmp_path, files, cause):
    books, errors = deliver(tmp_path, files | GOOD)
    assert books.keys() == {"good"}
    with pytest.raises(BadInputError, match=cause):
        raise errors[-1]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.tsv": 'id\ttitle\nT1\t"甲\n乙"\n'}, "line 2 leaves a quote open"),
        ({"a.csv": "id,title\n"}, "no rows"),
        ({"a.csv": "name,size\nT1,3\n"}, "no catalogue"),
        ({"a.csv": "id,title\nT1,甲\nT0001,乙\n"}, "lines 2 and 3 both describe"),
        ({"a.csv": "id,title\nT1,甲,乙\n"}, "line 2 has more cells"),
        ({"a.csv": "id,access\ngood,Staff only\n"}, "line 2, access"),
    ],
)
def test_no_book_goes_in_without_its_catalogue(tmp_path, files, cause):
    books, [error, consequence] = deliver(tmp_path, files | GOOD)
    assert (books, "No book is taken" in str(consequence)) == ({}, True)
    with pytest.raises(BadInputError, match=cause):
        raise error


def test_a_second_catalogue_adds_to_the_first(tmp_path):
    first, second = "id,access,title,shelf\ngood,staff,甲,B1\n", "id,title,box\ngood,乙,7\n"
    book = read(tmp_path, {"a.csv": first, "b.csv": second} | GOOD)["good"]
    assert (book.access, book.title, book.metadata) == ("staff", "乙", {"shelf": "B1", "box": "7"})


def test_a_catalogue_does_not_overrule_what_is_given_with_an_id(tmp_path):
    with Delivery() as delivery:
        delivery.read(samples.save(tmp_path, {"a.csv": "id,title\nmine,甲\nother,丙\n"} | GOOD))
        [book] = delivery.books(id="mine", title="乙")
    assert book.title == "乙"


@pytest.mark.parametrize(
    ("files", "taken"),
    [
        ({"KR6z0001_001.txt": samples.kanripo(["佛"]), "KR6z0001_002.txt": b"\xff"}, set()),
        ({"book_1.txt": "佛", "book_2.txt": b"\xff"}, {"book_1"}),
        ({"1.txt": "[1a.1]{D1}ཀ{D2}ཁ", "2.txt": b"\xff", "3.txt": "[1a.1]ག{D3-2}ང{D4}ཅ"}, {"D1", "D4"}),
    ],
)
def test_a_work_that_may_reach_into_a_broken_file_is_withheld(tmp_path, files, taken):
    assert deliver(tmp_path, files)[0].keys() == taken


@pytest.mark.parametrize("name", ["a.zip", "a.docx", "a.tar.xz", "a.jsonl.xz"])
def test_a_packed_file_may_not_grow_without_bound(tmp_path, monkeypatch, name):
    monkeypatch.setattr(budget, "ANY_GROWTH", 1000)
    monkeypatch.setattr(budget, "MOST_GROWTH", 10)
    large = b" " * 500_000
    packed = {"a.tar.xz": lzma.compress(tarred({"a.txt": large})), "a.jsonl.xz": lzma.compress(large)}
    _, [error] = deliver(tmp_path, {name: packed.get(name) or zipped({"a.txt": large})})
    assert (type(error), "too large unpacked" in str(error)) == (TooLargeError, True)
