"""The one protocol of a library, whether it is in a folder or behind a gateway.

A method with `@query` or `@change` is declared once, here or in the module of its topic. `Library` runs its
use case, `RemoteLibrary` asks its route, and the gateway makes that route. Each kind of library writes the
abstract methods itself.
"""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from tendrel.api.declaring import QUERIES as QUERIES
from tendrel.api.declaring import DeclaredQuery, End, Start, query
from tendrel.api.history import HistoryMethods
from tendrel.api.layers import LayerMethods
from tendrel.api.translations import TranslationMethods
from tendrel.api.witnesses import WitnessMethods
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.options import JobState, Kind, Profile, Rerun, Sort
from tendrel.records import (
    Counts,
    Coverage,
    Distinctive,
    Effect,
    Fault,
    Feed,
    Formula,
    Hit,
    Job,
    Key,
    Links,
    Method,
    NewKey,
    NewWebhook,
    Page,
    Parallel,
    Relative,
    Share,
    Span,
    Webhook,
    Work,
)
from tendrel.requests import (
    ALL_WORKS,
    BINS,
    EVERYTHING,
    LINKS,
    MIN_FORMULA_COUNT,
    Book,
    Contrast,
    Details,
    Grouping,
    KeyRequest,
    Mark,
    ParallelFilter,
    Query,
    WebhookRequest,
    WorkFilter,
)
from tendrel.runtime.progress import Progress, no_progress

MOST_POINTS = 20_000
"""The most bins or links that a gateway gives in one answer."""

BookOrPath = Book | str | PathLike[str]
By = Annotated[Grouping, Field(description="What each row sums up.")]
Bins = Annotated[
    int,
    Field(ge=1, le=MOST_POINTS, description="The most bins. With one a code point, the counts are exact."),
]
LinkLimit = Annotated[
    int,
    Field(ge=1, le=MOST_POINTS, description="So many of the longest links. A narrower range has the rest."),
]
MinCount = Annotated[int, Field(lt=2**31, description="The fewest occurrences in the library.")]


class BaseLibrary(TranslationMethods, LayerMethods, HistoryMethods, WitnessMethods, ABC):
    """What `tendrel.open` and `tendrel.connect` return. It is safe to share between threads."""

    _PAGE_ROWS: ClassVar[int]
    """How many parallels `all_parallels` asks for at a time."""

    def __init_subclass__(cls) -> None:
        """Each class lists the whole protocol as its own, for `help` and for the snapshots of releases."""
        for name, method in inspect.getmembers(BaseLibrary, inspect.isfunction):
            is_public = name == "__enter__" or not name.startswith("_")
            if is_public and getattr(cls, name) is method:
                setattr(cls, name, method)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None:
        """Close its connections."""

    # Books and works

    def ingest(
        self,
        books: BookOrPath | Iterable[BookOrPath],
        progress: Progress = no_progress,
        *,
        replace: bool = True,
        encoding: str | None = None,
        passes: Sequence[str] | None = None,
        access: str | None = None,
        language: str | None = None,
    ) -> list[Job]:
        """Add or replace books, wait for their jobs, and return the jobs as they ended.

        A string is the path of a file, a folder or an archive, which is read as `tendrel ingest` reads it.
        Files that are passed over give a warning. If any is refused, the rest are ingested and then an error
        names it. `language` is that of Latin letters: `sa`, `pi`, or in a file `bo` for Wylie.
        """
        if language is not None and language not in list(Language):
            raise BadInputError(f"{language!r} is no language. Choose from {', '.join(Language)}.")
        chosen = ("passes", passes), ("access", access), ("language", language and Language(language))
        given = {name: it for name, it in chosen if it is not None}
        paths, queued = [], []
        for it in [books] if isinstance(books, Book | str | PathLike) else books:
            if isinstance(it, Book):
                book = Book.model_validate(it.model_dump(exclude_unset=True) | given) if given else it
                queued.append(self.submit(book, replace=replace))
            else:
                paths.append(Path(it).expanduser())
        if not paths:
            return self.finish(queued, progress)
        from tendrel.api.deliveries import Submitter

        from_files, refusals = Submitter(self, replace).files(paths, encoding, given, progress)
        ended = self.finish([*queued, *from_files], progress)
        if refusals:
            raise BadInputError(" ".join([*refusals, f"Other books that were taken: {len(ended):,}."]))
        return ended

    @abstractmethod
    def submit(self, book: Book, idempotency_key: str | None = None, *, replace: bool = True) -> Job:
        """Store a text and queue its job, whose `effect` says if the work is new, replaced or unchanged.

        Without `replace`, a book is refused if its work has another text already.
        """

    @abstractmethod
    def preview(self, book: Book, *, replace: bool = True) -> Effect:
        """What `submit` would do, or the error that it would raise. Nothing is stored."""

    @abstractmethod
    def revert(self, work: str) -> Job:
        """Bring back the text that a work had before its last one, as a new revision."""

    @abstractmethod
    def describe(self, work: str, details: Details) -> Work:
        """Change a work's details or its access label, whether or not it is served yet."""

    @abstractmethod
    def remove(self, work: str, *, purge: bool = False) -> None:
        """Remove a work. Its corrections are kept for its return, unless they are purged, now or later."""

    @abstractmethod
    def works(self, where: WorkFilter = ALL_WORKS, *, pending: bool = False) -> list[Work]:
        """The works that can be read, and with `pending` also those whose first text is not served yet."""

    @abstractmethod
    def work(self, work: str) -> Work:
        """One work's details."""

    @query("works/{work}/text", "queries.ranges.read_text", "works")
    def text(self, work: str, start: Start = 0, end: End = None) -> Span:
        """The stored text, or a range of it. An `end` past the text's is taken as the text's."""

    @query("works/{work}/marks", "queries.ranges.list_marks", "works", is_long=True)
    def marks(self, work: str, start: Start = 0, end: End = None) -> Sequence[Mark]:
        """The citations that hold in a range. A work that came without marks has one for each line."""

    # Parallels and search

    @abstractmethod
    def parallels(
        self,
        work: str,
        where: ParallelFilter = EVERYTHING,
        *,
        sort: Sort = Sort.POSITION,
        limit: int = 100,
        cursor: str | None = None,
        differences: bool = False,
        evidence: bool = False,
    ) -> Page[Parallel]:
        """One page of the passages that a work shares with other works and with itself."""

    def all_parallels(
        self,
        work: str,
        where: ParallelFilter = EVERYTHING,
        *,
        sort: Sort = Sort.POSITION,
        cursor: str | None = None,
        evidence: bool = False,
    ) -> Iterator[Parallel]:
        """Every parallel that passes the filter, fetched as it is read."""
        while True:
            page = self.parallels(
                work, where, sort=sort, limit=self._PAGE_ROWS, cursor=cursor, evidence=evidence
            )
            yield from page.items
            if not (cursor := page.next_cursor):
                return

    def search(
        self,
        query: Query | str,
        index: int = 0,
        *,
        exact: bool | None = None,
        to: Language | str | None = None,
        include: Sequence[str] | str | None = None,
        pattern: bool | None = None,
        language: Language | str | None = None,
    ) -> Sequence[Hit]:
        """The hits of a term, a passage or a draft, best first, or with `to` its translations.

        A `Query` has further options. Each hit carries `index` as its `query`.
        """
        asked = _with_options(query, include, exact=exact, to=to, pattern=pattern, language=language)
        return self._search(asked, index)

    def count(
        self,
        query: Query | str,
        index: int = 0,
        *,
        exact: bool | None = None,
        include: Sequence[str] | str | None = None,
        pattern: bool | None = None,
        language: Language | str | None = None,
    ) -> Counts:
        """How many hits `search` has in each work, category and century, and with each author."""
        return self._count(
            _with_options(query, include, exact=exact, pattern=pattern, language=language), index
        )

    @abstractmethod
    def distinctive(self, asked: Contrast) -> Distinctive:
        """The wordings that one set of works has and another lacks, or that two share against a third."""

    @query("works/{work}/related", "queries.parallels.list_related", "parallels")
    def related(self, work: str, where: ParallelFilter = EVERYTHING) -> list[Relative]:
        """The works that share most with this one, counting the parallels that pass the filter."""

    @query("works/{work}/formulas", "queries.formulas.list_formulas", "parallels", is_search=True)
    def formulas(self, work: str, min_count: MinCount = MIN_FORMULA_COUNT) -> list[Formula]:
        """A work's stock phrases, the most frequent first. An exact search lists the occurrences of one."""

    @query("works/{work}/shares", "queries.shares.list_shares", "charts")
    def shares(self, work: str, where: ParallelFilter = EVERYTHING, *, by: By = "work") -> list[Share]:
        """What a work shares with each work, category or period, with earlier and later works apart."""

    @query("works/{work}/coverage", "queries.coverage.read_coverage", "charts")
    def coverage(self, work: str, where: ParallelFilter = EVERYTHING, *, bins: Bins = BINS) -> Coverage:
        """How many of the filter's parallels lie over each part of a work, or of a range of it."""

    @query("works/{work}/links/{other}", "queries.links.read_links", "charts")
    def links(
        self, work: str, other: str, where: ParallelFilter = EVERYTHING, *, limit: LinkLimit = LINKS
    ) -> Links:
        """The offsets of two works' longest parallels, or of their sentences if they have been aligned."""

    # Jobs

    @abstractmethod
    def finish(self, queued: Iterable[Job], progress: Progress = no_progress) -> list[Job]:
        """Run these jobs, or wait for the workers that run them, and return them as they ended."""

    @abstractmethod
    def job(self, identifier: str) -> Job:
        """One job as it is now."""

    @abstractmethod
    def jobs(
        self,
        states: Collection[JobState] = (),
        work: str | None = None,
        *,
        reprocess: bool | None = None,
        limit: int = 100,
        cursor: str | None = None,
    ) -> Page[Job]:
        """One page of jobs, the newest first."""

    @abstractmethod
    def cancel(self, identifier: str) -> Job:
        """Stop a job. The passes that it has finished stay, and so does the text, for a retry."""

    @abstractmethod
    def retry(self, identifier: str) -> Job:
        """Queue a failed or cancelled job again, for the passes that it has not finished."""

    @abstractmethod
    def reprocess(self, kind: Rerun | Kind) -> list[Job]:
        """Queue a pass again for every work, with the models that the services are now set up with.

        New vectors are indexed first, and the jobs of the semantic pass appear when those jobs have ended.
        """

    @abstractmethod
    def changes(self, cursor: str | None = None, *, limit: int = 100) -> Feed:
        """The works that have changed since the cursor. Without a cursor, the feed begins with every work."""

    # Management

    @abstractmethod
    def method(self) -> Method:
        """The profile, terms and models that all of the library's works share."""

    @abstractmethod
    def choose_method(
        self,
        *,
        profile: Profile | None = None,
        terms: Sequence[str] | None = None,
        aliases: bool | None = None,
    ) -> None:
        """Set the profile or the list of terms before the first book, or turn canon aliases on or off."""

    @abstractmethod
    def verify(self, progress: Progress = no_progress, *, repair: bool = False) -> list[Fault]:
        """Check every stored file and both indexes. With `repair`, rebuild whatever can be rebuilt."""

    @abstractmethod
    def create_key(self, asked: KeyRequest) -> NewKey:
        """Make an API key. Its secret is in the answer, and is never shown again."""

    @abstractmethod
    def keys(self) -> list[Key]:
        """Every API key, revoked ones included."""

    @abstractmethod
    def revoke_key(self, identifier: str) -> Key:
        """Have the gateway refuse a key from the next request on."""

    @abstractmethod
    def create_webhook(self, asked: WebhookRequest) -> NewWebhook:
        """Have the gateway post events to an address.

        The secret is in the answer, and is never shown again.
        """

    @abstractmethod
    def webhooks(self) -> list[Webhook]:
        """Every webhook, with the error of its last delivery if that failed."""

    @abstractmethod
    def delete_webhook(self, identifier: str) -> None:
        """Stop posting to a webhook. The events that it has not had yet are dropped."""

    @abstractmethod
    def _answer(self, declared: DeclaredQuery, arguments: dict[str, Any]) -> Any:
        """Answer a declared query. The `arguments` have every parameter, by name."""

    @abstractmethod
    def _search(self, query: Query, index: int) -> Sequence[Hit]: ...

    @abstractmethod
    def _count(self, query: Query, index: int) -> Counts: ...


def _with_options(query: Query | str, include: Sequence[str] | str | None, **options: Any) -> Query:
    options["include"] = [include] if isinstance(include, str) else include
    fields = {"text": query} if isinstance(query, str) else query.model_dump(exclude_unset=True)
    given = {name: value for name, value in options.items() if value is not None}
    return Query(**fields | given) if given or isinstance(query, str) else query
