"""The part of `BaseLibrary` that compares whole works."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tendrel.api.declaring import query
from tendrel.records import Collation, CollationRow, Network, Overlap
from tendrel.requests import EVERYTHING, CollateBy, Label, OnlyDiffering, Scope, ShowsSpelling, Witnesses
from tendrel.runtime import notices
from tendrel.runtime.progress import Progress, no_progress

OVERLAPS = [
    *("book", "relation", "work", "title", "date", "share", "other_share", "similarity", "is_scattered"),
    *("citations", "other_citations"),
]
LINKS = ["source", "target", "reason", "relation", "parallels", "shared_characters", "share", "target_share"]
"""The columns of each list as a spreadsheet."""

Around = Annotated[Label | None, Field(description="Only the links of this work and of its editions.")]
TopLinks = Annotated[int, Field(ge=1, le=5000, description="How many links to give, the strongest first.")]
From = Annotated[
    int, Field(ge=0, description="Begin with the row that has this offset of the first witness.")
]


class WitnessMethods:
    @query("collation/rows", "witnesses.collation.list_readings", "witnesses", is_search=True, is_long=True)
    def collate(
        self,
        witnesses: Witnesses,
        *,
        by: CollateBy = None,
        spelling: ShowsSpelling = True,
        differing: OnlyDiffering = False,
        start: From = 0,
    ) -> Sequence[CollationRow]:
        """Two to fifty witnesses of a text as one table of readings, or its translations by sentence.

        Witnesses in different languages need a stored alignment.
        """

    @query("collation", "witnesses.collation.read_collation", "witnesses", is_search=True)
    def collation(
        self, witnesses: Witnesses, *, by: CollateBy = None, spelling: ShowsSpelling = True
    ) -> Collation:
        """A summary of the table that `collate` gives: its kinds of row, and how far the witnesses agree."""

    @query("works/{work}/contents", "witnesses.contents.list_contents", "witnesses", columns=OVERLAPS)
    def contents(self, work: str) -> list[Overlap]:
        """The known works that a book duplicates, contains, is a part of or has a long section of."""

    def network(
        self,
        scope: Scope = EVERYTHING,
        *,
        around: str | None = None,
        top: int = 200,
        progress: Progress = no_progress,
    ) -> Network:
        """Works by date, joined by who draws on whom. A whole canon takes minutes to count."""
        left = None
        while True:
            with notices.collecting() as told:
                found = self._network(scope, around=around, top=top)
            if not found.uncounted or (left and found.uncounted >= left):  # the library keeps changing
                break
            progress("counting", len(found.works) - (left := found.uncounted), len(found.works))
        for message in told:
            notices.tell(message)
        return found

    @query("network/works", "witnesses.network.read_network", "witnesses", is_search=True)
    def _network(self, scope: Scope = EVERYTHING, *, around: Around = None, top: TopLinks = 200) -> Network:
        """Works by date, joined by who draws on whom, with the editions of one text grouped.

        A large library is counted over several calls. Ask again for as long as `uncounted` falls.
        """
