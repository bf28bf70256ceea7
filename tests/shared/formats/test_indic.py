"""The files of GRETIL, SuttaCentral and DharmaNexus, and how a file's language is declared."""

import json

import pytest

from tendrel.formats.books import Delivery, read_one
from tendrel.language import Language
from tendrel.options import BookFormat

LINE = "andhakāre yathā dīpo mārgaṃ darśayate niśi"
TEI = f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader xml:lang="en"><fileDesc><titleStmt>
<title>Dīpastava</title></titleStmt></fileDesc></teiHeader><text xml:lang="sa-Latn"><body>
<lg xml:id="Dst_1.1"><l><seg>andhakāre yathā dīpo</seg> <seg>mārgaṃ darśayate niśi</seg></l></lg>
<note type="commentary"><p>dīpa iti <choice><orig>prajJā</orig><reg>prajñā</reg></choice></p></note>
<note resp="#editor">Illegible.</note><lg xml:id="Dst_1.2"><l>{LINE}</l></lg></body></text></TEI>"""
PLAIN = f"""Dīpaṃkara: Dīpastava\n\n\n# Header\n
  This file is a plain text transformation of http://gretil.sub.uni-goettingen.de/gretil/corpustei/sa_dIpa.xml
\n## Licence:\n   Free.\n\n# Text\n\n{LINE} // Dst_1 //\n"""


def read(folder, files, **choices):
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    with Delivery(**choices) as delivery:
        books = list(delivery.read([folder]).books())
    return books, [str(it.error) for it in delivery.refusals]


def cited(book):
    return [(mark.ref, book.text[mark.offset :].split()[0]) for mark in book.marks]


def test_gretils_tei_has_its_language_its_commentary_and_its_verse_numbers(tmp_path):
    [book], _ = read(tmp_path, {"dst.xml": TEI})
    assert (book.language, book.text) == ("sa", f"{LINE}\ndīpa iti prajñā\n{LINE}\n")
    assert cited(book) == [("dst Dst_1.1", "andhakāre"), ("dst Dst_1.2", "andhakāre")]


def test_gretils_plain_text_loses_its_header(tmp_path):
    [book], _ = read(tmp_path, {"dst.txt": PLAIN})
    assert (book.language, book.text) == ("sa", f"{LINE} // Dst_1 //\n")
    assert (book.file_details.author, book.file_details.title) == ("Dīpaṃkara", "Dīpastava")


def test_two_verses_may_have_one_id(tmp_path):
    [book], _ = read(tmp_path, {"dst.xml": TEI.replace("Dst_1.2", "Dst_1.1")})
    assert [ref for ref, _ in cited(book)] == ["dst Dst_1.1"] * 2


def test_an_older_web_page_of_gretil_loses_its_header(tmp_path):
    address = "http://gretil.sub.uni-goettingen.de/gretil.htm"
    header = f'THIS <a href="{address}">GRETIL</a> TEXT FILE IS FOR REFERENCE<br>long a ā<p>{address}</p>'
    (page := tmp_path / "dst_u.htm").write_text(f"<html><body>{header}{LINE}</body></html>", "utf-8")
    assert read_one(page, language=Language.SANSKRIT).text.strip() == LINE


def test_only_the_root_file_of_bilara_is_a_book(tmp_path):
    segments = {"dhp10:1": "khīyate. ", "dhp9:0.1": "Dīpavagga ", "dhp9:1": "Na <supplied>dī</supplied>po "}
    files = {"dhp9-10_root-pli-ms.json": segments, "dhp9-10_translation-en-x.json": {"dhp9:1": "No lamp"}}
    [book], refusals = read(tmp_path, files)
    assert (book.id, book.language, book.text, refusals) == (
        "dhp9-10",
        "pi",
        "Dīpavagga\nNa dīpo\nkhīyate.\n",
        [],
    )
    assert cited(book)[1:] == [("dhp9:1", "Na"), ("dhp10:1", "khīyate.")]


@pytest.mark.parametrize(("work", "language"), [("SA_T01_dipa", "sa"), ("PA_kp_1", "pi")])
def test_a_dharmanexus_id_tells_the_language(tmp_path, work, language):
    [book], _ = read(tmp_path, {"a.json": [{"segmentnr": f"{work}:1.1", "original": LINE, "folio": "1"}]})
    assert (book.id, book.language, cited(book)) == (work, language, [(f"{work}:1.1", "andhakāre")])


@pytest.mark.parametrize("files", [{"a.txt": LINE}, {"a.json": {"K10dipa_u:1": LINE}}])
def test_latin_letters_must_be_declared(tmp_path, files):
    books, [refusal] = read(tmp_path, files)
    assert not books
    assert "--language: sa for Sanskrit, pi for Pāli, or bo" in refusal
    assert read(tmp_path, files, language=Language.PALI)[0][0].text.strip() == LINE


def test_a_catalogue_declares_even_what_looks_like_wylie_but_never_what_is_chinese(tmp_path):
    files = {"a.txt": "na ca sa na tu te", "b.txt": "mun pa sel ba", "c.txt": "如是我聞"}
    books, _ = read(tmp_path, files | {"z.csv": "id,language\na,Sanskrit\nb,Tibetan\nc,sa\n"})
    assert [(it.language, it.text.strip()) for it in books] == [
        ("sa", "na ca sa na tu te"),
        (None, "མུན་པ་སེལ་བ་"),
        (None, "如是我聞"),
    ]
    assert books[0].metadata == {"language": "Sanskrit"}


def test_a_named_scheme_leaves_references_alone(tmp_path):
    [book], _ = read(tmp_path, {"a.txt": "zUnyatAM tAM // MMK_24.18 //"}, form=BookFormat.HARVARD_KYOTO)
    assert (book.language, book.text) == ("sa", "śūnyatāṃ tāṃ // MMK_24.18 //")


def notes_on(folder, files, **choices):
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")
    with Delivery(**choices) as delivery:
        return list(delivery.read([folder]).books()), delivery.notes


@pytest.mark.parametrize(("case", "name"), [(str.lower, "Wylie"), (str.upper, "ACIP")])
@pytest.mark.parametrize("language", [None, Language.SANSKRIT])
def test_what_is_plainly_wylie_is_tibetan_whatever_is_declared(tmp_path, case, name, language):
    files = {"a.txt": case("sangs rgyas chos dang"), "z.csv": "id,language\na,Sanskrit\n"}
    [book], notes = notes_on(tmp_path, files, language=language)
    assert (book.language, book.text.strip()) == (None, "སངས་རྒྱས་ཆོས་དང་")
    assert notes == [f"a is taken as Tibetan, since it is in {name}, though declared as Sanskrit."]


def test_a_scheme_that_is_not_named_is_noticed(tmp_path):
    texts = [
        "na hi vaireNa vairANi zAmyantIha",
        'na hi vaire.na vairaa.ni "saamyantiiha',
        LINE,
        "Evam me sutam",
    ]
    files = {f"{name}.txt": text for name, text in zip("abcd", texts, strict=True)}
    _, notes = notes_on(tmp_path, files, language=Language.SANSKRIT)
    assert [it.partition(",")[0] for it in notes] == [
        "a looks like Harvard-Kyoto or SLP1",
        "b looks like Velthuis",
    ]
