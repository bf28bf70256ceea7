import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tendrel.errors import ConflictError
from tendrel.store.database import Database
from tendrel.store.schema import HEAD, metadata


def test_the_migrations_make_the_schema(tmp_path):
    with Database(tmp_path / "library.sqlite").reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == HEAD


def test_a_library_of_a_later_format_is_refused(tmp_path):
    with Database(tmp_path / "library.sqlite").writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="format 9999"):
        Database(tmp_path / "library.sqlite")
