"""A filled library of format 0001 is migrated whole, in SQLite and in PostgreSQL."""

import json
import os
import shutil
import sqlite3
import tarfile
import unicodedata
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import sqlalchemy as sa
from alembic.command import upgrade
from alembic.config import Config

from tendrel.errors import DamagedError, IncompleteWarning, UnavailableError
from tendrel.jobs.worker import keep_up, run_next
from tendrel.library import Library
from tendrel.requests import Query
from tendrel.runtime import checksums
from tendrel.store.files import Files
from tendrel.upkeep import upgrade as upgrading
from tendrel_cli.wiring import open_library
from tendrel_tokenizer import signs
from tests.damage import change_the_text
from tests.release.snapshot import PHRASE, RELEASES, stored
from tests.release.test_promises import as_far_as
from tests.texts import EXAMPLES, literal_book
from tests.wirings import context_of

pytestmark = pytest.mark.slow

EXPECTED = json.loads((RELEASES / "0.1.0/stored.json").read_text(encoding="utf-8"))


@pytest.fixture
def old_folder(tmp_path):
    with tarfile.open(RELEASES / "0.1.0/library.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return shutil.move(tmp_path / "released/library", tmp_path / "library")


@pytest.fixture
def migrate(old_folder, wiring_without_tables):
    """A function that opens the released library, with its rows first put into the wiring's database."""
    wiring = wiring_without_tables

    def opened(*, has_workers=False):
        if wiring.database_url and (old_folder / "library.sqlite").exists():
            _move_into_postgresql(old_folder, wiring.database_url.get_secret_value())
        return Library(replace(context_of(wiring), has_workers=has_workers))

    return opened


def _move_into_postgresql(folder, url):
    source = sa.create_engine(f"sqlite:///{folder}/library.sqlite", poolclass=sa.NullPool)
    target = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with source.connect() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", "tendrel.store:migrations")
        upgrade(config, "0001")
        (tables := sa.MetaData()).reflect(new, only=lambda name, _: name != "alembic_version")
        tables.tables["tasks"].c.result.type = sa.JSON(none_as_null=True)
        for table in tables.sorted_tables:
            names = [sa.column(it.name, sa.JSON if isinstance(it.type, sa.JSON) else None) for it in table.c]
            rows = old.execute(sa.select(sa.table(table.name, *names))).mappings()
            for row in rows:
                new.execute(sa.insert(table), dict(row))
            if (serial := table.autoincrement_column) is not None:
                last = old.scalar(
                    sa.text("SELECT seq FROM sqlite_sequence WHERE name = :it"), {"it": table.name}
                )
                new.execute(
                    sa.select(
                        sa.func.setval(sa.func.pg_get_serial_sequence(table.name, serial.name), last or 1)
                    )
                )
        new.execute(sa.insert(tables.tables["properties"]).values(name="identity", value="old"))
    (folder / "library.id").write_text("old")
    for path in folder.glob("library.sqlite*"):
        path.unlink()


def test_everything_is_there_and_every_file_has_a_checksum(migrate, old_folder):
    with migrate() as library:
        assert as_far_as(EXPECTED, stored(library)) == EXPECTED
        assert library.verify() == []
        files = [it for it in old_folder.glob("[rm]*/**/*.*") if it.suffix != checksums.SUFFIX]
        assert [it for it in files if not checksums.checksum_file(it).exists()] == []
        assert library.submit(literal_book("removed", EXAMPLES["lamp-sutra"])).revision == 2


def test_an_interrupted_migration_resumes(migrate, monkeypatch):
    written, write = [], checksums.write_checksum

    def interrupted(path):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write(path))

    with monkeypatch.context() as patch:
        patch.setattr(checksums, "write_checksum", interrupted)
        with pytest.raises(KeyboardInterrupt):
            migrate()
    with migrate() as library:
        assert (as_far_as(EXPECTED, stored(library)), library.verify()) == (EXPECTED, [])


def test_a_text_that_was_damaged_before_the_migration_gets_no_good_checksum(migrate, old_folder):
    with closing(sqlite3.connect(old_folder / "library.sqlite")) as tables:
        [[revision]] = tables.execute("SELECT id FROM revisions WHERE work = 'lamp-sutra'")
    change_the_text(old_folder / f"revisions/{revision}/text.arrow", "持燈")
    with migrate() as library:
        assert [fault.work for fault in library.verify()] == ["lamp-sutra"]
        with pytest.raises(DamagedError, match="lamp-sutra"):
            library.text("lamp-sutra")


def test_two_works_whose_ids_differ_only_in_normal_form_both_stay(migrate, old_folder):
    names = {
        unicodedata.normalize(form, "sūtra"): it
        for form, it in (("NFC", "lamp-sutra"), ("NFD", "ferry-verses"))
    }
    with closing(sqlite3.connect(old_folder / "library.sqlite")) as tables, tables:
        for pair in names.items():
            tables.execute("UPDATE works SET id = ?1, key = ?1 WHERE id = ?2", pair)
            tables.execute("UPDATE revisions SET work = ? WHERE work = ?", pair)
    with migrate() as library:
        assert [library.text(name).text for name in names] == [EXAMPLES[it] for it in names.values()]


@pytest.fixture
def moved_tokens(monkeypatch):
    """The released texts have nothing that moves a token, so here every full stop becomes one."""
    monkeypatch.setattr(signs, "_LACUNAE", np.array([ord("。")], np.uint32))
    monkeypatch.setattr(upgrading, "SMALL_LIBRARY", 0)


def results(library):
    """What was stored with the places of the old tokens."""
    parallels = [it for work in library.works() for it in library.all_parallels(work.id)]
    sentences = library.sentences("lamp-sutra", "lamp-translation")
    return [(it.source, it.target) for it in parallels], list(sentences), library.corrections("treatise")


@pytest.mark.usefixtures("moved_tokens")
def test_stored_results_are_served_throughout_a_rebuild_that_is_interrupted(migrate, monkeypatch):
    written, write = [], Files.write_tokens

    def interrupted(files, revision, tokens):
        write(files, revision, tokens)
        written.append(revision)
        if len(written) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Files, "write_tokens", interrupted)
    with migrate(has_workers=True) as library:
        before, old_count = results(library), library.work("lamp-sutra").tokens
        with pytest.raises(KeyboardInterrupt):
            library.reindex()
        assert results(library) == before
        assert not run_next(library._context), "the waiting job would index among old tokens"
        with pytest.raises(UnavailableError, match="being rebuilt"):
            library.search(PHRASE)
        assert [fault.file for fault in library.verify()] == ["index"]

        keep_up(library._context)
        assert written.count(written[0]) == 1
        assert (results(library), library.verify()) == (before, [])
        assert library.work("lamp-sutra").tokens == old_count + EXAMPLES["lamp-sutra"].count("。")
        hits = library.search(Query(text=PHRASE, exact=True))
        assert [it.target.model_dump() for it in hits] == EXPECTED["places"]
        assert run_next(library._context)


@pytest.mark.usefixtures("moved_tokens")
def test_without_workers_the_first_search_rebuilds_a_large_library(migrate):
    with migrate() as library:
        hits = library.search(Query(text=PHRASE, exact=True))
        assert ([it.target.model_dump() for it in hits], library.migrate()) == (EXPECTED["places"], True)


def test_a_read_only_library_keeps_its_old_tokens_and_says_so(old_folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).startswith(str(old_folder)))
    with open_library(old_folder) as library:
        with pytest.warns(IncompleteWarning, match="tokens of release"):
            hits = library.search(Query(text=PHRASE, exact=True))
        assert [it.target.model_dump() for it in hits] == EXPECTED["places"]
