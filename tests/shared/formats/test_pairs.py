import pytest

from tendrel.errors import BadInputError
from tendrel.formats.pairs import languages_in, read_pairs

CLEAN = "佛\tསངས་རྒྱས\n法\tཆོས\n僧\tདགེ་འདུན\n"


def read(tmp_path, content, *, is_glossary=True):
    (tmp_path / "pairs").write_bytes(content.encode())
    return read_pairs(tmp_path / "pairs", is_glossary=is_glossary)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\t", ",").replace("\n", "\r"),
        "My glossary\n\nTibetan;Chinese;Note\nསངས་རྒྱས;佛;\n;;\nཆོས; 法 ;see above\nདགེ་འདུན;僧",
        '"1","佛","Buddha, the","སངས་རྒྱས"\n"2","法","law","ཆོས"\n"3","僧","order","དགེ་འདུན"\n',
        "Sanskrit\tWylie\tChinese\nbuddha\tsangs rgyas\t佛\ndharma\tchos\t法\nsaṃgha\tdge ’dun\t僧\n",
        "汉文,藏文\n佛,sangs rgyas\n法,ཆོས\n僧,dge 'dun\n",
        "漢文\tབོད་ཡིག\n" + CLEAN.replace("\n法", "\n漢文\tབོད་ཡིག\n法"),
        "Terms, 2024\n" + CLEAN.replace("\n", "\tn., m.\n"),
        "".join(f"名詞\t{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_glossary_as_people_save_it_is_the_clean_one(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)


def test_wylie_may_have_sanskrit_and_a_word_processors_quotes_but_no_english(tmp_path):
    table = read(tmp_path, CLEAN + "文殊\t‘jam dpal\n舍利子\tshā ri'i bu\n無\tn/a\n無\tNULL\n無\tunknown\n")
    assert table.pairs[3:] == [("文殊", "འཇམ་དཔལ"), ("舍利子", "ཤཱ་རིའི་བུ")]
    assert table.unusable == {"no Tibetan": [6, 7, 8]}


def test_a_quote_left_open_swallows_no_rows(tmp_path):
    with pytest.raises(BadInputError, match=r"line 2: .* quote left open"):
        read(tmp_path, '佛,སངས་རྒྱས\n法,"ཆོས\n僧,དགེ་འདུན\n')


def test_unusable_rows_are_counted_by_cause_and_line(tmp_path):
    table = read(tmp_path, CLEAN + "空\t\n\tསྟོང\n\n若…若\tགམ\n色\n")
    assert len(table.pairs) == 3
    assert table.unusable == {"no Tibetan": [4, 8], "no Chinese": [5], "a gap in a term": [7]}


@pytest.mark.parametrize("content", ["", "佛\n法\n", "佛 སངས་རྒྱས\n", "佛,Buddha\n法,the Law\n"])
def test_a_file_without_both_columns_is_refused(tmp_path, content):
    with pytest.raises(BadInputError, match="column of Chinese and one of Tibetan"):
        read(tmp_path, content)


def test_a_bad_row_under_the_header_is_reported_and_any_space_parts_wylie(tmp_path):
    (path := tmp_path / "terms").write_text(
        "Terms\nzh,bo\n法,\n佛,sangs\u00a0rgyas\n心,sems\n空,stong  pa\n", encoding="utf-8"
    )
    table = read_pairs(path, is_glossary=True)
    assert table.pairs == [("佛", "སངས་རྒྱས"), ("心", "སེམས"), ("空", "སྟོང་པ")]
    assert table.unusable == {"no Tibetan": [3]}


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        (CLEAN, ["zh bo"]),
        ("K01a\tbuddhaḥ\tསངས་རྒྱས\nK01a\tdharmaḥ\tཆོས\nK01a\tgati\tའགྲོ་བ\n", ["bo sa"]),
        ("佛,बुद्ध\n法,धर्म\n", ["zh sa"]),
        ("Pali,zh\nbuddha,佛\ndhamma,法\nsaṅgha,僧\n", ["zh pi"]),
        ("sa\tbo\tzh\nbuddha\tསངས་རྒྱས\t佛\ndharma\tཆོས\t法\n", ["zh bo", "zh sa", "bo sa"]),
    ],
)
def test_a_files_languages_are_told_by_its_script_its_diacritics_or_its_header(tmp_path, content, pairs):
    (path := tmp_path / "pairs").write_text(content, encoding="utf-8")
    found = languages_in(path, is_glossary=False)
    assert [" ".join(it) for it in found] == pairs
    assert read_pairs(path, is_glossary=False, languages=found[-1]).unusable == {}
