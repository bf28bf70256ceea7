"""The known works in a book, and where in it they are."""

from tendrel.context import Context
from tendrel.contracts.matches import SpanPairs
from tendrel.options import Pass
from tendrel.records import Overlap, Place
from tendrel.runtime import notices
from tendrel.store import faults, ledger
from tendrel.store.blocks import read_parallels
from tendrel.store.files import Files, ServedRevision
from tendrel.witnesses.overlaps import Copy, find_copies


def list_contents(context: Context, work: str) -> list[Overlap]:
    """It reads the blocks and makes no view, since it is asked of each new book as its job ends."""
    visible = context.visible_works()
    book, served = visible[work], {it.revision: it for it in visible.works.values()}
    with context.database.reading() as connection:
        listings, damaged = ledger.listings(connection, book.revision), faults.files(connection)
        is_compared = bool({Pass.LITERAL, Pass.SEMANTIC} & set(ledger.passes_done(connection, book.revision)))
    listings = [it for it in listings if it.owner in served and it.partner in served]
    if not is_compared:
        notices.tell(f"{book.work} has not been searched for parallels, so its contents are not known yet.")
    if any(it.file in damaged for it in listings):
        notices.tell(
            f"Some of the works in {book.work} may be left out until a damaged file has been repaired. "
            "Verifying the library shows how."
        )
    found = read_parallels(context.files, book.revision, (it for it in listings if it.file not in damaged))
    pairs = SpanPairs(found.target, found.source_from, found.source_to, found.target_from, found.target_to)
    copies = [it for it in find_copies(book, served, pairs, found.similarity) if visible.can_show(it.other)]
    copies.sort(key=lambda it: (it.relation not in ("duplicates", "part_of"), it.places[0, 0], it.other.work))
    return [_overlap(context.files, book, it) for it in copies]


def _overlap(files: Files, book: ServedRevision, copy: Copy) -> Overlap:
    def cite(work: ServedRevision, start: int, end: int) -> str:
        text = files.text(work.revision)
        return text.cite_range(work.work, start, end) or text.cite(work.work, start)

    return Overlap(
        book=book.work,
        relation=copy.relation,
        work=copy.other.work,
        title=copy.other.title,
        date=copy.other.date,
        share=round(copy.share, 4),
        other_share=round(copy.other_share, 4),
        similarity=round(copy.similarity, 4),
        is_scattered=copy.is_scattered,
        places=[
            Place(
                start=start,
                end=end,
                citation=cite(book, start, end),
                other_start=other_start,
                other_end=other_end,
                other_citation=cite(copy.other, other_start, other_end),
            )
            for start, end, other_start, other_end in copy.places.tolist()
        ],
    )
