"""Faults, previous texts, removed works, normalised ids, alignments of any pair, and webhooks.

The library's files are brought up to date afterwards, by `tendrel.upkeep.upgrade`.
"""

import unicodedata
from collections import Counter

import sqlalchemy as sa
from alembic import op

from tendrel.text.ids import work_key

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("works", sa.Column("file_details", sa.JSON))
    op.add_column("revisions", sa.Column("languages", sa.String))
    op.add_column("revisions", sa.Column("kept_under", sa.String))
    op.add_column("revisions", sa.Column("file_details", sa.JSON))
    op.add_column("revisions", sa.Column("reserved_at", sa.Float))
    op.add_column("corrections", sa.Column("access", sa.String))
    op.add_column("receipts", sa.Column("effect", sa.JSON))
    op.drop_index("ix_alignments_tibetan", "alignments")
    op.alter_column("alignments", "chinese", new_column_name="first")
    op.alter_column("alignments", "tibetan", new_column_name="second")
    op.create_index("ix_alignments_second", "alignments", ["second"])
    removed_works = op.create_table(
        "removed_works",
        sa.Column("id", sa.String),
        sa.Column("key", sa.String, nullable=False, index=True),
        sa.Column("last_revision", sa.Integer, nullable=False),
        sa.Column("access", sa.String, nullable=False),
        sa.Column("corrections", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_removed_works"),
    )
    op.create_table(
        "faults",
        sa.Column("file", sa.String),
        sa.Column("revision", sa.Integer, index=True),
        sa.Column("problem", sa.String, nullable=False),
        sa.Column("is_lost", sa.Boolean, nullable=False),
        sa.Column("due", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("file", name="pk_faults"),
        sa.ForeignKeyConstraint(["revision"], ["revisions.id"], "fk_faults_revision", ondelete="CASCADE"),
    )
    op.execute(
        "UPDATE corrections SET access = (SELECT access FROM works WHERE works.id = corrections.work) "
        "WHERE NOT placed"
    )
    # Until a waiting book has its tokens, the passes of its job are all that tells its language.
    op.execute(
        "UPDATE revisions SET language = CASE WHEN id IN "
        "(SELECT revision FROM jobs WHERE CAST(passes AS TEXT) LIKE '%layers%') THEN 'bo' ELSE 'zh' END "
        "WHERE language IS NULL"
    )
    _add_platform_tables()
    _add_index_tables()
    _add_estimates()
    _add_editors_tables()
    connection = op.get_bind()
    _normalise_keys(connection)
    _count_removed_revisions(connection, removed_works)
    if connection.scalar(sa.text("SELECT id FROM revisions LIMIT 1")):
        properties = sa.table("properties", sa.column("name"), sa.column("value", sa.JSON))
        connection.execute(sa.insert(properties).values(name="files_format", value="0001"))
    if connection.scalar(sa.text("SELECT id FROM revisions WHERE tokens IS NOT NULL LIMIT 1")):
        _ask_for_new_tokens(connection)


def _ask_for_new_tokens(connection: sa.Connection) -> None:
    """The repair of the index begins by replacing the tokens: see `tendrel.upkeep.old_tokens`."""
    properties = sa.table("properties", sa.column("name"), sa.column("value", sa.JSON))
    connection.execute(sa.insert(properties).values(name="retokenized", value=0))
    op.execute(
        "INSERT INTO faults (file, problem, is_lost, due) VALUES ('index', 'is of format 0001', false, 0)"
    )


def _add_platform_tables() -> None:
    op.add_column("works", sa.Column("external_id", sa.String))
    op.create_index("ix_works_external_id", "works", ["external_id"])
    op.add_column("keys", sa.Column("expires_at", sa.Float))
    op.create_table(
        "endings",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("job", sa.String, nullable=False, index=True),
        sa.ForeignKeyConstraint(["job"], ["jobs.id"], "fk_endings_job", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "webhooks",
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "url", "secret")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("events", "labels")),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("created_at", "due")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("last_ending", "last_change")),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_webhooks"),
    )


def _add_index_tables() -> None:
    op.create_table(
        "index_manifests",
        sa.Column("name", sa.String),
        sa.Column("version", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("empty", "lost")),
        sa.PrimaryKeyConstraint("name", name="pk_index_manifests"),
    )
    op.create_table(
        "index_parts",
        sa.Column("name", sa.String),
        sa.Column("manifest", sa.String, nullable=False, index=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("revisions", "files")),
        sa.Column("unlisted_at", sa.Float),
        sa.PrimaryKeyConstraint("name", name="pk_index_parts"),
    )


def _add_estimates() -> None:
    op.add_column("tasks", sa.Column("cost", sa.Float, nullable=False, server_default="1"))
    op.create_table(
        "paces",
        sa.Column("stage", sa.String),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("cost", "seconds", "since")),
        sa.PrimaryKeyConstraint("stage", name="pk_paces"),
    )


def _add_editors_tables() -> None:
    op.add_column("corrections", sa.Column("level", sa.Integer))
    op.create_table(
        "root_texts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("work", sa.String, nullable=False, index=True),
        sa.Column("root", sa.String, index=True),
        sa.Column("access", sa.String),
    )
    op.create_table(
        "fixed_pairs",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False, index=True) for name in ("first", "second")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("first_start", "second_start")),
        *(sa.Column(name, sa.String, nullable=False) for name in ("first_text", "second_text")),
        *(sa.Column(name, sa.String) for name in ("first_access", "second_access")),
        sqlite_autoincrement=True,
    )


def _normalise_keys(connection: sa.Connection) -> None:
    """Two works whose ids differ only in normal form both stay, and each answers to its exact id."""
    taken = set(connection.scalars(sa.text("SELECT key FROM works")))
    for key in sorted(taken):
        if (normal := unicodedata.normalize("NFC", key)) not in taken:
            taken.add(normal)
            connection.execute(
                sa.text("UPDATE works SET key = :normal WHERE key = :key"), {"normal": normal, "key": key}
            )


def _count_removed_revisions(connection: sa.Connection, removed_works: sa.Table) -> None:
    """Jobs outlive their works, and so tell which revision numbers have been used, and under which label."""
    highest, latest = Counter[str](), {}
    for work, number, access in connection.execute(
        sa.text("SELECT work, number, access FROM jobs ORDER BY serial")
    ):
        latest[key := work_key(work)] = {"id": work, "access": access}
        highest[key] = max(highest[key], number)
    present = set(connection.scalars(sa.text("SELECT key FROM works")))
    raising = sa.text("UPDATE works SET last_revision = :number WHERE key = :key AND last_revision < :number")
    for key, number in highest.items():
        if key in present:
            connection.execute(raising, {"key": key, "number": number})
        else:
            row = latest[key] | {"key": key, "last_revision": number, "corrections": []}
            connection.execute(sa.insert(removed_works).values(row))
