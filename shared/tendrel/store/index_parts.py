"""The manifests of the indexes of a library whose files are in a bucket. Only PostgreSQL has such rows."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from tendrel.store import clock
from tendrel.store.schema import index_manifests as manifests
from tendrel.store.schema import index_parts as parts

GRACE_SECONDS = 3600.0
"""How long an unlisted part stays in the bucket: as long as a worker waits for a service."""
BUILD_SECONDS = 6 * 3600.0
"""The longest that a part may take to be built and stored."""

_LISTED = parts.c.unlisted_at.is_(None)


def manifest_names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(manifests.c.name)))


def version(connection: Connection, manifest: str) -> int:
    """It rises with each change, and is 0 before the first."""
    return connection.scalar(select(manifests.c.version).where(manifests.c.name == manifest)) or 0


def read(connection: Connection, manifest: str) -> tuple[int, dict[str, Any]]:
    """A manifest's version, and its `parts`, `empty` revisions and `lost` ones."""
    if not (row := connection.execute(select(manifests).where(manifests.c.name == manifest)).first()):
        return 0, {"parts": [], "empty": [], "lost": []}
    query = select(parts.c.name, parts.c.size, parts.c.revisions, parts.c.files).order_by(parts.c.name)
    listed = connection.execute(query.where(parts.c.manifest == manifest, _LISTED)).mappings()
    return row.version, {"parts": list(map(dict, listed)), "empty": row.empty, "lost": row.lost}


def announce(connection: Connection, manifest: str, name: str) -> None:
    """Enter a part that is about to be built. Unless it is listed in time, it expires."""
    row = {"name": name, "manifest": manifest, "size": 0, "revisions": [], "files": []}
    connection.execute(insert(parts).values(**row, unlisted_at=clock.now(connection) + BUILD_SECONDS))
    _enter(connection, manifest)


def abandon(connection: Connection, names: Collection[str]) -> None:
    """Let parts that were never listed expire at once. One whose listing was committed after all stays."""
    never_listed = parts.c.name.in_(names), parts.c.size == 0, ~_LISTED
    connection.execute(update(parts).where(*never_listed).values(unlisted_at=0))


def _enter(connection: Connection, manifest: str) -> None:
    from sqlalchemy.dialects import postgresql  # which an embedded library need not load

    first = postgresql.insert(manifests).values(name=manifest, version=0, empty=[], lost=[])
    connection.execute(first.on_conflict_do_nothing())


def lock(connection: Connection, manifest: str) -> dict[str, Any]:
    """Keep other writers from a manifest until the transaction ends, and read it."""
    _enter(connection, manifest)
    connection.execute(select(manifests.c.name).where(manifests.c.name == manifest).with_for_update())
    return read(connection, manifest)[1]


def write(connection: Connection, manifest: str, contents: Mapping[str, Any]) -> bool:
    """Change a locked manifest, unless a new part was announced so long ago that it may be deleted soon."""
    now, own = clock.now(connection), parts.c.manifest == manifest
    present = {part["name"]: part for part in read(connection, manifest)[1]["parts"]}
    wanted = {part["name"]: part for part in contents["parts"]}
    new = wanted.keys() - present.keys()
    recent = select(parts.c.name).where(parts.c.name.in_(new), parts.c.unlisted_at > now)
    if set(connection.scalars(recent)) != new:
        return False
    for name, part in wanted.items():
        if part != present.get(name):
            connection.execute(update(parts).where(parts.c.name == name).values(**part, unlisted_at=None))
    connection.execute(update(parts).where(own, _LISTED, parts.c.name.not_in(wanted)).values(unlisted_at=now))
    row = update(manifests).where(manifests.c.name == manifest)
    connection.execute(
        row.values(version=manifests.c.version + 1, empty=contents["empty"], lost=contents["lost"])
    )
    return True


def expired(connection: Connection, manifest: str | None = None) -> list[str]:
    """The unlisted parts that no query reads any longer, of one manifest or of all."""
    query = select(parts.c.name).where(parts.c.unlisted_at < clock.now(connection) - GRACE_SECONDS)
    return list(connection.scalars(query.where(parts.c.manifest == manifest) if manifest else query))


def forget(connection: Connection, part: str) -> None:
    connection.execute(delete(parts).where(parts.c.name == part))
