import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tendrel.errors import ConflictError
from tendrel.store import properties
from tendrel.store.schema import HEAD, metadata
from tendrel_cli.wiring import open_context


def test_the_migrations_make_the_schema(context):
    with context.database.reading() as connection:
        migrations = MigrationContext.configure(connection)
        assert compare_metadata(migrations, metadata) == []
        assert migrations.get_current_revision() == HEAD


def test_a_library_of_a_later_format_is_refused(context, wiring):
    with context.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="format 9999"):
        open_context(wiring)


def test_a_failed_transaction_leaves_nothing(context):
    def fail():
        with context.database.writing() as connection:
            properties.change_method(connection, terms=["菩薩"])
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    with context.database.autocommit() as connection:
        assert properties.read_method(connection).terms == []


def test_a_reader_keeps_its_snapshot(context):
    with context.database.reading() as reader:
        assert properties.read_method(reader).terms == []
        with context.database.writing() as writer:
            properties.change_method(writer, terms=["菩薩"])
        assert properties.read_method(reader).terms == []


@pytest.mark.parametrize("wiring", ["suite"], indirect=True)
def test_a_suites_tables_and_folder_are_only_used_together(context, wiring, tmp_path):
    with pytest.raises(ConflictError, match="same shared folder"):
        open_context(wiring.model_copy(update={"data": tmp_path / "other"}))
    with pytest.raises(ConflictError, match="belongs to a suite"):
        open_context(wiring.model_copy(update={"database_url": None}))


@pytest.mark.parametrize("wiring", ["suite"], indirect=True)
def test_a_connection_that_the_server_has_dropped_fails_no_request(wired, wiring):
    assert wired.works() == []
    with psycopg.connect(wiring.database_url.get_secret_value()) as other:
        ended = other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        ).fetchall()
    assert (True,) in ended
    assert wired.works() == []
