from tendrel.layers.outline import DEEPEST, outline
from tendrel.options import Layer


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
