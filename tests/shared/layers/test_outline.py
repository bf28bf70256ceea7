"""Reading sabche, and the tree that fits them."""

import pytest

from tendrel.language import Language
from tendrel.layers.trees import BOOK, Entry, fit_tree
from tendrel.requests import Book, Edit
from tendrel.requests.layers import DEEPEST_LEVEL

RULES = Language.TIBETAN.rules.headings
PROSE = "འདི་ནི་ཤེས་པར་སླའོ། །\n"
HEADINGS = [
    "འདི་ལ་གཉིས། ལམ་དང་། འབྲས་བུའོ། །དང་པོ་ལམ་ལ་གསུམ། ཐོས་པ། བསམ་པ། སྒོམ་པའོ། །དང་པོ་ཐོས་པ་ནི།",
    "གཉིས་པ་བསམ་པ་ནི།",
    "གསུམ་པ་སྒོམ་པ་ནི།",
    "གཉིས་པ་འབྲས་བུ་ནི།",
]
TEXT = "".join(f"{it}\n{PROSE}" for it in HEADINGS)


def depths(*titles):
    steps = [(at > 0, step) for title in titles for at, step in enumerate(RULES.steps(title))]
    entries = tuple(
        Entry(it.number, it.name, it.parts, tuple(map(RULES.name, it.part_names)), follows)
        for follows, it in steps
    )
    found = []
    for placement in fit_tree(entries):
        found.append(0 if placement.parent == BOOK else found[placement.parent] + 1)
    return found


def span(part):
    return TEXT.index(part), TEXT.index(part) + len(part)


def shape(sections):
    return [(it.number, shape(it.sections)) if it.sections else it.number for it in sections]


@pytest.mark.parametrize(
    ("heading", "read"),
    [
        ("གཉིས་པ་༼དབྱེ་བ་༽ལ་གསུམ། ཀ་ཁ། ག་ང་། ཅ་ཆའོ། །དང་པོ་༼ཀ་ཁ་༽ནི", [(2, 3), (1, None)]),
        ("གསུམ་པ་ལ། ལམ་དང་། འབྲས་བུ་གཉིས་ལས། དང་པོ་ནི།", [(3, 2), (1, None)]),
        ("བཞི་པ་ལ་གཉིས་ལས་དང་པོ་ལའང་གསུམ་སྟེ།", [(4, 2), (1, 3)]),
        ("གཉིས་པ་ལ། ངོ་བོ། ངེས་ཚིག དབྱེ་བའོ། །", [(2, 3)]),
        ("གཉིས་པ་ལ་གསུམ། འཁོར་ལོ་དང་པོ། བར་པ། ཐ་མའོ། །", [(2, 3)]),
        ("བཅུ་གཉིས་པ་སྐུ་གསུམ་ནི།", [(12, None)]),
        ("དྲི་བ་ཉེར་ལྔ་པ།", [(25, None)]),
        ("གཉིས་\nཔ་ལ་\nབཞི།", [(2, 4)]),
        ("བདེན་པ་གཉིས་ནི།", [(None, None)]),
        ("", [(None, None)]),
    ],
)
def test_a_span_is_read_as_the_headings_that_it_holds(heading, read):
    assert [(it.number, it.parts) for it in RULES.steps(heading)] == read


def test_a_level_that_has_all_its_announced_parts_takes_no_more():
    titles = "དང་པོ་ནི།", "གཉིས་པ་ལ་གཉིས་ཏེ།", "དང་པོ་ནི།", "༼གཉིས༌པ་༽ནི།", "གསུམ་པ་ནི།"
    assert depths(*titles) == [0, 0, 1, 1, 0]


def test_the_announced_name_tells_the_level_where_a_heading_is_lost():
    assert depths(HEADINGS[0], HEADINGS[1]) == [0, 1, 2, 2]
    assert depths(HEADINGS[0], HEADINGS[3]) == [0, 1, 2, 1]


def test_a_later_heading_decides_where_an_earlier_one_belongs():
    start = "འདི་ལ་གསུམ། དང་པོ་ནི།", "དང་པོ་ནི།", "གཉིས་པ་ནི།"
    assert depths(*start, "གཉིས་པ་ནི།", "གསུམ་པ་ནི།")[3] == 2
    assert depths(*start, "གསུམ་པ་ནི།")[3] == 1


def test_depth_is_bounded():
    assert max(depths(*["དང་པོ་ལ་གཉིས།"] * 100)) == DEEPEST_LEVEL - 1


@pytest.mark.slow_in_the_suite
def test_a_missing_part_is_shown_and_an_editor_adds_it_and_sets_a_level(library):
    marked = [span(it) for it in HEADINGS if it != HEADINGS[1]]
    library.ingest([Book(id="a", text=TEXT, layers={"sabche": marked}, passes=["literal"])])

    def correct(action, heading, **more):
        start, end = span(heading)
        return library.correct(
            "a", Edit(revision=1, action=action, layer="sabche", start=start, end=end, **more)
        )

    [top] = library.outline("a")
    path = top.sections[0]
    assert (shape([top]), path.parts, path.heading) == ([(None, [(1, [1, 3]), 2])], 3, None)
    [missing] = path.missing
    assert (missing.number, missing.title, missing.start, missing.end) == (
        2,
        "བསམ་པ",
        span(HEADINGS[1])[0],
        span(HEADINGS[2])[0],
    )

    correct("add", HEADINGS[1])
    assert library.outline("a")[0].sections[0].missing == []
    assert correct("accept", HEADINGS[3], level=3).level == 3
    correct("accept", HEADINGS[3])
    [top] = library.outline("a")
    moved = top.sections[0].sections[-1]
    assert shape([top]) == [(None, [(1, [1, 2, 3, 2])])]
    assert (moved.is_placed_by_editor, [it.number for it in top.missing]) == (True, [2])

    library.ingest([Book(id="a", text=PROSE + TEXT, layers={"sabche": []}, passes=["literal"])])
    assert [it.level for it in library.corrections("a", placed=True)] == [None, 3, None]


@pytest.mark.slow_in_the_suite
def test_a_tree_is_unsure_where_the_numbers_allow_two(library):
    titles = ["དང་པོ་ཀ་ནི།", "དང་པོ་ཁ་ནི།", "གཉིས་པ་ག་ནི།"]
    text = "".join(f"{it}\n{PROSE}" for it in titles)
    marked = [(text.index(it), text.index(it) + len(it)) for it in titles]
    library.ingest([Book(id="a", text=text, layers={"sabche": marked}, passes=["literal"])])

    def doubts(sections):
        return [doubt for it in sections for doubt in (bool(it.doubt), *doubts(it.sections))]

    assert doubts(library.outline("a"))[::2] == [False, True]
    start, end = marked[2]
    for level, expected in ((1, False), (0, True)):
        library.correct(
            "a", Edit(revision=1, action="accept", layer="sabche", start=start, end=end, level=level)
        )
        assert doubts(library.outline("a"))[2] == expected


def test_only_a_heading_has_a_level():
    with pytest.raises(ValueError, match="a level is for a chapter or a sabche"):
        Edit(revision=1, action="add", layer="tsawa", start=0, end=3, level=2)
