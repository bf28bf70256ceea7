"""What several routes take."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from tendrel.library import Library
from tendrel.options import KeyScope
from tendrel_gateway.callers import Caller
from tendrel_gateway.versions import for_version

PAGE_LIMIT = 1000


def _library(scope: KeyScope) -> Callable[[Request], Awaitable[Library]]:
    """The library as the caller may see it. Routes can reach no other."""

    async def library(request: Request) -> Library:
        caller: Caller = request.state.caller
        caller.require(scope)
        whole: Library = request.app.state.library
        return for_version(whole, request).seen_with(caller.clearance)

    return library


LibraryToRead = Annotated[Library, Depends(_library(KeyScope.READ))]
LibraryToWrite = Annotated[Library, Depends(_library(KeyScope.WRITE))]
LibraryToManage = Annotated[Library, Depends(_library(KeyScope.ADMIN))]
WorkName = Annotated[str, Path(examples=["T1585"])]


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    limit: int = Field(100, ge=1, le=PAGE_LIMIT)
    """Rows on one page. The cursor reaches all the rest."""
    cursor: str | None = None
    """The `next_cursor` of the page before."""


class Range(BaseModel):
    model_config = Paging.model_config

    start: NonNegativeInt = 0
    """Where the range begins, in code points from 0."""
    end: NonNegativeInt | None = None
    """The offset just past the range. By default, the end of the text."""
