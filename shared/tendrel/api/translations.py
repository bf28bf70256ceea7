"""The part of `BaseLibrary` that works across languages."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"
# ruff: noqa: B027

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from tendrel.api.declaring import End, Start, change, query
from tendrel.language import Language, romanised
from tendrel.records import (
    Alignment,
    Counterpart,
    FixedPair,
    GlossaryEntry,
    Job,
    SentencePair,
)
from tendrel.requests import (
    EVERYTHING,
    GlossaryQuery,
    PairFix,
    Scope,
)

GLOSSARY_COLUMNS = ["term", "name", "language", "rendering", "count", "share", "title", "author", "citations"]

To = Annotated[Language | None, Field(description="The language of the works that are sought.")]
FromRow = Annotated[int, Field(ge=0, description="Leave out the rows before the one with this number.")]
FixId = Annotated[int, Field(description="The fix's `id`.")]


class TranslationMethods(ABC):
    @query(
        "works/{work}/counterparts", "queries.counterparts.list_counterparts", "translations", is_search=True
    )
    def counterparts(self, work: str, scope: Scope = EVERYTHING, *, to: To = None) -> list[Counterpart]:
        """The works in another language that may translate the same text, the likeliest first."""

    @abstractmethod
    def align(self, work: str, other: str) -> Job:
        """Queue the sentence alignment of two works in different languages, unless it is stored already."""

    @abstractmethod
    def remove_alignment(self, work: str, other: str) -> None:
        """Delete the stored alignment of two works. Their fixes stay, for when they are aligned again."""

    def romanise(self, text: str) -> str:
        """The text with its Tibetan in Wylie. Other scripts stay as they are."""
        return romanised(text)

    def in_script(self, text: str, language: str) -> str:
        """Sanskrit or Pāli in Devanāgarī. References and plainly English words stay as they are."""
        return Language(language).rules.romanisation.in_script(text)

    @query("works/{work}/alignments", "queries.alignments.list_alignments", "translations")
    def alignments(self, work: str) -> list[Alignment]:
        """A summary of each stored alignment of a work."""

    @query("works/{work}/alignments/{other}", "queries.alignments.list_sentences", "translations")
    def sentences(
        self, work: str, other: str, start: Start = 0, end: End = None, *, from_row: FromRow = 0
    ) -> Sequence[SentencePair]:
        """The stored alignment of two works, or its part in a range of the first."""

    @change("POST", "works/{work}/fixes/{other}", "ingest.aligning.fix_pair", "translations")
    def fix_pair(self, work: str, other: str, fix: PairFix) -> Job:
        """Pair two passages, in place of any fixes that they overlap. A job aligns the works around them."""

    @change("DELETE", "works/{work}/fixes/{other}", "ingest.aligning.undo_fix", "translations")
    def undo_fix(self, work: str, other: str, fix: FixId) -> Job:
        """Take back a fix. A job aligns the works without it."""

    @query("works/{work}/fixes/{other}", "queries.alignments.list_fixes", "translations")
    def fixes(self, work: str, other: str) -> list[FixedPair]:
        """The pairs that people have fixed in the alignment of two works, the oldest first."""

    def glossary(self, term: GlossaryQuery | str, **options: Any) -> list[GlossaryEntry]:
        """How each work or translator renders a term. `options` are fields of a `GlossaryQuery`."""
        fields = {"term": term} if isinstance(term, str) else term.model_dump(exclude_unset=True)
        return self._glossary(GlossaryQuery(**fields | options))

    @query(
        "glossary", "queries.glossary.list_glossary", "translations", is_search=True, columns=GLOSSARY_COLUMNS
    )
    def _glossary(self, asked: GlossaryQuery) -> list[GlossaryEntry]:
        """How each work or translator renders a term, how often and where, from the stored alignments."""
