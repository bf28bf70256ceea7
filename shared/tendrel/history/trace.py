"""One passage through every work that has it. It asks the index, since the commonest have no stored pairs."""

from collections.abc import Iterator
from typing import NamedTuple

from tendrel.context import Context
from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import Language
from tendrel.queries.parsing import ParsedQuery
from tendrel.queries.search import search
from tendrel.queries.translations import READ_WHOLE, indexed
from tendrel.queries.wording import Wording, differences
from tendrel.records import Attestation, Hit, Method
from tendrel.requests import Query, Scope, Tracing
from tendrel.runtime import notices
from tendrel.store.files import ServedRevision
from tendrel.store.framing import is_quotation
from tendrel.store.text import StoredText
from tendrel.text.dates import middle_year

MOST_PLACES = 5000
TRANSLATIONS = 30
"""The best so many places in each other language are looked at."""


class _Place(NamedTuple):
    work: ServedRevision
    hit: Hit

    @property
    def order(self) -> tuple[bool, int, str, int]:
        year = middle_year(self.work.date)
        return year is None, year or 0, self.work.work, self.hit.target.start


def trace_passage(context: Context, asked: Tracing) -> list[Attestation]:
    fields = {*Scope.model_fields, "text", "span", "language", "scheme", "min_score"}
    query = Query(**{name: getattr(asked, name) for name in fields})
    parsed, visible = ParsedQuery.of(context, query), context.visible_works()
    if len(hits := search(context, query, 0)) > MOST_PLACES:
        raise TooLargeError(
            f"The library has this wording in {len(hits):,} places, and a trace has {MOST_PLACES:,} at most. "
            "Trace a longer passage, or choose fewer works."
        )
    found = [*hits, *(_in_other_languages(context, query, parsed) if asked.translations else ())]
    places = sorted(
        _without_overlaps([_Place(visible[it.target.work], it) for it in found]), key=lambda it: it.order
    )
    if undated := len({it.work for it in places if middle_year(it.work.date) is None}):
        notices.tell(f"Works that have no date come last, in the order of their ids: {undated:,}.")
    traced, wordings = _wording_of(context, query, parsed), dict[object, int]()
    return [_attestation(context, place, traced, wordings) for place in places]


def _in_other_languages(context: Context, query: Query, parsed: ParsedQuery) -> Iterator[Hit]:
    works, own = context.visible_works().within(query), parsed.sought.language
    for language in sorted({Language(it.language) for it in works} - {own, *parsed.languages}):
        theirs = [it for it in works if it.language == language]
        if language in own.family:
            yield from search(context, query.model_copy(update={"to": language}), 0)
        elif readable := _readable(context, parsed.method, language, theirs):
            chosen = {"to": language, "top": TRANSLATIONS, "term": False, "include_category": []}
            try:
                hits = search(context, query.model_copy(update=chosen | {"include": readable}), 0)
            except BadInputError as error:
                notices.tell(f"{language.english_name} is left out. {error}")
                continue
            yield from (hit for hit in hits if hit.convincing)


def _readable(context: Context, method: Method, language: Language, works: list[ServedRevision]) -> list[str]:
    """Works without vectors would be read from end to end, which takes minutes in a canon."""
    known = set(indexed(context, method, language, [it.revision for it in works]))
    others = [it for it in works if it.revision not in known]
    if sum(it.characters for it in others) <= READ_WHOLE:
        return [it.work for it in works]
    notices.tell(
        f"{language.english_name} works that have not had the vectors pass are not searched for a "
        f"translation: {len(others):,}. Add them again with that pass."
    )
    return [it.work for it in works if it.revision in known]


def _without_overlaps(places: list[_Place]) -> Iterator[_Place]:
    """Of the hits that overlap in one work, the best."""
    kept: dict[int, list[tuple[int, int]]] = {}
    for place in sorted(places, key=lambda it: (it.hit.kind != "exact", -it.hit.score)):
        span, taken = place.hit.target, kept.setdefault(place.work.revision, [])
        if not any(start < span.end and span.start < end for start, end in taken):
            taken.append((span.start, span.end))
            yield place


def _wording_of(context: Context, query: Query, parsed: ParsedQuery) -> Wording:
    if query.span:
        return Wording(context.files.text(context.visible_works()[query.span.work].revision), parsed.sought)
    return Wording(StoredText.of(parsed.cut(0, 2**31), []), parsed.sought)


def _attestation(
    context: Context, place: _Place, traced: Wording, wordings: dict[object, int]
) -> Attestation:
    work, hit = place
    theirs = Wording.of(context.files, work.revision, hit.target.start, hit.target.end)
    is_translation = theirs.tokens.language is not traced.tokens.language
    changes = [] if is_translation or hit.kind == "exact" else differences(traced, theirs)
    is_same = not (is_translation or changes)
    return Attestation(
        target=hit.target,
        date=work.date,
        title=work.title,
        score=hit.score,
        year=middle_year(work.date),
        author=work.author,
        language=work.language,
        kind="translation" if is_translation else hit.kind,
        wording=wordings.setdefault(is_same or (work.language, *theirs.ids), len(wordings) + 1),
        quoted=is_quotation(context.files, work, hit.target.start, hit.target.end),
        differences=changes,
    )
