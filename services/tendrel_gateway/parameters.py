"""What several routes take."""

from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from tendrel.library import Library

PAGE_LIMIT = 1000


def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


Books = Annotated[Library, Depends(_library)]
WorkName = Annotated[str, Path(examples=["T1585"])]


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    limit: int = Field(100, ge=1, le=PAGE_LIMIT)
    """Rows on one page. The cursor reaches all the rest."""
    cursor: str | None = None
    """The `next_cursor` of the page before."""
