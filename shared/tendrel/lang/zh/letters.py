"""The Han characters."""

RANGES = [
    (0x2F00, 0x2FD5),  # Kangxi radicals, which text copied from a PDF has in place of characters
    (0x3007, 0x3007),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFD),
]
JOINER = ""
