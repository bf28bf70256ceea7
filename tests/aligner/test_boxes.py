import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tendrel_aligner.boxes import are_redundant, are_uncovered, explained
from tendrel_aligner.paths import Paths
from tendrel_aligner.sections import MIN_DENSITY, paths_to_sections
from tendrel_aligner.similarity import similarities

SPAN = st.tuples(st.integers(0, 100), st.integers(1, 80)).map(lambda span: (span[0], sum(span)))
BOXES = st.lists(st.tuples(SPAN, SPAN).map(lambda spans: (*spans[0], *spans[1])), min_size=1, max_size=40)


@given(BOXES)
def test_a_box_is_shadowed_by_a_better_one_that_holds_its_middle(boxes):
    kept = []
    for top, bottom, left, right in boxes:
        i, j = (top + bottom) // 2, (left + right) // 2
        better = (box for box, is_kept in zip(boxes, kept, strict=False) if is_kept)
        kept.append(not any(box[0] <= i < box[1] and box[2] <= j < box[3] for box in better))
    assert are_uncovered(np.array(boxes, np.int32)).tolist() == kept


@given(BOXES)
def test_a_box_is_an_echo_if_better_ones_cover_both_its_spans(boxes):
    covered, expected = (set(), set()), []
    for box in boxes:
        spans = set(range(*box[:2])), set(range(*box[2:]))
        expected.append(
            all(2 * len(span & seen) >= len(span) for span, seen in zip(spans, covered, strict=True))
        )
        covered = covered if expected[-1] else (covered[0] | spans[0], covered[1] | spans[1])
    assert are_redundant(np.array(boxes, np.int32), 0.5).tolist() == expected


@given(BOXES, BOXES)
def test_a_box_is_explained_where_others_pair_the_same_places(boxes, others):
    expected = [
        np.mean(
            [any(o[0] <= i < o[1] and o[2] < b[3] and b[2] < o[3] for o in others) for i in range(*b[:2])]
        )
        for b in boxes
    ]
    assert explained(np.array(boxes, np.int32), np.array(others, np.int32)) == pytest.approx(expected)


@given(BOXES)
def test_similarity_is_normalised_levenshtein_in_tokens(boxes):
    a, b = np.random.default_rng(0).choice(np.array([0x4E00, 0xD800, 2**32 - 1], np.uint32), (2, 180))
    expected = [Levenshtein.normalized_similarity(a[i:k].tolist(), b[j:m].tolist()) for i, k, j, m in boxes]
    assert similarities(a, b, np.array(boxes, np.int32)) == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.tuples(*[st.sampled_from([1, 1, 1, 2, 9])] * 2), min_size=1, max_size=50))
def test_sections_are_dense_and_lose_no_match(steps):
    path = Paths(np.cumsum(steps, 0, dtype=np.int32), *np.array([[0], [len(steps)], [0]], np.int32))
    sections = paths_to_sections(path)
    assert [*sections.first, len(steps)] == [0, *sections.last]
    assert (sections.last - sections.first >= MIN_DENSITY * np.diff(sections.boxes)[:, ::2].max(1)).all()
    if len(steps) >= MIN_DENSITY * np.diff(path.boxes)[0, ::2].max():
        assert len(sections.first) == 1
