"""The letters and vowel signs of the Tibetan script."""

RANGES = [(0x0F00, 0x0F00), (0x0F40, 0x0F6C), (0x0F71, 0x0F84), (0x0F86, 0x0FBC)]
IF_DECLARED: list[tuple[int, int]] = []
JOINER = "་"
