"""The one way in which hot loops are compiled.

A kernel is called from Python, and its annotations give the types that it is compiled for. So it can be
compiled before it is needed, or by another process: see `compiling`. A subroutine is called from kernels.
"""

import os
import shutil
import threading
import warnings
from collections.abc import Callable
from functools import cache, update_wrapper, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from tendrel.runtime import compiling
from tendrel.runtime.arrays import Array, frozen

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Element = TypeVar("Element", bound=np.generic)

Vector: TypeAlias = np.ndarray[tuple[int], np.dtype[Element]]
Matrix: TypeAlias = np.ndarray[tuple[int, int], np.dtype[Element]]
Writable: TypeAlias = Annotated[T, "writable"]
"""An array that the kernel changes. A kernel gets all its other arrays contiguous and read-only."""

_VERSION = version("tendrel").replace(".", "_")
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",  # a check for division by zero keeps Numba from dropping reference counts
    "no_cfunc_wrapper": True,
}

# Numba compiles a subroutine again for each integer width and each constant that it is passed.
# These two conversions prevent that.
wide = cast(Callable[[Any], int], np.int64)
variable = cast(Callable[[bool], bool], np.bool_)
narrow = cast(Callable[[Any], int], np.int32)
"""Numba widens every sum to 64 bits. A loop that narrows it again has twice the lanes in a vector."""


class Kernel:
    """A compiled function that is cached on disk, and releases the GIL while it runs."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.name = f"{function.__module__}:{function.__name__}"
        hints = get_type_hints(function, include_extras=True)
        self._hints = [hint for name, hint in hints.items() if name != "return"]
        self._is_read = [get_origin(hint) is np.ndarray and hint != Array for hint in self._hints]
        self.is_typed = Array not in self._hints
        self._lock, self._is_loaded = threading.Lock(), False
        # Numba notices a change only in the kernel's own file, and not in what it uses from other files.
        # So the cached name has Tendrel's version. After editing a shared subroutine, run `make clean`.
        function.__qualname__ += f"_{_VERSION}"
        try:
            self.dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            _warn_of_no_cache()
            self.dispatcher = numba.njit(**_OPTIONS)(function)

    def __call__(self, *arguments: Any) -> Any:
        """Arguments of other types than the annotations give also work, but are compiled for separately."""
        if not self._is_loaded:
            self.load()
        pairs = zip(arguments, self._is_read, strict=True)
        return self.dispatcher(*[frozen(argument) if is_read else argument for argument, is_read in pairs])

    @property
    def stats(self) -> Any:
        """Numba's record of the cache: its folder, hits and misses."""
        return self.dispatcher.stats

    def load(self) -> None:
        """Load the kernel from the cache, or compile it. If an array is untyped, the first call compiles."""
        with self._lock:
            if not self._is_loaded:
                compiling.claim(self.name)
                self._copy_installed_code()
                if self.is_typed:
                    self.dispatcher.compile(tuple(map(_numba_type, self._hints)))
                self._is_loaded = True

    def _copy_installed_code(self) -> None:
        """Numba reads only a cache that it can write, and the cache that an image is built with is not."""
        function, folder = self.dispatcher.py_func, self.stats.cache_path
        source = Path(function.__code__.co_filename)
        installed, pattern = source.parent / "__pycache__", f"{source.stem}.{function.__qualname__}-*.nb[ci]"
        if not folder or os.access(installed, os.W_OK):
            return
        for file in sorted(installed.glob(pattern)):  # the code comes before the index that lists it
            if not (copy := Path(folder, file.name)).exists():
                scratch = copy.with_name(f"{copy.name}.{os.urandom(8).hex()}")
                Path(shutil.copyfile(file, scratch)).replace(copy)


def kernel(function: F) -> F:
    return cast(F, Kernel(function))


def subroutine(function: F, *, borrows: bool = False) -> F:
    """Compile the function into the kernels that call it, which is quicker than making a kernel of it."""
    compiled_alone = cache(lambda: numba.njit(**_OPTIONS)(function))

    @wraps(function)
    def called_from_python(*arguments: Any) -> Any:
        return compiled_alone()(*arguments)

    without_wrapper = numba.njit(no_cpython_wrapper=True, _nrt=not borrows, **_OPTIONS)(function)
    vars(called_from_python).update(_numba_type_=numba.typeof(without_wrapper), kept_alive=without_wrapper)
    return cast(F, called_from_python)


def borrowing(function: F) -> F:
    """A subroutine that counts no references to its arrays, which can cost more than its work.

    So it can neither make an array nor return one.
    """
    return subroutine(function, borrows=True)


def _pointer_at(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return numba.types.voidptr(numba.types.int64), generate


pointer_at = cast(Callable[[int], Any], intrinsic(_pointer_at))
"""In a kernel, an address as a pointer for `numba.carray`. Python must keep the array alive meanwhile."""


def _prefetch(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, and data
        return context.get_dummy_value()

    return numba.types.none(numba.types.int64), generate


prefetch = cast(Callable[[int], None], intrinsic(_prefetch))
"""In a kernel, begin to fetch the memory at an address. A wrong address does no harm."""


def _numba_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return _numba_type(get_args(hint)[0]).copy(readonly=False)
    if get_origin(hint) is np.ndarray:
        shape, dtype = get_args(hint)
        return numba.types.Array(_numba_type(*get_args(dtype)), len(get_args(shape)), "C", readonly=True)
    if issubclass(hint, tuple):
        fields = get_type_hints(hint, include_extras=True).values()
        return numba.types.BaseTuple.from_types(list(map(_numba_type, fields)), hint)
    return numba.from_dtype(np.dtype(hint))


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "Compiled code cannot be kept anywhere, so each start takes longer. "
        "Set NUMBA_CACHE_DIR to a folder that can be written.",
        stacklevel=1,
    )


class _CompileListener(event.Listener):
    def on_start(self, _: object) -> None:
        compiling.has_begun()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileListener())  # type: ignore[no-untyped-call]


# The next three take the place of NumPy's functions, which each take Numba a second or more to compile.


@borrowing
def first_not_below(values: Array, wanted: Any) -> int:
    """`np.searchsorted(values, wanted)`."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@borrowing
def largest(values: Array) -> int:
    """`values.max(initial=0)`."""
    found = 0
    for place in range(len(values)):
        if values[place] > found:
            found = values[place]
    return found


@subroutine
def with_room(rows: Array, needed: int) -> Array:
    """The int32[n, columns] rows themselves, or a longer copy if `needed` rows do not fit."""
    if needed <= len(rows):
        return rows
    longer = np.empty((2 * needed, rows.shape[1]), np.int32)
    for place in range(rows.size):
        longer.flat[place] = rows.flat[place]
    return longer


@borrowing
def mix(state: np.uint64, value: np.uint32) -> np.uint64:
    """Fold one more value into a 64-bit hash. Stored indexes and models depend on these constants."""
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@kernel
def hash_spans(values: Vector[np.uint32], starts: Vector[np.int64], ends: Vector[np.int64]) -> Array:
    """Return uint64[n]: the hash of `values[start:end]` for each of the n spans."""
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        state = np.uint64(0)
        for position in range(starts[span], ends[span]):
            state = mix(state, values[position])
        hashes[span] = state
    return hashes
