"""Following spans from one text into the next."""

from hypothesis import given
from hypothesis import strategies as st

from tendrel.text.diff import Diff
from tests.books import labelled

BOOK = labelled(5)


@given(
    st.lists(
        st.tuples(st.integers(0, len(BOOK.text)), st.integers(0, 60), st.sampled_from(["", "ཧ", "ཧ་ཨ། "])),
        max_size=5,
    )
)
def test_a_span_that_no_edit_touches_keeps_its_text(edits):
    text, touched = BOOK.text, set()
    for start, size, words in sorted(edits, reverse=True):
        text = text[:start] + words + text[start + size :]
        touched.update(range(start - 60, start + 5 * size + 60))
    diff = Diff(BOOK.text, text)
    for start, end in BOOK.layers["quotation"]:
        if touched.isdisjoint(range(start, end)):
            assert text[slice(*diff.place(start, end))] == BOOK.text[start:end]


def test_spans_follow_a_change_of_all_punctuation_but_not_into_another_book():
    retyped = BOOK.text.replace("་", "༌").replace("\n", "")
    same, other = Diff(BOOK.text, retyped), Diff(BOOK.text, labelled(6).text)
    for start, end in BOOK.layers["quotation"]:
        assert retyped[slice(*same.place(start, end))] == BOOK.text[start:end].replace("་", "༌")
        assert other.place(start, end) is None
