"""What a search is for, pasted or stored, and how its hits are shown."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tendrel.context import Context
from tendrel.contracts.bilingual import CONTEXT_TOKENS
from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import Language, declared_language, has_letters
from tendrel.queries.typed import Typed, read_typed
from tendrel.records import Excerpt, Method
from tendrel.requests import Query
from tendrel.store.files import Files, ServedRevision
from tendrel.store.properties import read_method
from tendrel.text.limits import QUERY_LIMIT, check_text
from tendrel.text.spelling import Spelling, fine_ids
from tendrel.text.tokens import Tokens
from tendrel.upkeep.upgrade import require_new_tokens

LONGEST_RESPELT = 1000
"""Only a query up to so many code points is sought in other spellings too, and without its own notes."""

_NOTE = re.compile("[(（༼][^()（）༼༽]*[)）༽]")


@dataclass(frozen=True)
class ParsedQuery:
    """A query as tokens, from `start` to `end`. For a stored span, `tokens` also has its neighbours."""

    method: Method
    cut: Callable[[int, int], str]
    tokens: Tokens
    start: int
    end: int
    spellings: list[Spelling]
    """What an exact search looks for: the query as it is written, then its other spellings."""
    languages: tuple[Language, ...] = ()
    """Those of the works to search, or none if any work may have it."""

    @classmethod
    def of(cls, context: Context, query: Query, typed: Typed | None = None) -> Self:
        """With `typed`, the query's text has been read already."""
        require_new_tokens(context)
        with context.database.autocommit() as connection:
            method = read_method(connection)
        if not (span := query.span):
            typed = typed or read_typed(context, query, query.text)
            _check(text := typed.text, typed.declared or query.language)
            texts = [text] if typed.declared else [text, *_respellings(text)]
            found = context.services.tokenizer.tokenize(texts, method.terms, typed.declared)
            spellings = _distinct(list(map(Spelling.of, texts, found)))
            return cls(
                method,
                lambda start, end: text[start:end],
                found[0],
                0,
                len(found[0]),
                spellings,
                typed.languages,
            )
        work = context.visible_works()[span.work]
        if not span.start < span.end <= work.characters:
            raise BadInputError(
                f"{span.work} has no range {span.start} to {span.end}: "
                f"it has {work.characters:,} code points."
            )
        stored, tokens = context.files.text(work.revision), context.files.tokens(work.revision)
        cut = stored.cut
        _check(written := cut(span.start, span.end), stored.language)
        start = int(np.searchsorted(tokens.ends, np.int32(span.start), "right"))
        end, first = int(np.searchsorted(tokens.starts, np.int32(span.end))), max(0, start - CONTEXT_TOKENS)
        window = tokens[first : end + CONTEXT_TOKENS], start - first, end - first
        if declared := stored.language and declared_language(written, stored.language):
            if start >= end:
                raise BadInputError(f"{span.work} has no syllable from {span.start} to {span.end}.")
            # By itself, a span has other sounds at its ends than it has among its neighbours.
            [own] = context.services.tokenizer.tokenize([written], (), declared)
            return cls(method, cut, *window, [Spelling.of(written, own)], (declared,))
        sought = Spelling.of_span(cut, tokens[start:end])
        texts = _respellings(sought.written)
        found = context.services.tokenizer.tokenize(texts) if texts else []
        spellings = _distinct([sought, *map(Spelling.of, texts, found)])
        return cls(method, cut, *window, spellings)

    @cached_property
    def sought(self) -> Tokens:
        return self.tokens[self.start : self.end]

    def excerpt(self, start: int, end: int) -> Excerpt:
        return excerpt(self.cut, self.tokens, start, end)


def excerpt(cut: Callable[[int, int], str], tokens: Tokens, start: int, end: int) -> Excerpt:
    start, end = tokens.span(start, end)
    return Excerpt(start=start, end=end, text=cut(start, end))


def in_context(files: Files, work: ServedRevision, start: int, end: int) -> dict[str, Any]:
    """The fields of a hit for a span of a work's tokens."""
    tokens, text = files.tokens(work.revision), files.text(work.revision)
    target = files.span(work, *tokens.span(start, end))
    shown = Language(work.language).rules.traits.THRESHOLDS.shown
    first, last = tokens.span(max(0, start - shown), min(len(tokens), end + shown))
    return {
        "target": target,
        "before": text.cut(first, target.start),
        "after": text.cut(target.end, last),
        "title": work.title,
        "date": work.date,
    }


def _respellings(text: str) -> list[str]:
    if len(text) > LONGEST_RESPELT:
        return []
    others = [other for language in Language for other in language.rules.folding.respellings(text)]
    return list(dict.fromkeys([text, *others, _without_inner_notes(text)]))[1:]


def _without_inner_notes(text: str) -> str:
    """A note at either end of a query is a part of what is sought."""
    parts = _NOTE.split(text)
    return "".join(parts) if has_letters(parts[0]) and has_letters(parts[-1]) else text


def _distinct(spellings: list[Spelling]) -> list[Spelling]:
    firsts: dict[bytes, Spelling] = {}
    for spelling in spellings:
        if len(spelling.tokens):
            firsts.setdefault(fine_ids(spelling.tokens).tobytes(), spelling)
    return list(firsts.values())


def _check(text: str, declared: Language | None) -> None:
    if len(text) > QUERY_LIMIT:
        raise TooLargeError(
            f"The query has {len(text):,} code points, and the limit is {QUERY_LIMIT:,}. "
            "Search for it in parts, or ingest it."
        )
    check_text(text, "The query", declared)
