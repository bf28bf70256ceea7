"""The embedded wiring: every service an object in this process, and the store a folder."""

from functools import cached_property
from os import PathLike
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from tendrel.context import Context
from tendrel.contracts import Aligner, Embedder, SeedIndex, Tokenizer, VectorIndex
from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.library import Library
from tendrel.settings import Settings
from tendrel.store.database import Database
from tendrel.store.files import Files


class EmbeddedServices:
    """Each service is imported on first use, so that listing parallels does not wait for Numba to load."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files = Files(settings.data / "revisions")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from tendrel_tokenizer.service import TokenizerService

        return TokenizerService()

    @cached_property
    def embedder(self) -> Embedder:
        from tendrel_embedder.service import EmbedderService

        settings = self._settings
        return EmbedderService({Language.CHINESE: settings.vectors_zh, Language.TIBETAN: settings.vectors_bo})

    @cached_property
    def seeds(self) -> SeedIndex:
        from tendrel_index.seed_index import SeedIndexService

        return SeedIndexService(self._settings.data / "seeds")

    @cached_property
    def vectors(self) -> VectorIndex:
        from tendrel_index.vector_index import VectorIndexService

        return VectorIndexService(self._settings.data / "vectors")

    @cached_property
    def aligner(self) -> Aligner:
        from tendrel_aligner.service import AlignerService

        return AlignerService(self.files)


def open_context(folder: str | PathLike[str] | None = None, *, create: bool = True) -> Context:
    settings = Settings()
    settings.data = Path(settings.data if folder is None else folder).expanduser().absolute()
    path = settings.data / "library.sqlite"
    if not create and not path.exists():
        raise NotFoundError(
            f"There is no library in {settings.data}. Start one with `tendrel ingest`, or name another "
            "folder with --data or TENDREL_DATA."
        )
    try:
        settings.data.mkdir(parents=True, exist_ok=True)
        database = Database(path)
    except (OSError, DatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        raise BadInputError(f"The library in {settings.data} cannot be opened: {cause}.") from error
    services = EmbeddedServices(settings)
    return Context(database, services.files, services)


def open_library(folder: str | PathLike[str] | None = None, *, create: bool = True) -> Library:
    """The library in a folder, which by default is the one that `TENDREL_DATA` names."""
    return Library(open_context(folder, create=create))
