"""The one way in which hot loops are compiled."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from typing import Any, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
_VERSION = version("tendrel").replace(".", "_")

# Numba compiles a callee anew for each integer width and each constant that it is passed. These prevent it.
wide = cast(Callable[[Any], int], np.int64)
variable = cast(Callable[[bool], bool], np.bool_)


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and release the GIL while running.

    Numba notices a change only in the kernel's own file, and not in what it uses from others. So it is cached
    under a name with Tendrel's version. After editing a shared kernel or constant, run `make clean`.
    """
    function.__qualname__ += f"_{_VERSION}"
    compiler = partial(numba.njit, nogil=True, fastmath={"reassoc", "contract"})
    try:
        return cast(F, compiler(cache=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        _warn_of_no_cache()
        return cast(F, compiler(cache=False)(function))


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "Compiled code cannot be kept anywhere, so each start takes longer. "
        "Set NUMBA_CACHE_DIR to a folder that can be written.",
        stacklevel=1,
    )


@kernel
def mix(state: np.uint64, value: np.uint32) -> np.uint64:
    """Fold one more value into a 64-bit hash. Stored indexes and models depend on these constants."""
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@kernel
def hash_spans(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return uint64[n]: the hash of `values[start:end]` for each of the n spans."""
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        state = np.uint64(0)
        for position in range(starts[span], ends[span]):
            state = mix(state, values[position])
        hashes[span] = state
    return hashes
