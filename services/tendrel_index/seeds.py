"""Seeds: the keys under which each place in a text is indexed.

A seed is the shortest run of tokens that is surprising enough: three rare characters, or eight syllables of a
formula. The seed's hash is the first part of its key. The other parts are hashes of longer and longer runs
from the same place. So a frequent seed is lengthened by narrowing its range of the sorted keys, and needs no
second index.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, kernel, mix, subroutine
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT

SHORTEST_SEED = 3
LONGEST_SEED = 8
SEED_BITS = 22

LEVEL_TOKENS = (0, 14, 32, 96)
"""How many tokens a key covers at each level. Level 0 is the seed itself."""
LEVEL_BITS = (32, 12, 10, 10)
"""The width of each level's part of the key."""


def seed_keys(ids: Array, surprisal: Array) -> tuple[Array, Array]:
    """The sorted keys of a text, and their positions. Equal keys are in the order of the text."""
    keys, positions = _keys(ids, surprisal)
    order = np.argsort(keys)  # two vectorised sorts take a fraction of the time of a stable sort
    keys = keys[order]
    ranks = np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)
    return keys, np.sort(ranks << 32 | positions[order]).astype(np.int32)


def key_ranges(keys: Array, wanted: Array, level: int) -> tuple[Array, Array]:
    """For each of the sorted `wanted` keys, the range of the sorted `keys` that agree up to `level`."""
    ignored = np.uint64((1 << 64 - sum(LEVEL_BITS[: level + 1])) - 1)
    first, last = _ranges(keys, wanted, ignored)
    return first, last


@kernel
def _ranges(keys: Vector[np.uint64], wanted: Vector[np.uint64], ignored: np.uint64) -> Array:
    """Return int32[2, n]: the start and end of each range.

    Each search is exponential, and begins where the previous search ended.
    """
    ranges, place = np.empty((2, len(wanted)), np.int32), 0
    for row in range(len(wanted)):
        low, high = wanted[row] & ~ignored, wanted[row] | ignored
        if row and wanted[row - 1] >= low:
            ranges[0, row], ranges[1, row] = ranges[0, row - 1], ranges[1, row - 1]
            continue
        for end in range(2):
            step, growing = 1, True
            while step:
                probe = place + step - 1
                passed = probe < len(keys) and (keys[probe] <= high if end else keys[probe] < low)
                place += step * passed
                growing &= passed
                step = 2 * step if growing else step // 2
            ranges[end, row] = place
    return ranges


@subroutine
def seed_end(surprisal: Array, start: int) -> int:
    """Where the seed that begins at `start` ends, or 0 if the text ends first.

    Only context inside the seed counts, so equal wording gives equal seeds wherever it stands.
    """
    steps = 0
    for length in range(1, min(LONGEST_SEED, len(surprisal) - start) + 1):
        steps += surprisal[start + length - 1, min(length, CONTEXTS) - 1]
        if length == LONGEST_SEED or (length >= SHORTEST_SEED and steps >= SEED_BITS * STEPS_PER_BIT):
            return start + length
    return 0


@kernel
def _keys(ids: Vector[np.uint32], surprisal: Matrix[np.uint8]) -> tuple[Array, Array]:
    """Return the uint64 key and int32 position of each seed of the uint32[n] ids, in text order."""
    base = np.uint64(0x100000001B3)
    prefixes = np.zeros(len(ids) + 1, np.uint64)  # a polynomial hash, which gives any run's hash in one step
    for position in range(len(ids)):
        prefixes[position + 1] = prefixes[position] * base + mix(np.uint64(0), ids[position])
    powers = np.ones(LEVEL_TOKENS[-1] + 1, np.uint64)
    for length in range(1, len(powers)):
        powers[length] = powers[length - 1] * base

    keys, positions, count = np.empty(len(ids), np.uint64), np.empty(len(ids), np.int32), 0
    for start in range(len(ids)):
        end = seed_end(surprisal, start)
        if not end:
            continue
        key = np.uint64(0)
        for level in range(len(LEVEL_BITS)):
            end = max(end, min(start + LEVEL_TOKENS[level], len(ids)))
            run = prefixes[end] - prefixes[start] * powers[end - start]
            width = np.uint64(LEVEL_BITS[level])
            key = key << width | mix(run, np.uint32(level)) >> (np.uint64(64) - width)
        keys[count], positions[count] = key, start
        count += 1
    return keys[:count], positions[:count]
