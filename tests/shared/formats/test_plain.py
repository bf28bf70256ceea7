import pytest

from tendrel.errors import BadInputError, TooLargeError
from tendrel.formats.books import read_one
from tendrel.formats.finding import find
from tendrel.formats.plain import read_lines, read_terms
from tendrel.text import limits

TEXT = "如是我聞：\n\n一時 ཆོས\n"


def read_book(path):
    return read_one(path).text


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "book.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "book.txt"

    return save


@pytest.mark.parametrize(
    "content", [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r")]
)
def test_a_file_reads_the_same_however_it_was_saved(saved, content):
    assert read_book(saved(content)) == TEXT
    assert read_lines(saved(content)) == ["如是我聞：", "", "一時 ཆོས"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\ufeff \n", "is empty"),
        ("evaṃ mayā śrutam", "no Chinese or Tibetan"),
        ("如是我聞".encode("big5"), "not UTF-8"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        ("PK\x03\x04\x00佛", "binary"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(saved, content, cause):
    with pytest.raises(BadInputError, match=rf"book\.txt .*{cause}"):
        read_book(saved(content))


def test_the_size_limit_counts_code_points(saved):
    limits.check_text("佛" + " " * (limits.SIZE_LIMIT - 2), "The text")
    with pytest.raises(TooLargeError, match="50,000,000 code points"):
        read_book(saved("佛" + " " * limits.SIZE_LIMIT))


def test_a_folder_gives_its_files_and_names_the_hidden_ones(tmp_path):
    for name in ("a.txt", "deep/B.TXT", "notes.md", "._a.txt", ".git/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    hidden = []
    found = [path.name for path in find(tmp_path, lambda path, _: hidden.append(path.name))]
    assert (found, hidden) == (["a.txt", "notes.md", "B.TXT"], ["._a.txt", ".git"])


def test_terms_are_the_first_column(saved):
    assert read_terms(saved("term\tgloss\n 菩薩 \t覺有情\n\n般若\n般若\n")) == ["般若", "菩薩"]
