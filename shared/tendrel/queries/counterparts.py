"""The works in another language that translate the same text as one."""

from dataclasses import replace

from tendrel.context import Context
from tendrel.contracts.matches import Neighbourhood
from tendrel.errors import BadInputError, ConflictError
from tendrel.language import Language, LanguagePair
from tendrel.options import Profile
from tendrel.queries.translations import check_translated, indexed, works_in
from tendrel.records import Counterpart
from tendrel.requests import Scope
from tendrel.runtime import notices
from tendrel.store.properties import read_method
from tendrel.upkeep.upgrade import require_new_tokens

FEW_PASSAGES = 400
MOST_PASSAGES = 4000
TOKENS_PER_PASSAGE = 100
"""One passage is sampled for so many tokens, which is enough to meet each short text of a collection."""
NEAREST = Neighbourhood(limit=16, min_score=0.35, max_occurrences=32, needs_support=False)
MOST_NEIGHBOURS, MOST_HITS = 128, 64_000
"""A short text asks for more neighbours, since vast works take the first. Of 70 listed pairs that are not
scored, 16 neighbours put 57 first, 64 put 61, and 128 or 256 put 63."""
LEAST_SCORE = 0.001


def list_counterparts(context: Context, work: str, scope: Scope, to: Language | None) -> list[Counterpart]:
    require_new_tokens(context)
    source = context.visible_works()[work]
    language, tokens = Language(source.language), context.files.tokens(source.revision)
    if (to := to or _usual_partner(context, scope, language)) in language.family:
        raise BadInputError(
            f"{work} is in {language.english_name}, which has literal parallels with {to.english_name}. "
            "List its related works."
            if to is not language
            else f"{work} is in {to.english_name} itself. Within a language, list its related works."
        )
    works = works_in(context, scope, to)
    with context.database.autocommit() as connection:
        method = read_method(connection, terms=False)
    check_translated(context, method, LanguagePair(language, to))
    if not (among := indexed(context, method, to, list(works))):
        raise ConflictError(
            f"No {to.english_name} work has been indexed by meaning. Add them again with every pass, to a "
            "library of the default profile."
        )
    collection = method.collection(to)
    [passages] = context.services.embedder.passages([tokens], language, collection.model, Profile.DEFAULT)
    if not len(passages):
        return []
    wanted = min(MOST_PASSAGES, max(FEW_PASSAGES, len(tokens) // TOKENS_PER_PASSAGE))
    passages = passages[:: -(-len(passages) // wanted)]
    rule = replace(NEAREST, limit=min(MOST_NEIGHBOURS, max(NEAREST.limit, MOST_HITS // len(passages))))
    hits = context.services.vectors.neighbours(collection.name, passages, None, among, rule)
    found = context.services.cross_aligner.counterparts(source.revision, len(passages), hits)
    counterparts = []
    columns = (column.tolist() for column in found[found.score >= LEAST_SCORE].arrays().values())
    for revision, first, last, score, share in zip(*columns, strict=True):
        other, (start, end) = works[revision], map(int, context.files.tokens(revision).offsets(first, last))
        counterparts.append(
            Counterpart(
                work=other.work,
                title=other.title,
                category=other.category,
                score=round(score, 4),
                share=round(share, 4),
                start=start,
                end=end,
                ref=context.files.text(revision).cite(other.work, start),
            )
        )
    return counterparts


def _usual_partner(context: Context, scope: Scope, language: Language) -> Language:
    """The language to look in if none is named: the usual other one, unless the scope has no work in it."""
    with notices.collecting():  # the search itself says which works it leaves out
        present = {work.language for work in context.visible_works().within(scope)}
    choices = (language.other, *Language)
    return next((it for it in choices if it in present and it not in language.family), language.other)
