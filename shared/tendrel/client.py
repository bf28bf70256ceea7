"""A library behind a gateway. `tendrel.api.interface` describes its methods."""

import re
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel

from tendrel.api.declaring import DeclaredQuery
from tendrel.api.interface import BaseLibrary
from tendrel.api.problems import MEDIA_TYPE, Problem, Submission
from tendrel.errors import BadInputError, TendrelError, UnavailableError
from tendrel.options import JobState, Kind, Profile, Rerun, Sort
from tendrel.queries.cursors import LazyList
from tendrel.records import (
    Annotation,
    Correction,
    Counts,
    Distinctive,
    Effect,
    Fault,
    Feed,
    Hit,
    Job,
    Key,
    Method,
    NewKey,
    NewWebhook,
    Page,
    Parallel,
    Webhook,
    Work,
)
from tendrel.requests import (
    ALL_WORKS,
    EVERYTHING,
    Annotating,
    Book,
    Contrast,
    Details,
    Edit,
    KeyRequest,
    MethodRequest,
    ParallelFilter,
    Query,
    WebhookRequest,
    WorkFilter,
)
from tendrel.runtime import notices
from tendrel.runtime.progress import Countdown, Progress, no_progress

R = TypeVar("R", bound=BaseModel)

PAGE = 1000
TIMEOUT = httpx2.Timeout(330, connect=5)
POLL_SECONDS = 0.3
OUTAGE_SECONDS = 60
"""How long a wait for jobs outlasts a gateway that is down."""


class RemoteLibrary(BaseLibrary):
    """`verify`, `reprocess`, keys, webhooks and a change of the method need an admin key."""

    _PAGE_ROWS = PAGE

    def __init__(self, url: str, key: str | None = None) -> None:
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise BadInputError("The API key has characters that no key has. Copy it again.")
        try:
            if (address := httpx2.URL(url.strip())).scheme not in ("http", "https"):
                raise httpx2.InvalidURL("it must begin with http:// or https://")
        except httpx2.InvalidURL as error:
            raise BadInputError(f"{url!r} is not a gateway's URL: {error}.") from error
        self._url = re.sub(r"/v[12]$", "", str(address).rstrip("/"))
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._http = httpx2.Client(base_url=f"{self._url}/v2", headers=headers, timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def method(self) -> Method:
        return self._ask(Method, "GET", "method")

    def choose_method(
        self,
        *,
        profile: Profile | None = None,
        terms: Sequence[str] | None = None,
        aliases: bool | None = None,
    ) -> None:
        asked = _given(profile=profile, terms=None if terms is None else sorted(set(terms)), aliases=aliases)
        method = self.method()
        if any(value != getattr(method, name) for name, value in asked.items()):
            self._ask(Method, "PATCH", "method", json=_body(MethodRequest(**asked)))

    def submit(self, book: Book, idempotency_key: str | None = None, *, replace: bool = True) -> Job:
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        return self._ask(Job, "POST", "works", json=_body(book), headers=headers, params={"replace": replace})

    def preview(self, book: Book, *, replace: bool = True) -> Effect:
        asked = {"dry_run": True, "replace": replace}
        [answer] = self._ask(
            Page[Submission], "POST", "batches", json={"books": [_body(book)]}, params=asked
        ).items
        if answer.problem:
            raise answer.problem.error()
        assert answer.effect, "a dry run answers with a problem or an effect"
        return answer.effect

    def revert(self, work: str) -> Job:
        return self._ask(Job, "POST", "works", work, "revert")

    def finish(self, queued: Iterable[Job], progress: Progress = no_progress) -> list[Job]:
        begun = list(queued)
        ended, heard, countdown = list(begun), time.monotonic(), Countdown(progress)
        for place in range(len(ended)):
            while ended[place].state in (JobState.QUEUED, JobState.RUNNING):
                try:
                    ended[place], heard = self.job(ended[place].id), time.monotonic()
                    if ended[place].stage and place < len(ended) - 1 and progress is not no_progress:
                        ended[-1] = self.job(ended[-1].id)  # the last in the queue waits for all the others
                except UnavailableError:
                    if time.monotonic() > heard + OUTAGE_SECONDS:
                        raise
                if ended[place].state in (JobState.QUEUED, JobState.RUNNING):
                    job = ended[-1] if ended[-1].seconds_left else ended[place]
                    if job.stage and job.seconds_left:
                        countdown.tell(job.stage, job.seconds_left)
                    else:
                        progress("waiting", place, 0)
                    time.sleep(POLL_SECONDS)
        countdown.end()
        return [job.model_copy(update={"effect": it.effect}) for job, it in zip(ended, begun, strict=True)]

    def reprocess(self, kind: Rerun | Kind) -> list[Job]:
        return self._ask(Page[Job], "POST", "reprocess", json={"kind": kind}).items

    def job(self, identifier: str) -> Job:
        return self._ask(Job, "GET", "jobs", identifier)

    def jobs(
        self,
        states: Collection[JobState] = (),
        work: str | None = None,
        *,
        reprocess: bool | None = None,
        limit: int = 100,
        cursor: str | None = None,
    ) -> Page[Job]:
        where = _given(state=list(states), work=work, reprocess=reprocess)
        return self._page(Page[Job], ["jobs"], where, limit, cursor)

    def cancel(self, identifier: str) -> Job:
        return self._ask(Job, "POST", "jobs", identifier, "cancel")

    def retry(self, identifier: str) -> Job:
        return self._ask(Job, "POST", "jobs", identifier, "retry")

    def changes(self, cursor: str | None = None, *, limit: int = 100) -> Feed:
        return self._ask(Feed, "GET", "changes", params=_given(cursor=cursor, limit=min(limit, PAGE)))

    def works(self, where: WorkFilter = ALL_WORKS, *, pending: bool = False) -> list[Work]:
        return list(self._all(Page[Work], ["works"], _given(**_body(where), pending=pending or None)))

    def work(self, work: str) -> Work:
        return self._ask(Work, "GET", "works", work)

    def describe(self, work: str, details: Details) -> Work:
        return self._ask(Work, "PATCH", "works", work, json=_body(details))

    def remove(self, work: str, *, purge: bool = False) -> None:
        self._send("DELETE", "works", work, params=_given(purge=purge or None))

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
        asked = _given(**_body(where), sort=sort, differences=differences, evidence=evidence or None)
        return self._page(Page[Parallel], ["works", work, "parallels"], asked, limit, cursor)

    def _search(self, query: Query, index: int) -> Sequence[Hit]:
        def page(cursor: str | None) -> Page[Hit]:
            found = self._ask(
                Page[Hit], "POST", "search", json=_body(query) | {"limit": PAGE, "cursor": cursor}
            )
            return found.model_copy(
                update={"items": [hit.model_copy(update={"query": index}) for hit in found.items]}
            )

        return _fetched(page)

    def _count(self, query: Query, index: int) -> Counts:
        return self._ask(Counts, "POST", "counts", json=_body(query), params={"index": index})

    def distinctive(self, asked: Contrast) -> Distinctive:
        return self._ask(Distinctive, "POST", "distinctive", json=_body(asked))

    def align(self, work: str, other: str) -> Job:
        return self._ask(Job, "PUT", "works", work, "alignments", other)

    def remove_alignment(self, work: str, other: str) -> None:
        self._send("DELETE", "works", work, "alignments", other)

    def _annotate(self, asked: Annotating) -> list[Annotation]:
        return self._ask(Page[Annotation], "POST", "annotations", json=_body(asked)).items

    def correct(self, work: str, edit: Edit) -> Correction:
        return self._ask(Correction, "POST", "works", work, "corrections", json=_body(edit))

    def undo(self, work: str, correction: int) -> None:
        self._send("DELETE", "works", work, "corrections", str(correction))

    def create_key(self, asked: KeyRequest) -> NewKey:
        return self._ask(NewKey, "POST", "keys", json=_body(asked))

    def keys(self) -> list[Key]:
        return list(self._all(Page[Key], ["keys"], {}))

    def revoke_key(self, identifier: str) -> Key:
        return self._ask(Key, "DELETE", "keys", identifier)

    def create_webhook(self, asked: WebhookRequest) -> NewWebhook:
        return self._ask(NewWebhook, "POST", "webhooks", json=_body(asked))

    def webhooks(self) -> list[Webhook]:
        return list(self._all(Page[Webhook], ["webhooks"], {}))

    def delete_webhook(self, identifier: str) -> None:
        self._send("DELETE", "webhooks", identifier)

    def verify(self, progress: Progress = no_progress, *, repair: bool = False) -> list[Fault]:
        progress("checking", 0, 0)
        timeout = httpx2.Timeout(None, connect=TIMEOUT.connect)
        return self._ask(Page[Fault], "POST", "verify", json={"repair": repair}, timeout=timeout).items

    def _answer(self, declared: DeclaredQuery, arguments: dict[str, Any]) -> Any:
        path = [part.format_map(arguments) for part in declared.path.split("/")]
        asked: dict[str, Any] = {}
        for name, value in arguments.items():
            if name not in declared.path_names:
                asked |= _body(value) if isinstance(value, BaseModel) else {name: value}
        part, asked = ("json", asked) if declared.has_body else ("params", _given(**asked))
        if declared.record is None:
            self._send(declared.verb, *path, **{part: asked})
            return None
        if not declared.is_list:
            return self._ask(declared.record, declared.verb, *path, **{part: asked})

        def page(cursor: str | None) -> Any:
            paged = asked | _given(limit=PAGE, cursor=cursor)
            return self._ask(declared.answer, declared.verb, *path, **{part: paged})

        return _fetched(page) if declared.is_long else list(_fetched(page))

    def _page(
        self, shape: type[Page[R]], path: list[str], where: dict[str, Any], limit: int, cursor: str | None
    ) -> Page[R]:
        """A page of any length, from as many of the gateway's as it takes."""
        items: list[R] = []
        while True:
            page = self._ask(
                shape, "GET", *path, params=where | _given(limit=min(PAGE, limit - len(items)), cursor=cursor)
            )
            items += page.items
            if not (cursor := page.next_cursor) or len(items) >= limit:
                return page.model_copy(update={"items": items})

    def _all(
        self, shape: type[Page[R]], path: list[str], where: dict[str, Any], cursor: str | None = None
    ) -> Iterator[R]:
        while True:
            page = self._page(shape, path, where, PAGE, cursor)
            yield from page.items
            if not (cursor := page.next_cursor):
                return

    def _ask(self, shape: type[R], method: str, *path: str, **options: Any) -> R:
        answer = self._send(method, *path, **options)
        if answer.headers.get("content-type") != "application/json":
            raise TendrelError(f"{self._url} does not answer as a Tendrel gateway. Check --url.")
        return shape.model_validate_json(answer.content)

    def _send(self, method: str, *path: str, **options: Any) -> httpx2.Response:
        """Past the rate limit, wait for as long as the gateway asks."""
        if bad := [part for part in path if "/" in part or part in ("", ".", "..")]:
            raise BadInputError(f"{bad[0]!r} is not an id.")
        try:
            answer = self._http.request(method, "/".join(quote(part, safe="") for part in path), **options)
            while answer.status_code == 429 and answer.headers.get("retry-after", "").isdecimal():
                time.sleep(int(answer.headers["retry-after"]))
                answer = self._http.send(answer.request)
        except httpx2.TransportError as error:
            raise UnavailableError(
                f"The gateway at {self._url} does not answer ({error}). Check --url."
            ) from error
        for message in notices.from_header(answer.headers.get(notices.HEADER)):
            notices.tell(message)
        if answer.is_success:
            return answer
        if answer.headers.get("content-type") == MEDIA_TYPE:
            if answer.status_code == 404 and answer.json().get("detail") == "Not Found":
                raise TendrelError(f"The gateway at {self._url} is older than this client. Upgrade it.")
            raise Problem(**answer.json()).error()
        raise (UnavailableError if answer.is_server_error else TendrelError)(
            f"{self._url} answers {answer.status_code} {answer.reason_phrase}. Check --url."
        )


def _fetched(page: Callable[[str | None], Page[R]]) -> Sequence[R]:
    """A list that is fetched a page at a time, as far as it is read."""
    last = page(None)
    items = list(last.items)

    def item(row: int) -> R:
        nonlocal last
        while row >= len(items) and last.next_cursor:
            last = page(last.next_cursor)
            items.extend(last.items)
        return items[row]

    return LazyList(last.total, item)


def _body(request: BaseModel) -> dict[str, Any]:
    return request.model_dump(mode="json", exclude_unset=True)


def _given(**parameters: object) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value is not None}
