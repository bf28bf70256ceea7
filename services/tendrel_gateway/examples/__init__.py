"""The examples in the OpenAPI document. They are built from the models, so they cannot drift from them."""

# ruff: noqa: F403

from typing import Any

from pydantic import BaseModel

from tendrel.records import Page
from tendrel_gateway.examples.history import *
from tendrel_gateway.examples.layers import *
from tendrel_gateway.examples.translations import *
from tendrel_gateway.examples.witnesses import *
from tendrel_gateway.examples.works import *


def of_type(kind: type[BaseModel]) -> BaseModel:
    """The first example that is a record of this type."""
    for example in list(globals().values()):
        if type(example) is kind:
            return example
    raise LookupError(f"{__file__} needs an example of {kind.__name__}, for the OpenAPI document.")


def answer(record: BaseModel, status: int = 200) -> dict[int | str, dict[str, Any]]:
    return {status: {"content": {"application/json": {"example": record.model_dump(mode="json")}}}}


def page(record: BaseModel, status: int = 200) -> dict[int | str, dict[str, Any]]:
    return answer(Page(items=[record], total=1, next_cursor=None), status)
