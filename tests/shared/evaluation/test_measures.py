import numpy as np
import pytest

from tendrel.errors import BadInputError
from tendrel.evaluation.gold import Link, Translation, read_gold
from tendrel.evaluation.phrases import best_threshold, cross_validated
from tendrel.evaluation.recall import link_recall, reworded_recall
from tendrel.language import letters_only
from tests.texts import prose

LINES = [letters_only(prose(10, n)) for n in range(300)]
TEXT = "\n".join(LINES)


def lines(first, last=None):
    """The span of some lines, counted from 1."""
    return 11 * (first - 1), 11 * (last or first) - 1


def given_boxes(*boxes):
    return lambda *works: np.array(boxes).reshape(-1, 4)


@pytest.mark.parametrize(
    ("box", "found"),
    [
        ((*lines(5), *lines(5)), 1),
        ((*lines(6), *lines(6)), 1),
        ((*lines(7), *lines(7)), 0),
        ((44, 50, 44, 50), 0),
        ((*lines(5), *lines(5, 6)), 0),
    ],
    ids=["the line", "the next line", "two lines on", "six characters", "half of the longer"],
)
def test_a_link_needs_a_parallel_near_both_lines_with_wording_in_common(box, found):
    link = Link(work_a="a", line_a=5, work_b="b", line_b=5)
    recall = link_recall([link], {"a": TEXT, "b": TEXT}, given_boxes(box))
    assert (recall.found, recall.gold, recall.decoys_found, recall.parallels) == (found, 1, 0, 1)


def test_a_parallel_of_whole_books_finds_the_decoy_too():
    link = Link(work_a="a", line_a=5, work_b="b", line_b=250)
    assert link_recall([link], {"a": TEXT, "b": TEXT}, given_boxes((*lines(1, 300),) * 2)).decoy_rate == 1


def test_a_reworded_pair_must_lie_in_step_in_its_parallel():
    rows = [
        Translation(work_a="a", work_b="b", phrase_a=a, phrase_b=b)
        for a, b in [
            (LINES[2], LINES[3]),
            (LINES[2], LINES[9]),
            (LINES[2][:6], LINES[2]),
            ("無" * 9, LINES[2]),
        ]
    ]
    recall = reworded_recall(rows, {"a": TEXT, "b": TEXT}, given_boxes((*lines(1, 12),) * 2))
    assert (recall.found, recall.gold) == (1, 2)


def test_cross_validation_does_not_let_a_pair_choose_its_own_threshold():
    scores, labels = np.array([0.0] * 10 + [0.1] + [1.0] * 9), np.arange(20) >= 10
    assert best_threshold(scores, labels) == 0.05
    assert np.flatnonzero(cross_validated(scores, labels) != labels).tolist() == [10]


def test_gold_may_have_a_title_blank_rows_and_other_columns(tmp_path):
    content = '\ufeffMy links\r\n\r\nLine_A\twork_a\tnote\twork_b\tline_b\r\n3\tT1 \t"\tT2\t4\r\n\t\t\r\n'
    (tmp_path / "gold").write_text(content, encoding="utf-8", newline="")
    assert read_gold(tmp_path / "gold", Link) == [Link(work_a="T1", line_a=3, work_b="T2", line_b=4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\n", "no header with the columns work_a"),
        ("work_a\tline_a\twork_b\tline_b\n", "no rows"),
        ("work_a\tline_a\twork_b\tline_b\nT1\tx\tT2\t4", "line 2: line_a is 'x'"),
    ],
)
def test_bad_gold_is_refused_with_its_place(tmp_path, content, message):
    (tmp_path / "gold").write_text(content)
    with pytest.raises(BadInputError, match=message):
        read_gold(tmp_path / "gold", Link)
