"""Routes for the layers of Tibetan books, and for correcting them."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request

from tendrel.options import KeyScope
from tendrel.queries.cursors import page_of
from tendrel.records import Annotation, Correction, LayerSpan, Page, Section
from tendrel.requests import Annotating, Edit, LayerFilter
from tendrel.text.labelled import LabelledBook
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Paging, WorkName

router = APIRouter(tags=["layers"])


class LayerParameters(Paging, LayerFilter):
    pass


class CorrectionParameters(Paging):
    placed: bool | None = None
    """False lists those that could not be carried over to a new text."""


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


@router.get("/works/{work}/layers", responses=examples.page(examples.LAYER_SPAN))
def list_layers(
    library: LibraryToRead, work: WorkName, asked: Annotated[LayerParameters, Query()]
) -> Page[LayerSpan]:
    """A work's spans as people have corrected them, with the sources of quotations and root text."""
    return page_of(library.layers(work, asked), asked.limit, asked.cursor)


@router.get("/works/{work}/outline", responses=examples.page(examples.SECTION))
def read_outline(library: LibraryToRead, work: WorkName, paging: Annotated[Paging, Query()]) -> Page[Section]:
    """Chapters and sabche, nested. Pages are of the top level."""
    return page_of(library.outline(work), paging.limit, paging.cursor)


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


@router.get("/works/{work}/corrections", responses=examples.page(examples.CORRECTION))
def list_corrections(
    library: LibraryToRead, work: WorkName, asked: Annotated[CorrectionParameters, Query()]
) -> Page[Correction]:
    return page_of(library.corrections(work, placed=asked.placed), asked.limit, asked.cursor)


@router.delete("/works/{work}/corrections/{correction}", status_code=204)
@lanes.writing
def undo_correction(library: LibraryToWrite, work: WorkName, correction: int) -> None:
    library.undo(work, correction)


@router.get("/works/{work}/training", responses=examples.answer(examples.LABELLED))
def read_training_book(library: LibraryToRead, work: WorkName) -> LabelledBook:
    """The text with what people have marked in it: one line of a file for `tendrel train tagger`."""
    return library.training_book(work)
