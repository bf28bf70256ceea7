"""The works that a library serves to one reader at one moment."""

import difflib
from collections.abc import Iterable

from sqlalchemy import Connection, select

from tendrel.errors import BadInputError, NotFoundError
from tendrel.language import Language
from tendrel.requests import Scope
from tendrel.runtime import notices
from tendrel.store import faults
from tendrel.store.access import UNRESTRICTED, Clearance
from tendrel.store.files import ServedRevision
from tendrel.store.properties import has_aliases
from tendrel.store.schema import RevisionState, is_visible, revisions, works
from tendrel.text.dates import middle_year
from tendrel.text.ids import work_key
from tendrel.text.names import has_part

NAMED_WORKS = 5


class VisibleWorks:
    """The served works that a caller may see. `works` is in the order of their ids."""

    def __init__(self, connection: Connection, clearance: Clearance = UNRESTRICTED) -> None:
        r = revisions.c
        details = works.c["title", "category", "author", "date"]
        query = select(*r["id", "work", "number", "characters", "language"], *details).add_columns(r.tokens)
        shown = r.state == RevisionState.CURRENT, is_visible(clearance)
        rows = connection.execute(query.join(works).where(*shown))
        self.clearance = clearance
        self.works = {row.work: ServedRevision(*row) for row in sorted(rows, key=lambda row: row.work)}
        self.damaged = faults.lost_revisions(connection)
        """The revisions that cannot be read."""
        self._aliases = has_aliases(connection)
        self._by_key = {work_key(work, self._aliases): served for work, served in self.works.items()}
        self._categories = {served.category for served in self.works.values() if served.category}
        self._authors = {served.author for served in self.works.values()}

    def __getitem__(self, work: str) -> ServedRevision:
        if not (served := self.works.get(work) or self._by_key.get(work_key(work, self._aliases))):
            raise self.missing(work)
        return served

    def __contains__(self, work: str) -> bool:
        return work_key(work, self._aliases) in self._by_key

    def bilingual(self, work: str, other: str) -> tuple[ServedRevision, ServedRevision]:
        """Two works of different languages, in the order of the languages."""
        one, another = sorted((self[work], self[other]), key=lambda it: Language(it.language).number)
        if one.language == another.language:
            raise BadInputError(
                f"{work} and {other} are both in {Language(one.language).english_name}, and an alignment is "
                "of works in two languages. Within a language, collate them, or list their parallels."
            )
        if another.language in Language(one.language).family:
            raise BadInputError(
                f"{work} and {other} are in languages so close that they have literal parallels. List those."
            )
        return one, another

    def missing(self, work: str) -> NotFoundError:
        near = difflib.get_close_matches(work, self.works, n=1)
        advice = f"Did you mean {near[0]}?" if near else "List the works to see their ids."
        return NotFoundError(f"The library has no work {work!r}. {advice}")

    def admitted(self, scope: Scope, among: Iterable[ServedRevision]) -> list[ServedRevision]:
        """Those of some works that a scope admits. The caller is told if years leave undated works out."""
        self._check(scope)
        by_id = {work.work: work for work in among}
        if scope.has_years:
            others = scope.model_copy(update={"min_year": None, "max_year": None}).admits(
                by_id, self._aliases
            )
            if undated := [work for work in others if middle_year(by_id[work].date) is None]:
                names = ", ".join(undated[:NAMED_WORKS])
                more = f" and {len(undated) - NAMED_WORKS:,} more" * (len(undated) > NAMED_WORKS)
                notices.tell(f"Works with no date that can be read are left out: {names}{more}.")
        return [by_id[work] for work in scope.admits(by_id, self._aliases)]

    def within(self, scope: Scope) -> list[ServedRevision]:
        """The works that a scope admits. The caller is told of any that is left out as damaged."""
        return [work for work in self.admitted(scope, self.works.values()) if self.can_show(work)]

    def can_show(self, work: ServedRevision) -> bool:
        """Whether the work's text can be read. If it cannot, the caller is told that it is left out."""
        if work.revision in self.damaged:
            notices.tell(
                f"{work.work} is left out, since its stored copy is damaged. "
                "Verifying the library shows how to repair it."
            )
        return work.revision not in self.damaged

    def _check(self, scope: Scope) -> None:
        """A name that matches nothing is a slip, and is reported."""
        for work in (*scope.include, *scope.exclude):
            if work not in self:
                raise self.missing(work)
        for category in {*scope.include_category, *scope.exclude_category} - self._categories:
            known = ", ".join(sorted(self._categories)[:20]) or "none"
            raise NotFoundError(f"No work has the category {category!r}. The library's categories: {known}.")
        for part in (*scope.author, *scope.exclude_author):
            if not any(has_part(author, part) for author in self._authors):
                raise NotFoundError(f"No work's author contains {part!r}. List the works to see theirs.")
