"""The services of one process: a gRPC client if the service has an address, and else a local object.

Each is imported on first use, so that listing parallels does not wait for Numba to load.
"""

# `Replicas.stub` takes a protocol, and makes the class that implements it.
# mypy: disable-error-code="type-abstract"

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from tendrel.contracts import Aligner, CrossAligner, Embedder, SeedIndex, Tagger, Tokenizer, VectorIndex
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.runtime.blobs import Blobs, Folder
from tendrel.runtime.extras import naming_extras
from tendrel.runtime.model_copies import ENCODER
from tendrel.settings import Settings

if TYPE_CHECKING:
    from tendrel.runtime.rpc.client import Replicas
    from tendrel.store.database import Database
    from tendrel.store.files import Files
    from tendrel_index.manifest import IndexStore
    from tendrel_tagger.service import TaggerService

QDRANT = "qdrant"
"""The name under which the index service reports the health of its Qdrant server."""


def open_blobs(settings: Settings) -> Blobs:
    """The library's files. A process opens them once, so that it has one cache."""
    if not settings.bucket_url:
        return Folder(settings.data)
    with naming_extras():
        from tendrel.runtime.bucket import Bucket, BucketAddress

    key = settings.bucket_key.get_secret_value() if settings.bucket_key else None
    address = BucketAddress(settings.bucket_url, settings.bucket_endpoint, settings.bucket_key_id, key)
    return Bucket(address, settings.data / "cache", settings.cache_size)


def database_for_bucket(settings: Settings) -> str:
    if not settings.database_url:
        raise BadInputError(
            "With TENDREL_BUCKET_URL, the library's tables and the manifests of its indexes are in "
            "PostgreSQL. Set TENDREL_DATABASE_URL too."
        )
    return settings.database_url.get_secret_value()


class LocalServices:
    def __init__(self, settings: Settings, blobs: Blobs | None = None, files: "Files | None" = None) -> None:
        """With the `files` of the library in this process, the services share its mappings."""
        self._given_files = files
        self._settings, self._loading = settings, threading.Lock()
        self._blobs = blobs or open_blobs(settings)

    def check(self) -> dict[str, bool]:
        return {}

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from tendrel_tokenizer.service import TokenizerService

        return TokenizerService()

    @cached_property
    def embedder(self) -> Embedder:
        from tendrel_embedder.projection import PROJECTION
        from tendrel_embedder.service import EmbedderService

        settings = self._settings
        files: dict[str, Path | None] = {language: settings.vectors_of(language) for language in Language}
        files |= {ENCODER: settings.encoder, PROJECTION: settings.projection}
        return EmbedderService(files, self._blobs, self._files)

    @cached_property
    def seeds(self) -> SeedIndex:
        from tendrel_index.seed_index import SeedIndexService

        return SeedIndexService(self._index_store("index/seeds"))

    @cached_property
    def vectors(self) -> VectorIndex:
        from tendrel_index.vector_index import VectorIndexService

        settings = self._settings
        if settings.qdrant_url:
            from tendrel_index.qdrant_server import ServerGraphs

            key = settings.qdrant_key.get_secret_value() if settings.qdrant_key else None
            graphs = ServerGraphs.at(settings.qdrant_url, key, settings.qdrant_shards)
            return VectorIndexService(self._index_store("index/qdrant"), graphs)

        from tendrel_index.edge import EdgeGraphs

        return VectorIndexService(self._index_store("index/edge"), EdgeGraphs())

    @cached_property
    def aligner(self) -> Aligner:
        from tendrel_aligner.service import AlignerService

        return AlignerService(self._files)

    @cached_property
    def cross_aligner(self) -> CrossAligner:
        from tendrel_aligner.bilingual.service import CrossAlignerService

        return CrossAlignerService(self._files, self._blobs)

    @property
    def tagger(self) -> "TaggerService":
        """Threads that arrive together load the models once."""
        with self._loading, naming_extras():
            return self._tagger

    @cached_property
    def _tagger(self) -> "TaggerService":
        from tendrel_tagger.service import TaggerService

        return TaggerService(self._settings)

    @cached_property
    def _files(self) -> "Files":
        from tendrel.store.files import Files

        return self._given_files or Files(self._blobs)

    @cached_property
    def _database(self) -> "Database":
        from tendrel.store.database import Database

        return Database.postgresql(database_for_bucket(self._settings))

    def _index_store(self, name: str) -> "IndexStore | Path":
        if not self._settings.bucket_url:
            return self._settings.data / name
        from tendrel_index.table_manifest import TableStore

        return TableStore(self._blobs, self._database, name)


class WiredServices:
    def __init__(self, settings: Settings, blobs: Blobs, *, bulk: bool, files: "Files | None" = None) -> None:
        """A process that ingests is `bulk`: it waits longer for a service, and leaves room for searches."""
        self._local = LocalServices(settings, blobs, files)
        self._remote: dict[str, Replicas] = {}
        token = settings.grpc_token.get_secret_value() if settings.grpc_token else None
        for name in ("tokenizer", "embedder", "index", "aligner", "tagger"):
            if address := getattr(settings, f"{name}_address"):
                from tendrel.runtime.rpc import client

                self._remote[name] = client.Replicas(
                    name, address, client.BULK if bulk else client.INTERACTIVE, token, settings.grpc_ca
                )

    def check(self) -> dict[str, bool]:
        """Ask the services in parallel, so that several frozen services take no longer than one."""
        probes: dict[str, Callable[[], bool | None]] = {
            name: it.is_serving for name, it in self._remote.items()
        }
        if index := self._remote.get("index"):
            probes[QDRANT] = partial(index.health_of, QDRANT)
        with ThreadPoolExecutor(max(1, len(probes))) as pool:
            answers = {name: pool.submit(probe) for name, probe in probes.items()}
        return {name: is_up for name, answer in answers.items() if (is_up := answer.result()) is not None}

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return remote.stub(Tokenizer) if (remote := self._remote.get("tokenizer")) else self._local.tokenizer

    @cached_property
    def embedder(self) -> Embedder:
        return remote.stub(Embedder) if (remote := self._remote.get("embedder")) else self._local.embedder

    @cached_property
    def seeds(self) -> SeedIndex:
        return remote.stub(SeedIndex) if (remote := self._remote.get("index")) else self._local.seeds

    @cached_property
    def vectors(self) -> VectorIndex:
        return remote.stub(VectorIndex) if (remote := self._remote.get("index")) else self._local.vectors

    @cached_property
    def aligner(self) -> Aligner:
        return remote.stub(Aligner) if (remote := self._remote.get("aligner")) else self._local.aligner

    @cached_property
    def cross_aligner(self) -> CrossAligner:
        remote = self._remote.get("aligner")
        return remote.stub(CrossAligner) if remote else self._local.cross_aligner

    @cached_property
    def tagger(self) -> Tagger:
        return remote.stub(Tagger) if (remote := self._remote.get("tagger")) else self._local.tagger
