"""The publishers' own files, against the corpus that was made from them by other means."""

import csv
import tarfile

import pytest
import stam

from benchmarks import reference
from benchmarks.formats import CHINESE, ESUKHIA, HEART_SUTRA, aligned_shares, heart_sutra, literal
from tendrel.api.exports import export_layers
from tendrel.formats.books import Delivery, read_one
from tendrel.formats.publishers import taisho_volumes
from tendrel.language import letters_only
from tendrel.options import LayerFormat
from tests.shared.formats.samples import by_line, marked, read

pytestmark = pytest.mark.usefixtures("canon")
LAYERS = reference.DATA / "layers/formats"


def letters_by_line(book):
    return {ref[-7:]: letters_only(text) for ref, text in by_line(book).items()}


def test_every_sample_is_read():
    samples = [*reference.DATA.glob("*/formats/*/*"), *reference.DATA.glob("tibetan/formats/*")]
    assert len(samples) > 20
    for sample in samples:
        with Delivery() as delivery:
            texts = [book.text for book in delivery.read([sample]).books()]
        assert (bool(texts), delivery.refusals) == (True, [])
        assert set("".join(texts)).isdisjoint("<>[]{}#@*&¶║"), sample


def test_tei_has_the_corpus_lines_and_citations(canon):
    book = read_one(CHINESE / "tei-p5/T31n1599.xml")
    with tarfile.open(reference.DATA / "chinese/corpus/linerefs.tar.xz", "r|xz") as archive:
        refs = next(archive.extractfile(it).read() for it in archive if it.name == "T1599.refs").decode()
    assert book.text == canon("T1599")["T1599"]
    assert list(by_line(book)) == [f"T31n1599_p{ref}" for ref in refs.split()]


def test_esukhias_works_are_the_corpus_ones(canon):
    with Delivery() as delivery:
        texts = {book.id: book.text.strip() for book in delivery.read([ESUKHIA]).books()}
    for work, text in canon("D71", "D72", "D73", "D74", "D75").items():
        assert texts[work] == text.strip()


def test_t251_is_cited_as_each_file_numbers_it():
    """The TEI of 2026 numbers the last column one lower than the files of 2009 and 2016 do."""
    tei, heads, kanripo = (letters_by_line(read_one(path)) for path in HEART_SUTRA.values())
    assert heads == {line: text for line, text in kanripo.items() if line >= "0848c"}
    renumbered = {
        f"0848c{int(line[-2:]) - 1:02}" if line >= "0848c" else line: text for line, text in kanripo.items()
    }
    assert renumbered.keys() == tei.keys()
    assert [line for line in tei if tei[line] != renumbered[line]] == ["0848a19", "0848c22"]


def test_t251_has_the_same_parallels_where_its_wording_agrees(library):
    found = heart_sutra(library)
    assert found["line heads"] == found["Kanripo"]
    differing = found["TEI"].keys() ^ found["Kanripo"].keys()
    assert found["TEI"].keys() - differing
    assert all("揭帝" in source for source, *_ in differing)


def test_d75_from_esukhia_and_from_wylie_align(library):
    assert min(aligned_shares(library)) > 0.95


def test_tsadras_pages_give_openpechas_base_text():
    folder = LAYERS / "tsadra-epub"
    pages = (read_one(folder / name).text for name in ("cover.xhtml", "tsadra_02.xhtml"))
    assert "".join(pages) == (folder / "tsadra_base1.txt").read_text(encoding="utf-8")


def test_pechas_go_in_and_out_with_every_span_in_place(library, tmp_path):
    books = [literal(read_one(path)) for path in (*LAYERS.glob("opf-*/*"), *LAYERS.glob("stam/*"))]
    library.ingest(books)
    assert len(books) == 5
    for book in books:
        for form in (LayerFormat.OPF, LayerFormat.STAM):
            back = read(tmp_path / form, dict(export_layers(library, book.id, form, [])))[book.id]
            assert (back.text, back.layers) == (book.text, {k: sorted(v) for k, v in book.layers.items()})
        stores = (stam.AnnotationStore(file=str(it)) for it in tmp_path.glob(f"stam/{book.id}/layers/*/*"))
        words = [str(annotation) for store in stores for annotation in store]
        assert sorted(words) == sorted(text for texts in marked(book).values() for text in texts)


def test_each_taisho_work_is_sought_in_its_volume():
    with (reference.DATA / "chinese/corpus/catalog.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            assert int(row["volume"][1:3]) == taisho_volumes(int(row["id"][1:5]))[0], row["id"]
