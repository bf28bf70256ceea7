"""Routes for whoever runs the library: keys, webhooks, the method, reprocessing and verifying."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi import Request as HttpRequest

from tendrel.options import KeyScope, Rerun
from tendrel.queries.cursors import page_of
from tendrel.records import Fault, Job, Key, Method, NewKey, NewWebhook, Page, Record, Webhook
from tendrel.requests import KeyRequest, MethodRequest, Request, WebhookRequest
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToManage, LibraryToRead, Paging

router = APIRouter(tags=["management"])


class Reprocessing(Request):
    kind: Rerun
    """The pass to run again."""


class Verifying(Request):
    repair: bool = False
    """Also rebuild whatever can be rebuilt, and wait for that."""


class Permission(Record):
    key: str | None
    """The id of the key that was sent. Null where none was, and none is needed."""
    scope: KeyScope
    """What the caller may do."""


@router.get("/caller", responses=examples.answer(Permission(key=examples.KEY.id, scope=KeyScope.READ)))
async def read_caller(request: HttpRequest) -> Permission:
    """What the caller may do. Like every route, it answers 401 if that is nothing."""
    return Permission(key=request.state.caller.key, scope=request.state.caller.scope)


@router.post("/keys", status_code=201, responses=examples.answer(examples.NEW_KEY, 201))
def create_key(
    library: LibraryToManage, asked: Annotated[KeyRequest, Body(examples=[examples.KEY_REQUEST])]
) -> NewKey:
    """Once a library has had a key, every caller needs one."""
    return library.create_key(asked)


@router.get("/keys", responses=examples.page(examples.KEY))
def list_keys(library: LibraryToManage, paging: Annotated[Paging, Query()]) -> Page[Key]:
    return page_of(library.keys(), paging.limit, paging.cursor)


@router.delete("/keys/{key}", responses=examples.answer(examples.KEY))
def revoke_key(library: LibraryToManage, key: str) -> Key:
    """It is refused from the next request on."""
    return library.revoke_key(key)


@router.post("/webhooks", status_code=201, responses=examples.answer(examples.NEW_WEBHOOK, 201))
@lanes.writing
def create_webhook(
    library: LibraryToManage, asked: Annotated[WebhookRequest, Body(examples=[{"url": examples.WEBHOOK.url}])]
) -> NewWebhook:
    """From now on, post ended jobs and changed works to this address, signed, until each has arrived."""
    return library.create_webhook(asked)


@router.get("/webhooks", responses=examples.page(examples.WEBHOOK))
def list_webhooks(library: LibraryToManage, paging: Annotated[Paging, Query()]) -> Page[Webhook]:
    """Every webhook, with the error of its last delivery if that failed."""
    return page_of(library.webhooks(), paging.limit, paging.cursor)


@router.delete("/webhooks/{webhook}", status_code=204)
@lanes.writing
def delete_webhook(library: LibraryToManage, webhook: str) -> None:
    """Stop posting to a webhook."""
    library.delete_webhook(webhook)


@router.get("/method", responses=examples.answer(Method()))
def read_method(library: LibraryToRead) -> Method:
    """What all of the library's works have in common."""
    return library.method()


@router.patch("/method", responses=examples.answer(Method()))
def choose_method(library: LibraryToManage, asked: MethodRequest) -> Method:
    library.choose_method(profile=asked.profile, terms=asked.terms, aliases=asked.aliases)
    return library.method()


@router.post("/reprocess", status_code=202, responses=examples.page(examples.JOB, 202))
def reprocess(library: LibraryToManage, asked: Reprocessing) -> Page[Job]:
    """Run a pass again for every work, at low priority, with the models that the services now have."""
    queued = library.reprocess(asked.kind)
    return Page(items=queued, total=len(queued), next_cursor=None)


@router.post("/verify", responses=examples.page(examples.FAULT))
@lanes.writing
def verify(library: LibraryToManage, asked: Verifying) -> Page[Fault]:
    """Check every stored file and both indexes, and list the faults. A large library takes minutes."""
    faults = library.verify(repair=asked.repair)
    return Page(items=faults, total=len(faults), next_cursor=None)
