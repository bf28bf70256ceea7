from tendrel_cli.output import plain


def test_a_line_break_shows_as_a_space_only_where_it_parts_two_words():
    assert list(map(plain, ["如是\n我聞", "དེ་\nལ", "དེ\r\nལ", "na hi\nverena"])) == [
        "如是我聞",
        "དེ་ལ",
        "དེ ལ",
        "na hi verena",
    ]
