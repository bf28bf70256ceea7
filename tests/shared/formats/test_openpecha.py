import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import stam
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tendrel.formats.openpecha import layer_files
from tendrel.options import Layer, LayerFormat
from tendrel.records import LayerSpan, Work
from tests.shared.formats.samples import LAYERS, TIBETAN, read, save

WORK = Work.model_construct(id="bdr:W1", title="མར་མེ", author="007", language="bo")


def written(form, text, layers):
    spans = [
        LayerSpan.model_construct(layer=name, start=start, end=end, text=text[start:end])
        for name, marked in layers.items()
        for start, end in marked
    ]
    return dict(layer_files(form, WORK, text, spans, []))


@st.composite
def books(draw):
    text = draw(st.text("\ufeff\r\n་𠮟 ", max_size=4)) + "ཆོས" + draw(st.text("ཀི\r\n𠮟\u0f73", max_size=9))
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted).map(tuple)
    names = st.sampled_from([*map(str, Layer), "meaning_segment"])
    return text, draw(st.dictionaries(names, st.lists(spans, min_size=1, max_size=3), max_size=3))


@pytest.mark.parametrize("form", [LayerFormat.OPF, LayerFormat.STAM])
@settings(max_examples=30)
@given(books())
def test_what_is_written_is_read_back_on_the_same_characters(form, book):
    with TemporaryDirectory() as folder:
        back = read(Path(folder), written(form, *book))[WORK.id]
    assert (back.text, back.layers, back.file_details.title, back.file_details.author) == (
        *book,
        WORK.title,
        WORK.author,
    )


def test_opf_is_written_with_inclusive_ends():
    layer = written(LayerFormat.OPF, TIBETAN, LAYERS)["bdr_W1/bdr_W1.opf/layers/v001/Sabche.yml"]
    assert list(yaml.safe_load(layer)["annotations"].values()) == [{"span": {"start": 14, "end": 22}}]


def test_the_stam_library_finds_the_same_words(tmp_path):
    text = "𠮟\r\n" + TIBETAN
    save(tmp_path, written(LayerFormat.STAM, text, LAYERS))
    found = {
        str(next(iter(annotation)).value()): annotation.text()
        for path in tmp_path.glob("*/layers/*/*.json")
        for annotation in stam.AnnotationStore(file=str(path))
    }
    assert found == {name.replace("sab", "sap"): [text[start:end]] for name, [(start, end)] in LAYERS.items()}


def test_the_backends_bodies_have_half_open_spans_and_contiguous_lines():
    files = written(LayerFormat.BACKEND, TIBETAN, LAYERS | {"book_title": [(0, 7), (9, 9)]})
    bodies = {
        Path(name).stem: list(map(json.loads, it.splitlines()))
        for name, it in files.items()
        if ".json" in name
    }
    assert bodies["yigchungs"] == [{"span": {"start": 44, "end": 47}}]
    assert bodies["bibliographic"] == [{"span": {"start": 0, "end": 7}, "type": "title"}]
    lines = [line for segment in bodies["segmentation"][0]["segments"] for line in segment["lines"]]
    assert [TIBETAN[line["start"] : line["end"]] for line in lines] == TIBETAN.splitlines(keepends=True)
