"""A library's files in an S3 bucket, read through a local cache.

Each file is one object, with its checksum in the object's metadata, so that both are stored in one step. A
cached copy is trusted for as long as it matches its checksum: a name is never given to other contents.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from obstore import exceptions
from obstore.store import S3Store

from tendrel.errors import BadInputError, DamagedError, UnavailableError
from tendrel.runtime import checksums
from tendrel.runtime.blobs import IDENTITY, files_under
from tendrel.runtime.file_cache import FileCache

log = logging.getLogger(__name__)

CHECKSUM = "xxh128"
TRANSFERS = 8
"""So many files of one call travel at once."""
PARTS_AT_ONCE = 2
"""Of one upload. Each has 5 MB, and must be answered within `SILENT_SECONDS`."""
CHUNK_BYTES = 1 << 20
CONNECT_SECONDS, SILENT_SECONDS, TRANSFER_SECONDS, PROBE_SECONDS = 3, 10, 3600, 1
LOCKS = 64

_CAUSES = {
    "refuses Tendrel's key": ("InvalidAccessKeyId", "SignatureDoesNotMatch", "AccessDenied", "ExpiredToken"),
    "does not exist": ("NoSuchBucket",),
    "is full": ("StorageFull", "QuotaExceeded", "Insufficient Storage", "no space left on device"),
}
"""The error codes of S3, MinIO and Ceph. obstore passes them on only in its messages."""


class BucketAddress(NamedTuple):
    """What is left out is taken from AWS's own variables and roles."""

    url: str
    endpoint: str | None = None
    key_id: str | None = None
    key: str | None = None


class Bucket:
    """A bucket that is down, full or refuses the key raises `UnavailableError`."""

    def __init__(self, address: BucketAddress, cache_folder: Path, cache_bytes: int) -> None:
        self._url, self._cache_folder, self._cache_bytes = address.url, cache_folder, cache_bytes
        self._store = _connect(address, SILENT_SECONDS, retries=2)
        self._probe = _connect(address, PROBE_SECONDS, retries=0)
        self._releases: list[Callable[[str], None]] = []
        self._opened: FileCache | None = None
        self._opening, self._fetching = threading.Lock(), [threading.Lock() for _ in range(LOCKS)]

    @property
    def root(self) -> Path:
        return self._cache.root

    def identity(self) -> str | None:
        with suppress(FileNotFoundError), self._reaching():
            return bytes(self._store.get(IDENTITY).bytes()).decode()
        return None

    def claim(self, identity: str) -> None:
        with self._reaching():
            self._store.put(IDENTITY, identity.encode())

    @contextmanager
    def reading(self, *names: str) -> Iterator[Path]:
        with self._cache.using(names):
            _for_each(self._fetch, [name for name in names if not self._is_cached(name)])
            yield self.root

    @contextmanager
    def inspecting(self, *names: str) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.root, prefix=".") as aside:
            _for_each(partial(self._download, root=Path(aside)), names)
            yield Path(aside)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with self.caching(name) as path:
            yield path
            self.store([name])

    def store(self, names: Iterable[str]) -> None:
        names = list(names)
        with self._cache.using(names):
            try:
                _for_each(self._upload, names)
            except BaseException:  # or this process alone would find them
                self._cache.delete(names)
                raise

    @contextmanager
    def caching(self, name: str) -> Iterator[Path]:
        with self._cache.using([name]):
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                yield path
            finally:
                self._cache.count(name)

    def names(self, folder: str) -> list[str]:
        with self._reaching():
            return [entry["path"] for entry in self._store.list(folder).collect()]

    def delete(self, names: Iterable[str]) -> None:
        if names := list(names):
            with self._reaching():
                self._store.delete(names)
            self._cache.delete(names)

    def delete_folder(self, folder: str) -> None:
        self.delete(self.names(folder))
        self._cache.delete(files_under(self.root, folder))

    def on_eviction(self, release: Callable[[str], None]) -> None:
        self._releases.append(release)

    def check(self) -> dict[str, bool]:
        try:
            self._probe.head(IDENTITY)
        except (exceptions.BaseError, OSError):
            return {"bucket": False}
        return {"bucket": True}

    @property
    def _cache(self) -> FileCache:
        """Opened on first use, since a service may start before its library has been made."""
        if not self._opened:
            identity = self._require_identity()
            with self._opening:
                self._opened = self._opened or FileCache(
                    self._cache_folder, identity, self._cache_bytes, self._release
                )
        return self._opened

    def _require_identity(self) -> str:
        if not (identity := self.identity()) or not identity.isalnum():
            raise UnavailableError(f"The bucket {self._url} holds no library: it lacks a sound {IDENTITY}.")
        return identity

    def _release(self, name: str) -> None:
        for release in self._releases:
            release(name)

    def _is_cached(self, name: str) -> bool:
        try:
            checksums.check(self.root / name)
        except DamagedError:
            return False
        return True

    def _fetch(self, name: str) -> None:
        """Threads that miss the same file wait for the first. A damaged copy is fetched again."""
        with self._fetching[hash(name) % LOCKS]:
            if not self._is_cached(name):
                try:
                    self._download(name, self.root, partial(self._cache.count, name))
                finally:
                    self._cache.count(name)

    def _download(self, name: str, root: Path, make_room: Callable[[int], None] | None = None) -> None:
        checksums.delete(path := root / name)
        try:
            with self._reaching():
                answer = self._store.get(name)
        except FileNotFoundError:
            self._require_identity()  # an emptied or mistaken bucket is no damage to one file
            return
        if make_room:
            make_room(answer.meta["size"])
        path.parent.mkdir(parents=True, exist_ok=True)
        if checksum := answer.attributes.get(CHECKSUM):
            checksums.write_checksum(path, checksum, sync=False)
        with self._reaching(), checksums.replacing(path, sync=False) as scratch, scratch.open("wb") as file:
            for chunk in answer.stream(CHUNK_BYTES):
                file.write(chunk)

    def _upload(self, name: str) -> None:
        self._cache.count(name)
        path = self.root / name
        attributes = {CHECKSUM: checksums.recorded(path)}
        with self._reaching():
            self._store.put(name, path, attributes=attributes, max_concurrency=PARTS_AT_ONCE)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """The server's message names hosts and keys, which go to the log and not to a gateway's callers."""
        try:
            yield
        except (exceptions.BaseError, FileNotFoundError) as error:
            message = str(error)
            causes = [cause for cause, codes in _CAUSES.items() if any(it in message for it in codes)]
            if isinstance(error, FileNotFoundError) and not causes:
                raise
            causes.append("answers with an error" if "status code" in message else "does not answer")
            log.warning("The bucket %s: %s", self._url, message.partition("\n\nDebug source")[0])
            raise UnavailableError(f"The bucket {self._url} {causes[0]}.") from error


def _connect(address: BucketAddress, silent_seconds: float, retries: int) -> S3Store:
    given = {"endpoint": address.endpoint, "access_key_id": address.key_id, "secret_access_key": address.key}
    config: Any = {name: value for name, value in given.items() if value}
    try:
        return S3Store.from_url(
            address.url,
            config=config,
            client_options={
                "allow_http": (address.endpoint or "").startswith("http://"),
                "connect_timeout": timedelta(seconds=min(CONNECT_SECONDS, silent_seconds)),
                "read_timeout": timedelta(seconds=silent_seconds),
                "timeout": timedelta(seconds=TRANSFER_SECONDS),
            },
            retry_config={"max_retries": retries, "retry_timeout": timedelta(seconds=silent_seconds)},
        )
    except (exceptions.BaseError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise BadInputError(f"The bucket {address.url} cannot be used: {reason}") from error


def _for_each(transfer: Callable[[str], None], names: Iterable[str]) -> None:
    names = list(names)
    if len(names) > 1:
        with ThreadPoolExecutor(TRANSFERS) as pool:
            list(pool.map(transfer, names))
    elif names:
        transfer(*names)
