"""Seeds: the keys under which each place in a text is indexed.

A seed is the shortest run of tokens that is surprising enough: three rare characters, or eight syllables of a
formula. The seed's hash is the first part of its key. The other parts are hashes of longer and longer runs
from the same place. So a frequent seed is lengthened by narrowing its range of the sorted keys, and needs no
second index.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, Writable, borrowing, kernel, mix, wide
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT

SHORTEST_SEED = 3
LONGEST_SEED = 8
SEED_BITS = 22

LEVEL_TOKENS = (0, 14, 32, 96)
"""How many tokens a key covers at each level. Level 0 is the seed itself."""
LEVEL_BITS = (32, 12, 10, 10)
"""The width of each level's part of the key."""

SEARCHED_TOGETHER = 32
BUCKETS = 1 << 10
INSERTED = 16
"""A bucket of up to so many keys is sorted by insertion."""


def seed_keys(ids: Array, surprisal: Array) -> tuple[Array, Array]:
    """The sorted keys of a text, and their positions. Equal keys are in the order of the text."""
    keys, positions = _keys(ids, surprisal)
    sort_by_key(keys, positions)
    return keys, positions


def key_ranges(keys: Array, wanted: Array, level: int) -> tuple[Array, Array]:
    """For each of the sorted `wanted` keys, the range of the sorted `keys` that agree up to `level`."""
    ignored = np.uint64((1 << 64 - sum(LEVEL_BITS[: level + 1])) - 1)
    first, last = _ranges(keys, wanted, ignored)
    return first, last


@kernel
def _ranges(keys: Vector[np.uint64], wanted: Vector[np.uint64], ignored: np.uint64) -> Array:
    """Return int32[2, n]: the start and end of each range.

    The binary searches of a group go step by step together, so that their reads of memory overlap.
    """
    ranges, place = np.zeros((2, len(wanted)), np.int32), wide(0)
    for group in range(0, len(wanted), SEARCHED_TOGETHER):
        sought = wanted[group : group + SEARCHED_TOGETHER]
        first, last = ranges[0, group:], ranges[1, group:]
        size = _first_above(keys, place, sought[-1] | ignored) - place
        first[: len(sought)] = place
        while size:
            half = (size + 1) >> 1
            for row in range(len(sought)):
                first[row] += half * (keys[first[row] + half - 1] < sought[row] & ~ignored)
            size -= half
        for row in range(len(sought)):
            start = max(first[row], ranges[1, group + row - 1])  # a repeated key need not be passed again
            last[row] = _first_above(keys, wide(start), sought[row] | ignored)
        place = wide(first[len(sought) - 1])
    return ranges


@borrowing
def _first_above(keys: Array, place: int, bound: np.uint64) -> int:
    """Search the sorted keys from `place` on, in steps that grow and then shrink."""
    step, growing = 1, True
    while step:
        passed = place + step <= len(keys) and keys[place + step - 1] <= bound
        place += step * passed
        growing &= passed
        step = 2 * step if growing else step >> 1
    return place


@kernel
def sort_by_key(keys: Writable[Vector[np.uint64]], positions: Writable[Vector[np.int32]]) -> None:
    """Sort both arrays by the keys, stably.

    A range is dealt into buckets by the highest bits in which its keys differ, until it is short.
    """
    spare_keys, spare_positions = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int32)
    ends, waiting = np.empty(BUCKETS + 1, np.int64), [(0, len(keys))]
    while waiting:
        start, end = waiting.pop()
        own, places, differing = keys[start:end], positions[start:end], np.uint64(0)
        for row in range(len(own)):
            differing |= own[row] ^ own[0]
        buckets, shift = 2, np.uint64(0)
        while buckets < min(BUCKETS, len(own)):
            buckets *= 2
        mask = np.uint64(buckets - 1)
        while differing >> shift > mask:
            shift += np.uint64(1)
        ends[: buckets + 1] = 0
        for row in range(len(own)):
            ends[wide(own[row] >> shift & mask) + 1] += 1
        for bucket in range(buckets):
            ends[bucket + 1] += ends[bucket]
        for row in range(len(own)):
            digit = own[row] >> shift & mask
            spare_keys[ends[digit]], spare_positions[ends[digit]] = own[row], places[row]
            ends[digit] += 1
        for bucket in range(buckets):
            first, last = ends[bucket - 1] if bucket else 0, ends[bucket]
            is_short = last - first <= INSERTED
            for row in range(first, last):
                place = row
                while is_short and place > first and own[place - 1] > spare_keys[row]:
                    own[place], places[place] = own[place - 1], places[place - 1]
                    place -= 1
                own[place], places[place] = spare_keys[row], spare_positions[row]
            if shift and not is_short:
                waiting.append((start + first, start + last))


@borrowing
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
