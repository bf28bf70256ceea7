"""The Han characters."""

RANGES = [
    (0x2E80, 0x2EF3),  # radicals, which text copied from a PDF has in place of characters
    (0x2F00, 0x2FD5),
    (0x3005, 0x3005),  # 々
    (0x3007, 0x3007),
    (0x303B, 0x303B),  # 〻
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFD),
]
IF_DECLARED: list[tuple[int, int]] = []
JOINER = ""
