from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tendrel_aligner.boxes import PAIR, are_redundant, are_uncovered, explained
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paths import Paths
from tendrel_aligner.sections import MIN_DENSITY, paths_to_sections
from tendrel_aligner.similarity import similarities

SPAN = st.tuples(st.integers(0, 100), st.integers(1, 80)).map(lambda span: (span[0], sum(span)))
BOX = st.tuples(SPAN, SPAN, st.integers(0, 2)).map(lambda box: (*box[0], *box[1], box[2]))
BOXES = st.lists(BOX, min_size=1, max_size=40).map(lambda boxes: sorted(boxes, key=lambda box: box[PAIR]))


@given(BOXES)
def test_a_box_is_shadowed_by_a_better_one_that_holds_its_middle(boxes):
    kept = []
    for top, bottom, left, right, pair in boxes:
        i, j = (top + bottom) // 2, (left + right) // 2
        better = (box for box, is_kept in zip(boxes, kept, strict=False) if is_kept and box[PAIR] == pair)
        kept.append(not any(box[0] <= i < box[1] and box[2] <= j < box[3] for box in better))
    assert are_uncovered(np.array(boxes, np.int32)).tolist() == kept


@given(BOXES)
def test_a_box_is_an_echo_if_better_ones_cover_both_its_spans(boxes):
    covered, expected = defaultdict(lambda: (set(), set())), []
    for box in boxes:
        sides = list(zip((range(*box[:2]), range(*box[2:4])), covered[box[PAIR]], strict=True))
        expected.append(all(2 * len(seen.intersection(span)) >= len(span) for span, seen in sides))
        for span, seen in () if expected[-1] else sides:
            seen.update(span)
    assert are_redundant(np.array(boxes, np.int32), 0.5).tolist() == expected


@given(BOXES, BOXES)
def test_a_box_is_explained_where_others_pair_the_same_places(boxes, others):
    def share(box):
        across = [it for it in others if it[PAIR] == box[PAIR] and it[2] < box[3] and box[2] < it[3]]
        return np.mean([any(it[0] <= i < it[1] for it in across) for i in range(*box[:2])])

    found = explained(np.array(boxes, np.int32), np.array(others, np.int32))
    assert found == pytest.approx(list(map(share, boxes)))


@given(BOXES)
def test_similarity_is_normalised_levenshtein_in_tokens(tokenize, boxes):
    ids = np.random.default_rng(0).choice(np.array([0x4E00, 0xD800, 2**32 - 1], np.uint32), (4, 180))
    a, *others = (replace(tokenize("山" * 180), ids=row) for row in ids)
    expected = [
        Levenshtein.normalized_similarity(a.ids[i:k].tolist(), others[pair].ids[j:m].tolist())
        for i, k, j, m, pair in boxes
    ]
    pairs = Pairs.of(a, None, others, np.arange(3))
    assert similarities(pairs, np.array(boxes, np.int32)) == pytest.approx(expected, abs=1e-6)


def test_kernels_get_no_address_of_a_column_that_is_too_short(tokenize):
    tokens = tokenize("山川")
    with pytest.raises(ValueError, match="flags"):
        Pairs.of(replace(tokens, flags=tokens.flags[:1]), None, [tokens], np.arange(1))


@given(st.lists(st.tuples(*[st.sampled_from([1, 1, 1, 2, 9])] * 2), min_size=1, max_size=50))
def test_sections_are_dense_and_lose_no_match(steps):
    path = Paths(np.cumsum(steps, 0, dtype=np.int32), *np.array([[0], [len(steps)], [0], [0]], np.int32))
    sections = paths_to_sections(path)
    assert [*sections.first, len(steps)] == [0, *sections.last]
    assert (sections.last - sections.first >= MIN_DENSITY * np.diff(sections.boxes)[:, :3:2].max(1)).all()
    if len(steps) >= MIN_DENSITY * np.diff(path.boxes)[0, :3:2].max():
        assert len(sections.first) == 1
