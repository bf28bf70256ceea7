import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel_index.repeats import find_places
from tendrel_index.segments import Segment

TEXTS = st.lists(st.sampled_from(["甲", "乙", "(甲)", "(乙甲)"]), min_size=1, max_size=12).map("".join)


def slow_places(phrase, text):
    """The phrase as it stands, or in the main text alone."""
    notes = [at for note in re.finditer(r"\(.*?\)", text) for at in range(*note.span())]
    letters = [(at in notes, letter) for at, letter in enumerate(text) if letter not in "()"]
    main = [number for number, (is_note, _) in enumerate(letters) if not is_note]
    runs = (order[at : at + len(phrase)] for order in (range(len(letters)), main) for at in range(len(order)))
    return {(run[0], run[-1] + 1) for run in runs if "".join(letters[it][1] for it in run) == phrase}


@given(st.lists(TEXTS, min_size=3, max_size=3), st.text("甲乙", min_size=1, max_size=5))
def test_a_phrase_is_found_across_notes_after_a_merge_and_a_removal(tokenize, texts, phrase):
    segment = Segment.merge([Segment.of(it, tokenize(text)) for it, text in enumerate(texts)]).without([1])
    places = find_places(tokenize(phrase).ids, None, segment)
    expected = [(it, *span) for it in (0, 2) for span in slow_places(phrase, texts[it])]
    assert sorted(map(tuple, np.column_stack([*places.arrays().values()]).tolist())) == sorted(expected)
