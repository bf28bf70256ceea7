"""The language of a typed query, which Latin letters leave open."""

from collections.abc import Iterable
from typing import NamedTuple

from tendrel.context import Context
from tendrel.formats.schemes import likely_scheme, to_iast
from tendrel.language import Language, declared_language, has_letters, listed_languages, main_language
from tendrel.queries.occurrences import find_occurrences
from tendrel.requests import Query
from tendrel.runtime import notices
from tendrel.store.files import ServedRevision
from tendrel.text.limits import QUERY_LIMIT
from tendrel.text.spelling import Spelling

LONG_WORDS_OF_A_PHRASE = 2
"""With so many long words, a query that Tibetan works do not have is no name or loan in Wylie."""


class Typed(NamedTuple):
    text: str
    """In the script in which it is sought."""
    declared: Language | None = None
    """What the tokeniser must be told."""
    is_certain: bool = True
    """If it is not, every language of the family is searched."""

    @property
    def languages(self) -> tuple[Language, ...]:
        """Those of the works to search, or none if any work may have it."""
        if not self.declared:
            return ()
        return (self.declared,) if self.is_certain else self.declared.family


def read_typed(context: Context, query: Query, text: str) -> Typed:
    if len(text) > QUERY_LIMIT:
        return Typed(text)
    typed = _read(context, query, text)
    if typed.declared and not query.scheme and (scheme := likely_scheme(text)):
        notices.tell(
            f"The query looks like {scheme}, but is read as IAST. If it is not IAST, name its scheme."
        )
    return typed


def _read(context: Context, query: Query, text: str) -> Typed:
    named = query.language
    if query.scheme:
        text = to_iast(text, query.scheme)
    is_meant = query.scheme or (query.to and query.to.is_declared and not _is_plainly_other(text))
    if is_meant and not named:
        first = query.to if query.to and query.to.is_declared else _first_declared()
        return Typed(text, declared_language(text, first), is_certain=False)
    if has_letters(text) or (named and named.is_declared):
        return Typed(text, declared_language(text, named), is_certain=named is not None)
    if named:
        rules = named.rules.romanisation
        return Typed(rules.query_in_script(text) or rules.term_in_script(text, 0) or text)
    return _guess(context, query, text)


def in_script(text: str) -> str:
    """A query in Latin letters, in the script of the first language whose romanisation it is."""
    if has_letters(text):
        return text
    return next(filter(None, (it.rules.romanisation.query_in_script(text) for it in Language)), text)


def _first_declared() -> Language:
    return next(it for it in Language if it.is_declared)


def _is_plainly_other(text: str) -> bool:
    return _first_declared().rules.romanisation.long_words(text) is None and in_script(text) != text


def _guess(context: Context, query: Query, text: str) -> Typed:
    """What could be Wylie and Sanskrit alike, as `bla ma` and `padma` could, goes by the works to search."""
    converted, language = in_script(text), _first_declared()
    if (long_words := language.rules.romanisation.long_words(text)) is None:
        return Typed(converted)
    visible, converts = context.visible_works(), converted != text
    with notices.collecting():  # the search itself says which works it leaves out
        searched = [] if query.to else visible.within(query)
    languages = {work.language for work in searched}
    if languages.isdisjoint(language.family):
        is_wylie = converts and (
            long_words < LONG_WORDS_OF_A_PHRASE or _occurs(context, converted, visible.works.values())
        )
        return Typed(converted if is_wylie else text)
    names = listed_languages(language.family)
    # Without long words no exact hit is asked for, since a particle, a near hit or a pattern may be meant.
    if converts and (
        (not long_words and main_language(converted) in languages) or _occurs(context, converted, searched)
    ):
        notices.tell(f"The query is read as Wylie. If it is {names}, name its language.")
        return Typed(converted)
    notices.tell(f"The query is read as {names}. To search only one, or for Wylie, name its language.")
    return Typed(text, language, is_certain=False)


def _occurs(context: Context, text: str, works: Iterable[ServedRevision]) -> bool:
    [tokens] = context.services.tokenizer.tokenize([text])
    damaged = context.visible_works().damaged
    among = [work.revision for work in works if work.revision not in damaged]
    return bool(len(tokens) and len(find_occurrences(context, [Spelling.of(text, tokens)], among)))
