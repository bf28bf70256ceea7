"""Outlines, and following spans from one text into the next."""

from hypothesis import given
from hypothesis import strategies as st

from tendrel.layers.outline import DEEPEST, outline
from tendrel.options import Layer
from tendrel.text.diff import Diff
from tests.books import labelled

BOOK = labelled(5)


def depths(*titles):
    def walk(sections, depth):
        return [level for it in sections for level in (depth, *walk(it.sections, depth + 1))]

    headings = [(Layer.CHAPTER if "ལེའུ" in it else Layer.SABCHE, 10 * at, it) for at, it in enumerate(titles)]
    return walk(outline(headings, 10 * len(titles), str), 0)


def test_ordinals_nest_the_outline_under_its_chapters():
    titles = "ལེའུ་དང་པོ།", "དང་པོ་ལ་གཉིས།", "དང་པོ་ནི།", "གཉིས་པ་ནི།", "གཉིས་པ་ནི།", "ལེའུ་གཉིས་པ།", "གསུམ་པ་ནི།"
    assert depths(*titles) == [0, 1, 2, 2, 1, 0, 1]


def test_a_level_that_has_all_its_announced_parts_takes_no_more():
    titles = "དང་པོ་ནི།", "གཉིས་པ་ལ་གཉིས་ཏེ།", "དང་པོ་ནི།", "༼གཉིས༌པ་༽ནི།", "གསུམ་པ་ནི།"
    assert depths(*titles) == [0, 0, 1, 1, 0]


def test_depth_is_bounded():
    assert max(depths(*["དང་པོ་ནི།"] * 500)) == DEEPEST - 1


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
