"""The part of `BaseLibrary` that tells the history of a passage."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from tendrel.api.declaring import query
from tendrel.records import Attestation, CitedWork, QuotedPassage
from tendrel.requests import EVERYTHING, Scope, Tracing

MOST_PASSAGES = 200
_SPAN = ("work", "revision", "citation", "start", "end", "text")
ATTESTATIONS = [
    *("date", "year", "title", "author", "language"),
    *(f"target.{it}" for it in _SPAN),
    *("score", "kind", "wording", "quoted", "changes"),
]
CITED = ["name", "count", "status", "work", "title", "candidate_ids", "citations"]
QUOTED = ["count", *(f"source.{it}" for it in _SPAN), "title", "date", "secondhand", "work_ids"]
"""The columns of each list as a spreadsheet."""

Top = Annotated[int, Field(ge=1, le=MOST_PASSAGES, description="How many passages to list.")]


class HistoryMethods:
    def trace(self, passage: Tracing | str, **options: Any) -> Sequence[Attestation]:
        """A passage in every work that has it, the earliest first. `options` are fields of a `Tracing`."""
        fields = {"text": passage} if isinstance(passage, str) else passage.model_dump(exclude_unset=True)
        return self._trace(Tracing(**fields | options))

    @query(
        "trace", "history.trace.trace_passage", "history", is_search=True, verb="POST", columns=ATTESTATIONS
    )
    def _trace(self, asked: Tracing) -> list[Attestation]:
        """A passage in every work that has it, reworded or translated too, the earliest first."""

    @query("works/{work}/cited", "history.cited.list_cited", "history", is_search=True, columns=CITED)
    def cited(self, work: str) -> list[CitedWork]:
        """The works that a book names, the most often named first, with those that the library lacks."""

    @query("works/{work}/quoted", "history.quoted.list_quoted", "history", is_search=True, columns=QUOTED)
    def quoted(self, work: str, scope: Scope = EVERYTHING, *, top: Top = 20) -> list[QuotedPassage]:
        """The passages of a work that the most works quote. The scope chooses the works that are counted."""

    @query("quoted", "history.quoted.list_most_quoted", "history", is_search=True, columns=QUOTED)
    def most_quoted(self, scope: Scope = EVERYTHING, *, top: Top = 20) -> list[QuotedPassage]:
        """The library's passages that the most works quote. The scope chooses the works that count."""
