"""Files that are no plain text are read without their markup, or told what they are."""

import pytest

from tendrel.errors import BadInputError, IncompleteWarning
from tendrel.formats.books import Delivery
from tendrel.formats.plain import read_terms
from tests.shared.formats.samples import LINES, deliver, read, save, tei_lines, zipped

PDF, DOC = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(40)
PAGE = (
    "<html><head><title>首頁</title></head><body><script>網</script><p>深&nbsp;谷<br>有人<!-- 註 --></body>"
)


@pytest.mark.parametrize("encoding", [None, "gb18030", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", PDF, "a.pdf is a PDF.*pdftotext"),
        ("a.txt", "%PDF-1.4\n佛", "a.txt is a PDF"),
        ("a.doc", DOC, r"Word \.doc.*Save it as \.docx"),
        ("a.docx", DOC, r"Word \.doc"),
        ("a.doc", r"{\rtf1\ansi\ansicpg936 \u20315? bkra shis}", "is an RTF document"),
        ("a.jpg", b"\xff\xd8\xff\xe0", "an image.*OCR"),
        ("a.pages", zipped({"b": "佛"}), "a packed, binary file"),
    ],
)
def test_a_file_of_another_kind_is_not_blamed_on_its_encoding(tmp_path, name, content, cause, encoding):
    books, [error] = deliver(tmp_path, {name: content}, encoding=encoding)
    assert (books, "encoding" in str(error).replace(str(tmp_path), "")) == ({}, False)
    with pytest.raises(BadInputError, match=cause):
        raise error


def test_in_a_folder_such_files_are_passed_over_as_what_they_are(tmp_path):
    with Delivery() as delivery:
        delivery.read(save(tmp_path, {"in/a.pdf": PDF, "in/b.html": PAGE, "in/c.txt": "佛"}))
    assert [it.reason[:10] for it in delivery.passed_over] == ["a PDF (exp", "a web page"]


@pytest.mark.parametrize("name", ["a.html", "a.HTM", "a.txt"])
def test_a_web_page_is_read_without_its_tags(tmp_path, name):
    assert read(tmp_path, {name: PAGE})["a"].text == "深\xa0谷\n有人\n"


def test_tei_is_tei_under_any_name_and_angle_brackets_alone_are_text(tmp_path):
    books = read(tmp_path, {"a.tei": tei_lines(LINES), "b.txt": "<k 題>\n如是"})
    assert (books["T0999"].text.split(), books["b"].text) == (list(LINES.values()), "<k 題>\n如是")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.tmx": '<?xml version="1.0"?>\n<tmx><seg>ཆོས</seg></tmx>'}, "translation memory"),
        ({"a.xlf": "<!-- x --><xliff><source>ཆོས</source></xliff>"}, "XML that begins with <xliff>"),
        ({"a.html": "<div>佛" * 3000}, "broken HTML"),
    ],
)
def test_other_markup_is_refused_by_name(tmp_path, files, cause):
    books, [error] = deliver(tmp_path, files)
    assert (books, cause in str(error)) == ({}, True)


def test_terms_take_the_books_encoding_and_may_still_be_utf_8(tmp_path):
    big5, utf_8 = save(tmp_path, {"a.txt": "菩薩\n".encode("big5"), "b.txt": "菩薩\n"})
    assert read_terms(big5, "big5") == ["菩薩"]
    with pytest.warns(IncompleteWarning, match="is UTF-8"):
        assert read_terms(utf_8, "big5") == ["菩薩"]
