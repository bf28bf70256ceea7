"""The most matches that keep their order in two texts."""

from bisect import bisect_left
from collections.abc import Sequence


def longest_rising(values: Sequence[int]) -> list[int]:
    """The places of a longest strictly rising subsequence."""
    lowest: list[int] = []
    lasts: list[int] = []
    before = []
    for place, value in enumerate(values):
        length = bisect_left(lowest, value)
        before.append(lasts[length - 1] if length else -1)
        lowest[length : length + 1], lasts[length : length + 1] = [value], [place]
    chain = lasts[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]
