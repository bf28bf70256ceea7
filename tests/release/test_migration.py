"""A filled library of format 0001 is migrated whole, in SQLite and in PostgreSQL."""

import json
import shutil
import sqlite3
import tarfile
import unicodedata
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.command import upgrade
from alembic.config import Config

from tendrel.errors import DamagedError
from tendrel.library import Library
from tendrel.runtime import checksums
from tests.damage import change_the_text
from tests.release.snapshot import RELEASES, stored
from tests.release.test_promises import as_far_as
from tests.texts import EXAMPLES, literal_book
from tests.wirings import context_of

pytestmark = pytest.mark.slow_in_the_suite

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

    def opened():
        if wiring.database_url and (old_folder / "library.sqlite").exists():
            _move_into_postgresql(old_folder, wiring.database_url.get_secret_value())
        return Library(context_of(wiring))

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
