"""What every new library would make again, made once for each process of the tests."""

import os
import shutil
import uuid
from contextlib import closing, contextmanager
from functools import cache, partial

import psycopg
import pytest
from pydantic import SecretStr

from benchmarks.driving import open_folder
from deploy.local import Suite
from tendrel.library import Library
from tendrel.settings import Settings
from tendrel.store import database
from tendrel_embedder.model import TokenVectors
from tendrel_tokenizer.phrasing import Phrasing
from tests.wirings import context_of, with_services


@contextmanager
def shared_models():
    """Load each bundled model once. A model in any other file is loaded as usual."""
    load_vectors, find_synonyms = TokenVectors.load, TokenVectors.synonyms
    load_bundled, synonyms = cache(load_vectors), {}

    def vectors(language, path=None):
        return load_vectors(language, path) if path else load_bundled(language)

    def synonyms_of(model):
        if model.name not in synonyms:  # the name has a digest of the file
            synonyms[model.name] = find_synonyms(model)
        return synonyms[model.name]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TokenVectors, "load", vectors)
        patch.setattr(TokenVectors, "synonyms", synonyms_of)
        patch.setattr(Phrasing, "load", staticmethod(cache(Phrasing.load)))
        yield


class _CompiledStatements(dict):
    """SQLAlchemy's keys begin with the engine's own dialect object. Here its class stands for it."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((type(key[0]), *key[1:]), statement)


@contextmanager
def quick_storage():
    """Compile each SQL statement once for all libraries, and wait for no disk: no test cuts the power."""
    options = {"compiled_cache": _CompiledStatements()}
    configure_sqlite = database._configure_sqlite

    def without_syncing(connection, record):
        configure_sqlite(connection, record)
        connection.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "create_engine", partial(database.create_engine, execution_options=options))
        patch.setattr(database, "_configure_sqlite", without_syncing)
        patch.setattr(os, "fsync", lambda _: None)
        yield


@contextmanager
def database_server():
    """A function that makes a database on a real PostgreSQL, empty or as another's copy. It returns a URL."""
    with open_folder() as folder:
        suite = Suite(folder)
        url = suite.environment["TENDREL_DATABASE_URL"]
        try:
            suite.start("postgres")
            with closing(psycopg.connect(url, autocommit=True)) as connection:
                by_files = "STRATEGY file_copy" * (connection.info.server_version >= 15_00_00)

                def create(original=None):
                    name = f"test_{uuid.uuid4().hex}"
                    template = original.get_secret_value().rpartition("/")[2] if original else "template1"
                    connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} {by_files}")
                    return SecretStr(f"{url.rpartition('/')[0]}/{name}")

                for setting in ("fsync", "autovacuum"):  # these databases need not outlast the run
                    connection.execute(f"ALTER SYSTEM SET {setting} = off")
                connection.execute("SELECT pg_reload_conf()")
                yield create
        finally:
            suite.down()


class Originals:
    """Libraries that are migrated and filled once in each wiring, and of which each test gets a copy."""

    def __init__(self, new_folder, new_database):
        self._new_folder, self._new_database, self._filled = new_folder, new_database, {}

    def bare(self, wiring, folder):
        """The settings of a library that has not even tables yet."""
        settings = Settings.of(folder)
        settings.database_url = self._new_database() if wiring == "suite" else None
        return settings

    def copy(self, wiring, folder, books=()):
        """The settings of a library in the folder, which has these books."""
        key = wiring, *(book.model_dump_json() for book in books)
        if key not in self._filled:
            original = self.bare(wiring, self._new_folder())
            with with_services(original) as settings, Library(context_of(settings)) as library:
                assert all(job.state == "done" for job in library.ingest(books))
            self._filled[key] = original
        original = self._filled[key]
        shutil.copytree(original.data, folder, dirs_exist_ok=True)
        url = original.database_url and self._new_database(original.database_url)
        return original.model_copy(update={"data": folder, "database_url": url})
