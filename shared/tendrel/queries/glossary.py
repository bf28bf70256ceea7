"""How a term is rendered in each work or by each translator, counted in the stored alignments."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from tendrel.context import Context
from tendrel.contracts.bilingual import Regions
from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.queries.alignments import AlignedSentences
from tendrel.queries.search import find_term
from tendrel.records import GlossaryEntry, Rendered
from tendrel.requests import GlossaryQuery, Query
from tendrel.runtime import deadlines, notices
from tendrel.runtime.arrays import Array, groups
from tendrel.runtime.model_copies import ENCODER
from tendrel.store import alignments
from tendrel.store.files import ServedRevision
from tendrel.store.properties import read_method

LONGEST_TERM = 24
"""In characters or syllables."""
SPELLINGS_COMPARED = 30
LEAST_PAIRED = 0.5
"""If less of a work is paired, the rest is not left out but its own, as a commentary's prose is."""


class _Places(NamedTuple):
    """The places where one alignment renders the term by one wording."""

    source: ServedRevision
    target: ServedRevision
    sentences: AlignedSentences
    spans: Array
    """int[n, 5]: the row of the alignment, and in tokens the term and its rendering, which may be empty."""


def list_glossary(context: Context, asked: GlossaryQuery) -> list[GlossaryEntry]:
    pairs = _aligned_pairs(context, asked)
    sources = sorted({source.work for source, _ in pairs})
    query = Query(text=asked.term, language=asked.language, scheme=asked.scheme, include=sources)
    language, length, places = find_term(context, query)
    if length > LONGEST_TERM:
        raise BadInputError(
            f"A term has at most {LONGEST_TERM} characters or syllables. For a passage, search for "
            "its translation."
        )
    if not (pairs := [pair for pair in pairs if pair[0].language in language.family]):
        raise NotFoundError(
            f"No {language.english_name} work has been aligned with any of the works chosen. Choose the "
            f"works that render {asked.term}, and not those that have it, or align some first."
        )
    with context.database.autocommit() as connection:
        encoder = read_method(connection, terms=False).models[ENCODER]
    rows_of = dict(groups(places.revision))
    found: dict[tuple[str | None, str], dict[int | None, list[_Places]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for target, own_pairs in groupby((it for it in pairs if it[0].revision in rows_of), itemgetter(1)):
        by_source = [
            list(_renderings(context, source, target, places[rows_of[source.revision]], encoder))
            for source, _ in own_pairs
        ]
        for key, own in _each_once(by_source):
            found[target.work if asked.by == "work" else target.author, target.language][key].append(own)
    if not found:
        notices.tell(f"None of the aligned {language.english_name} works has {asked.term}.")
    return [
        entry
        for (name, _), wordings in sorted(
            found.items(), key=lambda it: (it[0][0] is None, it[0][0] or "", it[0][1])
        )
        for entry in _entries(context, asked, name, wordings)
    ]


def _aligned_pairs(context: Context, asked: GlossaryQuery) -> list[tuple[ServedRevision, ServedRevision]]:
    """Each stored alignment, in each direction whose second work may be counted."""
    visible = context.visible_works()
    served = {work.revision: work for work in visible.works.values()}
    with context.database.autocommit() as connection:
        stored = [(served[a], served[b]) for a, b in alignments.pairs(connection) if {a, b} <= served.keys()]
    chosen = {it for it in visible.within(asked) if asked.to in (None, it.language)}
    pairs = [
        it for pair in stored for it in (pair, pair[::-1]) if it[1] in chosen and visible.can_show(it[0])
    ]
    if not pairs:
        raise NotFoundError(
            f"{'None of these works has' if stored else 'No work has'} been aligned with a translation. A "
            "glossary is counted from alignments, so align some first."
        )
    return sorted(pairs, key=lambda pair: (pair[1].work, pair[0].work))


def _renderings(
    context: Context, source: ServedRevision, target: ServedRevision, places: Regions, encoder: str
) -> Iterator[tuple[int | None, _Places]]:
    """Yield each wording's key with its places. The key is None for the places that have no rendering."""
    deadlines.check()
    sentences = AlignedSentences(context, source.work, target.work)
    beads = sentences.beads_of(source)
    places = places[np.argsort(places.start)]
    rows = beads.rows_at(places.start)
    # Of a collection, only the part that this work translates says anything about it.
    is_pair = beads.is_pair
    low, high = beads.first_start[is_pair].min(initial=2**31 - 1), beads.first_end[is_pair].max(initial=0)
    is_counted = (rows >= 0) & (low <= places.start) & (places.start < high)
    if (beads.first_end - beads.first_start)[is_pair].sum() < LEAST_PAIRED * (int(high) - int(low)):
        is_counted &= is_pair[rows]
    if not len(places := places[is_counted]):
        return
    found = context.services.cross_aligner.renderings(places, target.revision, beads[is_pair], encoder)
    spans = np.column_stack([rows[is_counted], places.start, places.end, found.start, found.end])
    is_found = found.start < found.end
    for key, own in groups(found.equivalent[is_found]):
        yield key, _Places(source, target, sentences, spans[is_found][own])
    if not is_found.all():
        yield None, _Places(source, target, sentences, spans[~is_found])


def _each_once(by_source: list[list[tuple[int | None, _Places]]]) -> Iterator[tuple[int | None, _Places]]:
    """Several sources of one work lead to the same places. A rendering that any of them finds comes first."""
    counted_for: dict[int, int] = {}  # the source that has led to each token
    every = [(source, *it) for source, wordings in enumerate(by_source) for it in wordings]
    for source, key, own in sorted(every, key=lambda it: it[1] is None):
        spans = own.spans[:, 3:]
        if key is None:
            rows = own.sentences.beads_of(own.source)[own.spans[:, 0]]
            spans = np.column_stack([rows.second_start, np.maximum(rows.second_end, rows.second_start + 1)])
        places = [range(*it) for it in spans.tolist()]
        is_new = [all(counted_for.get(token, source) == source for token in it) for it in places]
        counted_for |= {token: source for it in compress(places, is_new) for token in it}
        if any(is_new):
            yield key, own._replace(spans=own.spans[is_new])


def _entries(
    context: Context, asked: GlossaryQuery, name: str | None, wordings: dict[int | None, list[_Places]]
) -> Iterator[GlossaryEntry]:
    """One group's entries: the commonest rendering first, and the places without one last."""
    spelt: dict[str | None, list[_Places]] = defaultdict(list)
    for key, own in wordings.items():
        spelling = None if key is None else _spelling(context, _first_places(own, SPELLINGS_COMPARED))
        spelt[spelling] += own
    counts = {spelling: sum(len(it.spans) for it in own) for spelling, own in spelt.items()}
    for spelling in sorted(counts, key=lambda it: (it is None, -counts[it], spelt[it][0].spans[0, 1])):
        work = spelt[spelling][0].target
        yield GlossaryEntry(
            term=asked.term,
            name=name,
            language=Language(work.language),
            rendering=spelling,
            count=counts[spelling],
            share=round(counts[spelling] / sum(counts.values()), 4),
            works=sorted({own.target.work for own in spelt[spelling]}),
            title=work.title if asked.by == "work" else None,
            author=work.author,
            places=[_rendered(context, *place) for place in _first_places(spelt[spelling], asked.places)],
        )


def _first_places(found: list[_Places], most: int) -> list[tuple[_Places, list[int]]]:
    return [(own, span) for own in found for span in own.spans[:most].tolist()][:most]


def _spelling(context: Context, places: list[tuple[_Places, list[int]]]) -> str:
    """The commonest of the shorter spellings, since the longer have endings, or are compounds."""
    files, language = context.files, Language(places[0][0].target.language)
    written = Counter(
        "".join(
            files.text(own.target.revision)
            .cut(*files.tokens(own.target.revision).span(*span[3:]))
            .split("\n")
        )
        for own, span in places
    )
    return min(written, key=lambda it: (len(it) > min(map(len, written)) + language.has_spaces, -written[it]))


def _rendered(context: Context, own: _Places, span: list[int]) -> Rendered:
    files, (row, start, end, there, there_end) = context.files, span
    sides = {it.work: it for it in own.sentences[row].sides if it}
    return Rendered(
        source=files.span(own.source, *files.tokens(own.source.revision).span(start, end)),
        target=files.span(own.target, *files.tokens(own.target.revision).span(there, there_end))
        if there < there_end
        else None,
        source_sentence=sides[own.source.work],
        target_sentence=sides.get(own.target.work),
    )
