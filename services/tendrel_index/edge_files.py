"""Opening an Edge shard without writing to its folder.

Edge rewrites its settings when it opens or closes a shard, and maps some other files for writing. So it is
given a scratch folder with copies of those, and links to the large files that it only reads. The stored
files then keep their checksums, need no lock, and may lie on a read-only mount.
"""

import json
import os
import threading
import weakref
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import qdrant_edge as edge

from tendrel.runtime import checksums
from tendrel_index.faults import UnreadableError, check_part_file

ONLY_READ = {"matrix.dat", "quantized.data", "links_compressed.bin", "id_tracker.e2i", "id_tracker.i2e"}
"""As observed with qdrant-edge-py 0.9. A file that is not named here is copied, which is always safe."""
PAYLOAD_PAGE, PAYLOAD_PAGE_BYTES = "page_0.dat", 32 << 20
"""The room that Edge reserves in each segment for payloads, of which Tendrel stores none."""
ZEROS = bytes(1 << 14)


class _Kept(NamedTuple):
    shard: edge.EdgeShard
    linked: dict[Path, checksums.Version]

    def is_deleted(self) -> bool:
        return not all(map(Path.exists, self.linked))


class KeptShards:
    """Opening one takes a hundred times as long as asking it. Processes share its mapped files."""

    def __init__(self) -> None:
        self._shards: dict[Path, _Kept] = {}
        self._lock = threading.RLock()
        weakref.finalize(self, _close_all, self._shards)

    def __getitem__(self, folder: Path) -> edge.EdgeShard:
        with self._lock:
            kept = self._shards.get(folder)
            if not kept or any(check_part_file(path) != version for path, version in kept.linked.items()):
                if kept:
                    self._shards.pop(folder).shard.close()
                self.close_deleted()
                self._shards[folder] = kept = _open(folder)
            return kept.shard

    def close_deleted(self) -> None:
        with self._lock:
            for folder in [folder for folder, kept in self._shards.items() if kept.is_deleted()]:
                self._shards.pop(folder).shard.close()


def _close_all(shards: dict[Path, _Kept]) -> None:
    while shards:
        shards.popitem()[1].shard.close()


def _open(folder: Path) -> _Kept:
    """The scratch folder is deleted at once, so that not even a killed process leaves it behind."""
    linked = {}
    with TemporaryDirectory(prefix="tendrel-shard-") as scratch:
        for path in sorted(folder.rglob("*")):
            copy = scratch / path.relative_to(folder)
            if path.is_dir():
                copy.mkdir()
            elif path.name in ONLY_READ:
                linked[path] = check_part_file(path)
                copy.symlink_to(path.absolute())
            elif path.name == PAYLOAD_PAGE:
                copy.touch()
                os.truncate(copy, PAYLOAD_PAGE_BYTES)
            elif path.suffix != checksums.SUFFIX:
                _copy_sparsely(path, copy)
        try:
            _check_vectors(folder)
            return _Kept(edge.EdgeShard.load(scratch), linked)
        except Exception as error:  # Edge raises nothing more particular
            raise UnreadableError(folder) from error


def _copy_sparsely(path: Path, copy: Path) -> None:
    """The longer files are nearly all zeros, which need not be written."""
    with path.open("rb") as source, copy.open("wb") as target:
        while block := source.read(len(ZEROS)):
            if block == ZEROS:
                target.seek(len(block), os.SEEK_CUR)
            else:
                target.write(block)
        target.truncate()


def _check_vectors(folder: Path) -> None:
    """Edge opens a shard whose vectors are lost or cut short, and one of release 0.1.0 has no checksums."""
    for graph in folder.glob("segments/*/vector_index/graph.bin"):
        segment = graph.parents[1]
        dimensions = json.loads((segment / "segment.json").read_bytes())["config"]["vector_data"][""]["size"]
        points = (segment / "id_tracker.versions").stat().st_size // 8  # a uint64 each
        if (segment / "vector_storage/matrix.dat").stat().st_size < 2 * points * dimensions:  # float16
            raise ValueError("The vectors have been cut short.")


def empty_payload_pages(folder: Path) -> None:
    """Spare a new shard's checksums 64 MB of zeros."""
    for page in folder.rglob(PAYLOAD_PAGE):
        os.truncate(page, 0)
