"""Searching for a pattern. Each of its wordings is found as an exact search finds it, and they are joined."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tendrel.context import Context
from tendrel.contracts.matches import Places, SpanMatches
from tendrel.errors import BadInputError, TooLargeError
from tendrel.formats.schemes import to_iast
from tendrel.lang import Seam
from tendrel.language import listed_languages
from tendrel.options import Scheme
from tendrel.queries.occurrences import find_occurrences
from tendrel.queries.parsing import ParsedQuery
from tendrel.queries.typed import Typed, in_script, read_typed
from tendrel.requests import Query
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.threads import parallel_map
from tendrel.store.files import Files, ServedRevision, batches_of
from tendrel.text.pattern_matching import WordingPlaces, match
from tendrel.text.pattern_seams import seams_in
from tendrel.text.patterns import Wording, is_punctuation, parse, wordings_in
from tendrel.text.spelling import Spelling
from tendrel.text.tokens import Tokens, code_points

MOST_WORDINGS = 32
"""Each may take a scan of the library."""
BATCH_TOKENS = 4_000_000
"""Works are matched about so many tokens at a time, since a gap may let a hit begin at every one of them."""


class _UnreadableError(Exception):
    def __init__(self, stretch: str) -> None:
        self.stretch = stretch


class ParsedPattern:
    def __init__(self, context: Context, query: Query) -> None:
        if query.scheme is Scheme.VELTHUIS:
            raise BadInputError("A pattern cannot be in Velthuis, whose dots would be its signs. Use IAST.")
        self._context, self._scheme, text = context, query.scheme, query.text
        self._whole = read_typed(context, query, re.sub(r"[][.?*|(){}^\d,]|~(?=\s*\d)", " ", text))
        self.searched = self._whole.languages
        """The languages of the works to search, or none if any work may have it."""
        self._stretches: dict[str, ParsedQuery] = {}
        try:
            self._pattern = parse(text, self._count_tokens)
        except _UnreadableError as error:
            self._check_seams(text, beside=error.stretch)  # a part of a syllable cannot be read either
            raise _unreadable(error.stretch) from error
        if len(wordings := wordings_in(self._pattern)) > MOST_WORDINGS:
            raise TooLargeError(
                f"The pattern has {len(wordings)} wordings, and the limit is {MOST_WORDINGS}."
            )
        self._check_seams(text)
        typed = self._spellings_in_one_script()
        self._spellings = {wording: self._spellings_of(wording, typed[wording.text]) for wording in wordings}
        used = (language for it in typed.values() for language in it.languages_used())
        self.languages = {*used, *self.searched}

    def find(self, works: Sequence[ServedRevision], *, strict: bool) -> SpanMatches:
        works = sorted(works)
        among = [work.revision for work in works]

        def find_wording(spellings: list[Spelling]) -> tuple[Array, Array]:
            return _on_one_line(find_occurrences(self._context, spellings, among, strict=strict))

        places = dict(zip(self._spellings, parallel_map(find_wording, self._spellings.values()), strict=True))
        spans = [(np.empty(0, np.int64), np.empty(0, np.int64))]
        spans += (self._match(places, batch, strict) for batch in batches_of(works, BATCH_TOKENS))
        starts, ends = map(np.concatenate, zip(*spans, strict=True))
        return SpanMatches(
            target=(starts >> 32).astype(np.int32),
            source_start=np.zeros(len(starts), np.int32),
            source_end=np.zeros(len(starts), np.int32),
            target_start=starts.astype(np.int32),
            target_end=ends.astype(np.int32),
            similarity=np.ones(len(starts), np.float32),
            length=(ends - starts).astype(np.int32),
        )

    def _match(
        self, places: WordingPlaces, works: Sequence[ServedRevision], strict: bool
    ) -> tuple[Array, Array]:
        if strict:
            bounds = [(work.revision << 32) + _unpunctuated(self._context.files, work) for work in works]
        else:
            bounds = [(work.revision << 32) + np.array([[0, work.tokens]]) for work in works]
        return match(self._pattern, places, *np.concatenate(bounds).T)

    def _check_seams(self, text: str, beside: str = "") -> None:
        """Refuse what the language cannot answer rightly: anywhere, or only `beside` one stretch."""
        if not (language := self._whole.declared):
            return
        for before, sign, after in seams_in(text):
            if beside.strip() in before or beside.strip() in after:
                seam = Seam(self._in_iast(before), sign, self._in_iast(after))
                if fault := language.rules.sandhi.seam_fault(seam):
                    shown = "…".join(filter(None, (before.strip()[-20:], after.strip()[:20])))
                    raise BadInputError(f"At “{shown}”, the pattern {fault}")

    def _in_iast(self, text: str) -> str:
        return to_iast(text, self._scheme) if self._scheme else text

    def _count_tokens(self, text: str) -> int:
        """Punctuation has none. Any other sign that no hit would have is a slip."""
        if is_punctuation(text):
            return 0
        if text not in self._stretches:
            try:
                stretch = self._parsed(self._in_iast(text))
            except BadInputError as error:
                raise _UnreadableError(text) from error
            if re.search("[0-9]" if self._whole.declared else "[A-Za-z0-9]", stretch.cut(0, 2**31)):
                raise _UnreadableError(text)
            self._stretches[text] = stretch
        return len(self._stretches[text].tokens)

    def _parsed(self, text: str) -> ParsedQuery:
        typed = self._whole._replace(text=text) if self._whole.declared else Typed(in_script(text))
        return ParsedQuery.of(self._context, Query(text=text), typed)

    def _spellings_in_one_script(self) -> dict[str, Tokens]:
        """Each stretch's tokens, with its script judged by the whole pattern: in 經.云, 云 is not 雲."""
        texts = [it.cut(0, 2**31) for it in self._stretches.values()]
        parts = [it.tokens for it in self._stretches.values()]
        offsets, firsts = (np.cumsum([0, *map(len, it)]).tolist() for it in (texts, parts))
        moved = [
            replace(it, starts=it.starts + by, ends=it.ends + by)
            for it, by in zip(parts, offsets, strict=False)
        ]
        flags = Spelling.of("".join(texts), Tokens.concatenate(moved)).tokens.flags
        return {
            text: replace(tokens, flags=flags[first : first + len(tokens)])
            for text, tokens, first in zip(self._stretches, parts, firsts, strict=False)
        }

    def _spellings_of(self, wording: Wording, tokens: Tokens) -> list[Spelling]:
        stretch = self._stretches[wording.text]
        written = stretch.cut(int(tokens.starts[wording.start]), int(tokens.ends[wording.end - 1]))
        if wording.end - wording.start < len(tokens):
            stretch = self._parsed(written)
        return [Spelling(tokens[wording.start : wording.end], written), *stretch.spellings[1:]]


def _unreadable(text: str) -> BadInputError:
    return BadInputError(
        f"In the pattern, “{text.strip()[:40]}” cannot be read as {listed_languages()}. "
        "If it is in Latin letters, name its language."
    )


def _on_one_line(places: Places) -> tuple[Array, Array]:
    line = places.revision.astype(np.int64) << 32
    order = np.argsort(line + places.start, kind="stable")
    return (line + places.start)[order], (line + places.end)[order]


def _unpunctuated(files: Files, work: ServedRevision) -> Array:
    """int64[n, 2]: the runs of a work's tokens that only line breaks and the joints of a word interrupt."""
    tokens, points = files.tokens(work.revision), files.text(work.revision).points
    apart = np.flatnonzero(tokens.starts[1:] > tokens.ends[:-1])
    starts, ends = tokens.ends[apart], tokens.starts[apart + 1]
    joints = code_points("\r\n" + "".join(it.rules.letters.JOINER for it in tokens.languages_used()))
    is_mark = ~np.isin(points[ranges(starts, ends)], joints)
    cuts = np.unique(np.repeat(apart + 1, ends - starts)[is_mark])
    return np.column_stack([np.append(0, cuts), np.append(cuts, len(tokens))])
