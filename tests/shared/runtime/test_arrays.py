import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.runtime.arrays import (
    descending,
    distinct,
    map_arrays,
    ranges,
    runs,
    sort_order,
    span_hashes,
    write_arrays,
)
from tendrel.runtime.kernels import hash_spans


@given(st.lists(st.booleans()))
def test_the_ranges_of_the_runs_are_the_true_places(mask):
    assert ranges(*runs(np.array(mask, bool))).tolist() == np.flatnonzero(mask).tolist()


@pytest.mark.parametrize("hashes", [hash_spans, span_hashes])
@given(st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=4), min_size=1))
def test_spans_hash_alike_only_if_they_are_alike(hashes, spans):
    ends = np.cumsum([len(span) for span in spans])
    examples, labels = distinct(
        hashes(np.concatenate(spans).astype(np.uint32), np.append(0, ends[:-1]), ends)
    )
    assert [spans[examples[label]] for label in labels] == spans
    assert len(examples) == len(set(map(tuple, spans)))


def test_mapped_arrays_keep_their_shape_and_outlive_their_file(tmp_path):
    arrays = {"matrix": np.arange(6, dtype=np.float16).reshape(2, 3), "none": np.empty((0, 4), np.uint8)}
    write_arrays(tmp_path / "arrays", arrays)
    mapped = map_arrays(tmp_path / "arrays")
    (tmp_path / "arrays").unlink()
    for name, array in arrays.items():
        np.testing.assert_array_equal(mapped[name], array, strict=True)


WIDE = st.integers(-2, 2) | st.integers(-(2**63), 2**63 - 1)


@given(st.lists(st.tuples(WIDE, st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0]), WIDE)))
def test_rows_are_sorted_as_lexsort_does(rows):
    first, score, last = (np.array([row[n] for row in rows], kind) for n, kind in enumerate("qdq"))
    assert sort_order(first, descending(score), last).tolist() == np.lexsort((last, -score, first)).tolist()
