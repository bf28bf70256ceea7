"""Named arrays: the shape in which bulk data crosses between services and lies on disk."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from tendrel.runtime import checksums

Array = np.ndarray[Any, np.dtype[Any]]
_FLOATS = {"halffloat": "float16", "float": "float32", "double": "float64"}
"""Arrow and NumPy give their integers the same names."""
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""Odd, and with well mixed bits: 2**64 over the golden ratio."""


def frozen(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A contiguous read-only view. Mapped files are read-only, and kernels compile once for each flavour."""
    view = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view


@dataclass(frozen=True, eq=False)
class Columns:
    """Rows held as one array a field. Subclasses only declare the fields."""

    def __post_init__(self) -> None:
        for name in _names(type(self)):
            object.__setattr__(self, name, frozen(getattr(self, name)))

    def __len__(self) -> int:
        return len(getattr(self, next(iter(_names(type(self))))))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*[getattr(self, name)[rows] for name in _names(type(self))])

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _names(type(self))}

    def to_table(self) -> pa.Table:
        return pa.table({name: to_arrow(array) for name, array in self.arrays().items()})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        """The columns are taken by their order, so that a field can be renamed."""
        return cls(*map(from_arrow, table.columns))

    @classmethod
    @cache
    def empty(cls) -> Self:
        return cls(**{name: np.empty(0, np.int32) for name in _names(cls)})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        filled = [part for part in parts if len(part)]
        if len(filled) <= 1:
            return next(iter(filled or parts), cls.empty())
        return cls(*(np.concatenate([getattr(part, name) for part in filled]) for name in _names(cls)))


def _names(columns: type[Columns]) -> Iterable[str]:
    return columns.__dataclass_fields__


def ranges(starts: Array, ends: Array) -> Array:
    """The concatenation of `arange(start, end)` for each pair."""
    lengths = ends.astype(np.int64) - starts
    shifts: Array = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    shifts += np.arange(len(shifts))
    return shifts


def runs(mask: Array) -> tuple[Array, Array]:
    """The starts and ends of the stretches in which `mask` is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2].copy(), edges[1::2].copy()


def to_arrow(array: Array) -> pa.Array:
    """Numbers as a flat Arrow array.

    Arrow's own conversions import pandas if it is there, which takes 0.3 s.
    """
    flat = np.ascontiguousarray(array).reshape(-1)
    return pa.Array.from_buffers(pa.from_numpy_dtype(flat.dtype), len(flat), [None, pa.py_buffer(flat)])


def from_arrow(array: pa.Array | pa.ChunkedArray) -> Array:
    """A read-only view of numbers that have no nulls."""
    if isinstance(array, pa.ChunkedArray) and array.num_chunks == 1:
        array = array.chunk(0)
    elif isinstance(array, pa.ChunkedArray):
        array = pa.concat_arrays(array.chunks) if array.num_chunks else pa.nulls(0, array.type)
    dtype = np.dtype(_FLOATS.get(str(array.type), str(array.type)))
    return frozen(np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize))


def scrambled(values: Array) -> Array:
    """uint64: a hash of each integer. Sums of such hashes seldom agree by chance."""
    hashes = (values.astype(np.uint64) + np.uint64(1)) * MULTIPLIER
    hashes ^= hashes >> np.uint64(29)
    hashes *= MULTIPLIER
    return np.asarray(hashes ^ hashes >> np.uint64(32))


def span_hashes(values: Array, starts: Array, ends: Array) -> Array:
    """uint64: a hash of each span, for the gateway, whose image has no Numba for `kernels.hash_spans`."""
    lengths = (ends - starts).astype(np.int64)
    hashes = scrambled(ranges(0 * lengths, lengths) << 32 | values[ranges(starts, ends)])
    sums, stops = np.append(np.uint64(0), np.cumsum(hashes)), np.cumsum(lengths)
    return np.asarray(sums[stops] - sums[stops - lengths])


def distinct(hashes: Array) -> tuple[Array, Array]:
    """One row for each distinct hash, and for each row which of them it has."""
    encoded = to_arrow(hashes).dictionary_encode()  # by hashing, where np.unique would sort
    labels = from_arrow(encoded.indices)
    examples = np.empty(len(encoded.dictionary), np.int64)
    examples[labels] = np.arange(len(labels))
    return examples, labels


def sort_order(*keys: Array) -> Array:
    """The stable order of rows by integer keys, the first key first. It is many times as fast as `lexsort`.

    As many bits of the keys as fit are sorted as one number with the row, the last bits first.
    """
    count = len(keys[0])
    row_bits = count.bit_length()
    digits, used = [np.zeros(count, np.uint64)], row_bits
    for key in reversed(keys if count else ()):
        values = key.astype(np.uint64)
        values -= key.min().astype(np.uint64)
        width = int(values.max()).bit_length()
        while width > 64 - used:
            digits[-1] |= values << np.uint64(used)
            values >>= np.uint64(64 - used)
            width, used = width - (64 - used), row_bits
            digits.append(np.zeros(count, np.uint64))
        values <<= np.uint64(used)
        digits[-1] |= values
        used += width
    order = rows = np.arange(count)
    for digit in digits:
        packed = digit if order is rows else digit.take(order)
        packed |= rows.view(np.uint64)
        packed.sort()
        packed &= np.uint64((1 << row_bits) - 1)
        order = packed.view(np.int64) if order is rows else order.take(packed.view(np.int64))
    return order


def descending(scores: Array) -> Array:
    """A key for `sort_order` that puts the highest of some floats first."""
    bits = (scores + 0).view(f"i{scores.itemsize}")  # adding zero turns -0.0 into 0.0
    return np.where(bits < 0, bits & np.iinfo(bits.dtype).max, ~bits)


def groups(labels: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct label, with the rows that carry it."""
    order = sort_order(labels)
    names, firsts = np.unique(labels[order], return_index=True)
    bounds = [*firsts.tolist(), len(order)]
    return zip(names.tolist(), map(order.__getitem__, map(slice, bounds, bounds[1:])), strict=True)


def among_first(labels: Array, count: int) -> Array:
    """Which rows are among the first so many with their label."""
    order = np.argsort(labels, kind="stable")
    is_early = np.empty(len(labels), bool)
    is_early[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order]) < count
    return is_early


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    """Write an Arrow file of one row, with a list column for each array."""
    table = pa.table(
        {
            name: pa.LargeListArray.from_arrays(
                to_arrow(np.array([0, array.size], np.int64)), to_arrow(array)
            )
            for name, array in arrays.items()
        },
        metadata={"shapes": json.dumps({name: array.shape for name, array in arrays.items()})},
    )
    with (
        checksums.replacing_with_checksum(path) as scratch,
        pa.ipc.new_file(str(scratch), table.schema) as writer,
    ):
        writer.write_table(table)


def map_arrays(path: Path) -> dict[str, Array]:
    """Check the file of `write_arrays`, and map its arrays. They stay valid if the file is deleted."""
    checksums.check(path)
    return map_unchecked(path)


def map_unchecked(path: Path) -> dict[str, Array]:
    """Only what Arrow itself notices raises `DamagedError`."""
    try:
        with pa.memory_map(str(path)) as file:
            batch = pa.ipc.open_file(file).get_batch(0)
        batch.validate()
        shapes = json.loads(batch.schema.metadata[b"shapes"])
        return {name: from_arrow(batch[name].values).reshape(shape) for name, shape in shapes.items()}
    except FileNotFoundError as error:
        raise checksums.damage(path, checksums.MISSING) from error
    except (pa.ArrowException, KeyError, OSError, TypeError, ValueError) as error:
        raise checksums.damage(path, checksums.CHANGED) from error
