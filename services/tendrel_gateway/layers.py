"""Routes that tag a text, and correct a work's layers."""

from typing import Annotated

from fastapi import APIRouter, Body, Request

from tendrel.options import KeyScope
from tendrel.records import Annotation, Correction, Page
from tendrel.requests import Annotating, Edit
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, WorkName

router = APIRouter(tags=["layers"])


@router.post("/annotations", responses=examples.page(examples.ANNOTATION))
@lanes.tagging
def annotate(
    library: LibraryToRead,
    asked: Annotated[Annotating, Body(examples=[{"text": examples.VERSE}])],
    request: Request,
) -> Page[Annotation]:
    """All the layers of a text, which is not stored. Only a key that may write gets a language model's."""
    is_private = asked.private or not request.state.caller.may(KeyScope.WRITE)
    found = library.annotate(asked.model_copy(update={"private": is_private}))
    return Page(items=found, total=len(found), next_cursor=None)


@router.post(
    "/works/{work}/corrections", status_code=201, responses=examples.answer(examples.CORRECTION, 201)
)
@lanes.writing
def correct_layers(
    library: LibraryToWrite,
    work: WorkName,
    edit: Annotated[Edit, Body(examples=[examples.EDIT])],
    request: Request,
) -> Correction:
    """Accept, reject, move or add a span. An edit against an old revision gets 409."""
    return library.correct(work, edit, request.state.caller.key)


@router.delete("/works/{work}/corrections/{correction}", status_code=204)
@lanes.writing
def undo_correction(library: LibraryToWrite, work: WorkName, correction: int) -> None:
    library.undo(work, correction)
