import json
import os
import subprocess
import sys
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
STAM_NAMES = {str(it): str(it) for it in Layer} | {"sabche": "sapche", "quotation": "citation"}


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
    names = st.sampled_from([*map(str, Layer), "meaning_segment", "citation", "ocr_confidence", "a_b_1"])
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
    assert found == {STAM_NAMES[name]: [text[start:end]] for name, [(start, end)] in LAYERS.items()}


def test_opf_layers_have_the_names_that_the_first_toolkit_knows():
    files = written(LayerFormat.OPF, TIBETAN, {name: [(0, 1)] for name in (*Layer, "error_candidate")})
    kinds = {
        Path(name).stem: yaml.safe_load(it)["annotation_type"]
        for name, it in files.items()
        if "/layers/" in name
    }
    known = ("Author", "BookTitle", "Chapter", "Citation", "ErrorCandidate", "Sabche", "Tsawa", "Yigchung")
    assert kinds == {name: name for name in known}


LOAD = """
import json, sys
from pathlib import Path
from openpecha.pecha import Pecha, get_anns
from openpecha.pecha.layer import AnnotationType

pecha = Pecha.from_path(Path(sys.argv[1]))
stores = {kind.value: pecha.get_layer_by_ann_type("v001", kind)[0] for kind in AnnotationType}
found = {kind: [it["text"] for it in get_anns(store)] for kind, store in stores.items() if store != []}
print(json.dumps(found))
"""


def test_openpechas_toolkit_finds_every_layer_that_it_has_a_type_for(tmp_path):
    """In a process of its own, since importing it sets up logging and makes folders in the home folder."""
    layers = LAYERS | {"book_title": [(0, 7)], "citation": [(1, 2)]}
    [folder] = save(tmp_path, written(LayerFormat.STAM, TIBETAN, layers))
    at_home = os.environ | {"HOME": str(tmp_path)}
    found = subprocess.run(
        [sys.executable, "-c", LOAD, folder], env=at_home, stdout=subprocess.PIPE, check=True
    )
    typed = ("book_title", "chapter", "sabche", "quotation")
    assert json.loads(found.stdout) == {
        STAM_NAMES[name]: [TIBETAN[slice(*layers[name][0])]] for name in typed
    }


def test_the_backends_bodies_have_half_open_spans_and_contiguous_lines():
    files = written(LayerFormat.BACKEND, TIBETAN, LAYERS | {"book_title": [(0, 7), (9, 9)]})
    bodies = {
        Path(name).stem: list(map(json.loads, it.splitlines()))
        for name, it in files.items()
        if ".json" in name
    }
    assert bodies["yigchungs"] == [[{"span": {"start": 44, "end": 47}}]]
    assert written(LayerFormat.BACKEND, TIBETAN, {})["bdr_W1/yigchungs.jsonl"] == b""
    assert bodies["bibliographic"] == [{"span": {"start": 0, "end": 7}, "type": "title"}]
    lines = [line for segment in bodies["segmentation"][0]["segments"] for line in segment["lines"]]
    assert [TIBETAN[line["start"] : line["end"]] for line in lines] == TIBETAN.splitlines(keepends=True)
