"""How damage is reported inside the index, and to its callers."""

from pathlib import Path

from tendrel.contracts.matches import IndexFault
from tendrel.errors import DamagedError, IndexBehindError
from tendrel.runtime import checksums
from tendrel.runtime.arrays import Array, map_arrays


class UnreadableError(Exception):
    """A damaged file of a part. The manifest, which knows the part's revisions, makes it a `FaultError`."""

    def __init__(self, path: Path, problem: str | None = None) -> None:
        self.path, self.problem = path, problem or (checksums.CHANGED if path.exists() else checksums.MISSING)
        super().__init__(path, self.problem)


class FaultError(IndexBehindError):
    def __init__(self, fault: IndexFault) -> None:
        super().__init__(f"The library's file {fault.file} {fault.problem}. Run `tendrel verify --repair`.")
        self.fault = fault


def check_part_file(path: Path) -> checksums.Version:
    try:
        return checksums.check(path)
    except DamagedError as error:
        raise UnreadableError(path) from error


def map_part_file(path: Path) -> dict[str, Array]:
    try:
        return map_arrays(path)
    except (DamagedError, OSError) as error:
        raise UnreadableError(path) from error
