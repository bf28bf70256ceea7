"""Auditing and scoring labelled books."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.errors import BadInputError
from tendrel.evaluation.audit import audit
from tendrel.evaluation.layers import match
from tendrel.formats.labelled import read_labelled
from tendrel.text.labelled import LabelledBook
from tests.books import labelled, write_books
from tests.processes import rows, tendrel

LINES = "ཀ་ཁ་གང་། །\nཅ་ཆ་ཇང་། ཏ་ཐ།"


@pytest.mark.parametrize(
    ("layer", "expected"),
    [("tsawa", [(0, 24)]), ("chapter", [(0, 10), (11, 24)]), ("sabche", [(0, 10), (11, 19), (20, 24)])],
)
def test_edges_are_snapped_and_neighbours_joined_by_the_layers_rule(layer, expected):
    mended = audit(
        LabelledBook(id="a", text=LINES, layers={layer: [(0, 7), (9, 3), (11, 19), (20, 23), (8, 9)]})
    )
    assert mended.layers == {layer: expected}
    assert [fix.before for fix in mended.fixes if fix.rule == "dropped"] == [(9, 3), (8, 9)]


def test_drift_is_repaired_into_a_file_of_its_own(tmp_path):
    annotated = labelled(3, paragraphs=120)
    cuts = [annotated.text.index("\n", offset) + 1 for offset in (4000, 12_000)]
    added = ["ཧ་ཨ་ས་ཧེ་ཨོ། " * count + "\n" for count in (3, 21)]
    old = annotated.text
    text = old[: cuts[0]] + added[0] + old[cuts[0] : cuts[1]] + added[1] + old[cuts[1] :]

    def moved(start, end):
        shift = sum(len(words) for cut, words in zip(cuts, added, strict=True) if cut <= start)
        return start + shift, end + shift

    raw = annotated.model_copy(update={"text": text})
    book = raw.model_copy(
        update={"layers": {name: [moved(*it) for it in spans] for name, spans in raw.layers.items()}}
    )
    gold = write_books(tmp_path / "raw.jsonl", [raw, labelled(4)])
    before = gold.read_bytes()
    assert [row["shifted"] > 150 for row in rows("audit", gold, "--output", tmp_path / "mended.jsonl")] == [
        True,
        False,
    ]
    assert list(read_labelled(tmp_path / "mended.jsonl")) == [book, labelled(4)]
    assert "would be overwritten" in tendrel("audit", gold, "--output", gold).stderr
    assert gold.read_bytes() == before


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 12)), max_size=8).map(
    lambda spans: np.array(sorted((start, start + size) for start, size in spans), np.int64).reshape(-1, 2)
)


@given(SPANS, SPANS)
def test_matching_is_greedy_and_one_to_one(gold, predicted):
    def iou(one, other):
        return len(set(range(*one)) & set(range(*other))) / len(set(range(*one)) | set(range(*other)))

    taken, matched = set(), set()
    for share, p, g in sorted(
        (-iou(a, b), p, g) for g, a in enumerate(gold) for p, b in enumerate(predicted)
    ):
        if share <= -0.5 and g not in taken and p not in matched:
            taken, matched = taken | {g}, matched | {p}
    assert set(np.flatnonzero(match(gold, predicted))) == matched


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2 is not a book"),
        ("[]", "line 2"),
        (json.dumps({"id": "a", "text": LINES}), "line 2: layers: Field required"),
        (json.dumps({"id": "a", "text": LINES, "layers": {"tsawa": [[0, 99]]}}), "outside its text"),
        (json.dumps({"id": "a", "text": "如是我聞", "layers": {}}), "not Tibetan"),
        ("", "has no books"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, line, cause):
    (tmp_path / "gold.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(BadInputError, match=cause):
        list(read_labelled(tmp_path / "gold.jsonl"))
