"""Views: all of one work's parallels, gathered from the blocks, counted and sorted once, then mapped.

A view is only a cache. It is named for what it was made of, so any change to the library makes another.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tendrel.contracts.matches import SpanPairs
from tendrel.errors import DamagedError
from tendrel.options import Kind, Sort
from tendrel.runtime import checksums
from tendrel.runtime.arrays import Array, Columns, map_arrays, sort_order, write_arrays
from tendrel.store.blocks import read_parallels
from tendrel.store.cooccurrences import cooccurrences
from tendrel.store.files import Files, ServedRevision, file_name
from tendrel.store.ledger import BlockListing
from tendrel.store.stock import is_stock
from tendrel.store.visible_works import VisibleWorks

LAYOUT = 4
"""Raise it when `Rows`, or the rules of `stock`, change."""
SIMILARITY_STEPS = 10_000

PassAndModel = tuple[Kind, str | None]
"""A pass, and the model that it ran with."""


@dataclass(frozen=True, eq=False)
class Rows(Columns):
    """A work's parallels, in the order of `Sort.POSITION`. Spans are in code points."""

    source_start: Array
    source_end: Array
    partner: Array
    """An index into `View.partners`."""
    target_start: Array
    target_end: Array
    kind: Array
    origin: Array
    """An index into `View.origins`."""
    similarity: Array
    length: Array
    cooccurrences: Array
    stock: Array
    """uint8: 1 for stock wording."""
    by_length: Array
    by_target: Array
    by_similarity: Array


@dataclass(frozen=True)
class View:
    source: ServedRevision
    partners: list[ServedRevision]
    """The other works, in the order of their ids."""
    origins: list[PassAndModel]
    rows: Rows
    lacking: list[ServedRevision]
    """The works with which it has parallels that are left out, since their block is damaged."""
    file: tuple[Path, checksums.Version] | None = None
    """What `rows` are mapped from, if they are."""

    def is_sound(self) -> bool:
        """A mapping shows any later damage to its file."""
        try:
            return not self.file or checksums.check(self.file[0]) == self.file[1]
        except DamagedError:
            return False

    def order(self, sort: Sort) -> Array | None:
        """The rows in a sort's order, or None if that is their own."""
        return None if sort is Sort.POSITION else self.rows.arrays()[f"by_{sort}"]


def open_view(
    files: Files,
    visible: VisibleWorks,
    source: ServedRevision,
    listings: list[BlockListing],
    damaged: set[str],
) -> View:
    served = {work.revision: work for work in visible.works.values()}
    listings = [listing for listing in listings if listing.owner in served and listing.partner in served]
    missed = {
        it.partner if it.owner == source.revision else it.owner for it in listings if it.file in damaged
    }
    listings = [listing for listing in listings if listing.file not in damaged]
    involved = {revision for listing in listings for revision in (listing.owner, listing.partner)}
    partners = [work for work in visible.works.values() if work.revision in involved]
    origins = list(dict.fromkeys((listing.kind, listing.model) for listing in listings))

    # Readers who see different works count different co-occurrences, and each has a view of its own.
    audience = _digest(
        [part and sorted(part) for part in (visible.clearance.labels, visible.clearance.languages)]
    )
    name = file_name(source.revision, f"view-{audience}-{_digest([LAYOUT, *listings])}.arrow")
    view = View(
        source, partners, origins, Rows.empty(), [it for it in served.values() if it.revision in missed]
    )
    with suppress(DamagedError), files.blobs.caching(name) as path:
        return _mapped(view, path)
    rows = _gather(files, source, partners, origins, listings)
    # A full or read-only disk costs the next reader time, and no more.
    with suppress(OSError, DamagedError), files.blobs.caching(name) as path:
        for outdated in path.parent.glob(f"view-{audience}-*.arrow"):
            checksums.delete(outdated)
        write_arrays(path, rows.arrays())
        return _mapped(view, path)
    return replace(view, rows=rows)


def _mapped(view: View, path: Path) -> View:
    version = checksums.check(path)
    return replace(view, rows=Rows(**map_arrays(path)), file=(path, version))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def _gather(
    files: Files,
    source: ServedRevision,
    partners: list[ServedRevision],
    origins: list[PassAndModel],
    listings: list[BlockListing],
) -> Rows:
    blocks = [
        read_parallels(files, source.revision, (it for it in listings if (it.kind, it.model) == origin))
        for origin in origins
    ]
    origin: Array = np.repeat(np.arange(len(origins), dtype=np.uint8), np.array(list(map(len, blocks)), int))
    kinds = np.array([list(Kind).index(kind) for kind, _ in origins], np.uint8)

    def column(name: str) -> Array:
        """Joined only when it is needed, since millions of rows take longer to copy than to sort."""
        return np.concatenate([np.empty(0, np.int32), *(getattr(it, name) for it in blocks)])

    partner_of = np.zeros(max((work.revision for work in partners), default=0) + 1, np.int32)
    partner_revisions = np.array([work.revision for work in partners], np.int32)
    partner_of[partner_revisions] = range(len(partners))
    partner: Array = partner_of.take(column("target"))
    start, end, target_start, target_end = map(
        column, ("source_from", "source_to", "target_from", "target_to")
    )
    order = sort_order(start, end - start, partner, target_start, target_end - target_start, kinds[origin])
    start, end, partner, target_start, target_end, origin, length = (
        it.take(order) for it in (start, end, partner, target_start, target_end, origin, column("length"))
    )
    # Rounded as it is shown, so that a filter set to a value on the page keeps that row.
    steps = np.rint(column("similarity") * SIMILARITY_STEPS).astype(np.uint16).take(order)
    counts = cooccurrences(*files.tokens(source.revision).within(start, end))
    spans = SpanPairs(partner_revisions.take(partner), start, end, target_start, target_end)
    return Rows(
        source_start=start,
        source_end=end,
        partner=partner,
        target_start=target_start,
        target_end=target_end,
        kind=kinds[origin],
        origin=origin,
        similarity=steps / SIMILARITY_STEPS,
        length=length,
        cooccurrences=counts,
        stock=is_stock(files, source, spans, counts).view(np.uint8),
        by_length=_ordered(-length),
        by_target=_ordered(partner, target_start),
        by_similarity=_ordered(SIMILARITY_STEPS - steps),
    )


def _ordered(*keys: Array) -> Array:
    return sort_order(*keys).astype(np.int32)
