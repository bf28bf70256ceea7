"""What rules find in real books: chapters, root text, first sources and the tree of an outline."""

from collections.abc import Iterator, Sequence
from random import Random

from benchmarks import books, reference
from benchmarks.measuring import report, scratch, write_sample
from tendrel.layers.ordering import longest_rising
from tendrel.library import Library
from tendrel.options import Layer, Pass
from tendrel.records import Section
from tendrel.requests import Book, LayerFilter, ParallelFilter
from tendrel_cli.wiring import open_library

PASSES = [Pass.LITERAL, Pass.LAYERS]
OTHER_CHAPTERS = {
    "D113": 27,
    "D107": 8,
    "D127": 40,
    "D4020": 21,
    "D4089": 8,
    "D3940": 19,
    "D95": 27,
}
OTHER_CHAPTERS |= {"T0262": 28, "T0475": 14, "T1564": 27, "T0278": 34, "T0665": 31}
"""Further works, with the number of chapters that each is usually said to have."""
COMMENTARIES = {
    "D3824": ("D3860", "D3842", "D3853", "D3829"),
    "D3947": ("P000028", "P000071"),
    "D3871": ("D3872", "D3874", "D3875"),
    "D4089": ("D4090", "D4091"),
    "D4020": ("D4026", "D4029"),
}
"""Each root text, with commentaries on it."""
OUTLINED_BOOKS, HEADINGS = 5, 20
SEED = 1


def structure() -> None:
    """Chapters of canonical works, root text and first sources with no dates, and the parents of headings."""
    with scratch() as folder, open_library(folder) as library:
        works = [
            *books.SCORED,
            *OTHER_CHAPTERS,
            *COMMENTARIES,
            *(it for own in COMMENTARIES.values() for it in own),
        ]
        modern = {
            it["id"]: it["text"]
            for split in ("train", "val", "test")
            for it in books.records(f"books-{split}")
        }
        texts = {it: modern.get(it) or reference.book(it).text for it in works}
        library.ingest(Book(id=work, text=text, passes=PASSES) for work, text in texts.items())
        for work, count in (books.SCORED | OTHER_CHAPTERS).items():
            found = [it for _, it in _descendants(library.outline(work)) if it.layer is Layer.CHAPTER]
            report(f"Chapters of {work}, of {count}", len(found))
        _root_text(library, "D3860", "D3824")
        for root, commentaries in COMMENTARIES.items():
            for work in commentaries:
                _first_sources(library, work, root)
        _outlines(library)


def _root_text(library: Library, work: str, root: str) -> None:
    """A span matches a verse if a parallel with the root covers half of it. The longest run counts."""
    parallels, places = list(library.all_parallels(work, ParallelFilter(include=[root]))), []
    for span in library.layers(work, LayerFilter(layer=["tsawa", "quotation"], sources=0)):
        shared = [(min(span.end, it.source.end) - max(span.start, it.source.start), it) for it in parallels]
        size, best = max(shared, key=lambda it: it[0])
        if 2 * size >= span.end - span.start:
            places.append((best.target.start + span.start - best.source.start, span.layer))
    layers = [places[it][1] for it in longest_rising([place for place, _ in places])]
    share = 100 * layers.count("tsawa") / len(layers)
    report(f"Of {len(layers)} spans of {work} that match {root} in order, root text", share, "%", least=90)


def _first_sources(library: Library, work: str, root: str) -> None:
    spans = library.layers(work, LayerFilter(layer=["tsawa", "quotation"], sources=10))
    lists = [works for it in spans if root in (works := [one.target.work for one in it.sources or ()])]
    share = 100 * sum(it[0] == root for it in lists) / len(lists)
    report(
        f"Of {len(lists)} spans of {work} with {root} among their sources, it is first", share, "%", least=95
    )


def _outlines(library: Library) -> None:
    """The validation books with the most sabche. A run of headings from each is written out, to label."""
    marked = sorted(books.books("val"), key=lambda it: -len(it.layers.get(Layer.SABCHE, ())))[:OUTLINED_BOOKS]
    library.ingest(Book(id=f"val-{it.id}", text=it.text, passes=[Pass.LAYERS]) for it in marked)
    announced = met = 0
    for book in marked:
        headings = [
            it for it in _descendants(library.outline(f"val-{book.id}")) if it[1].layer is Layer.SABCHE
        ]
        counted = [it for _, it in headings if it.parts]
        announced += len(counted)
        met += sum(len([one for one in it.sections if one.number]) == it.parts for it in counted)
        first = Random(f"{book.id} {SEED}").randrange(max(len(headings) - HEADINGS, 1))
        rows = [(f"{depth} {'?' * bool(it.doubt)}", it.title) for depth, it in headings]
        write_sample(f"outline-{book.id}-from-{first + 1}", rows[: first + HEADINGS])
    report(f"Of {announced:,} announced counts, those that the tree meets", 100 * met / announced, "%")


def _descendants(sections: Sequence[Section], depth: int = 1) -> Iterator[tuple[int, Section]]:
    for it in sections:
        yield depth, it
        yield from _descendants(it.sections, depth + 1)
