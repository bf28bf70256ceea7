"""Declaring a query once, so that both kinds of library and the gateway can be made from the declaration."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from importlib import import_module
from string import Formatter
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

from pydantic import Field

from tendrel.records import Page

F = TypeVar("F", bound=Callable[..., Any])
Verb = Literal["GET", "POST", "PUT", "DELETE"]

Start = Annotated[int, Field(ge=0, description="Where the range begins, in code points from 0.")]
End = Annotated[
    Annotated[int, Field(ge=0)] | None,
    Field(description="The offset just past the range. By default, the end of the text."),
]


@dataclass(frozen=True)
class DeclaredQuery:
    method: Callable[..., Any]
    """The method of `BaseLibrary`, whose parameters, result and docstring are the query's."""
    path: str
    """Of its route. Any parameter that is not in the path goes in the query string, or in the body."""
    function: str
    """The use case, as `module.name` inside `tendrel`. It takes a `Context`, and then the same parameters."""
    tag: str
    """The heading under which the OpenAPI document lists it."""
    is_search: bool = False
    """Whether it asks the index, and so takes its turn among the searches."""
    is_long: bool = False
    """Whether a client fetches the pages of its result only as they are read."""
    verb: Verb = "GET"
    """With POST or PUT, the parameters that are not in the path are sent as one JSON object."""
    writes: bool = False
    """Whether it changes the library, and so needs a key that may write."""
    columns: Sequence[str] = ()
    """If a list has them, `PATH/csv`, `PATH/xlsx` and `PATH/jsonl` give all of it as a file."""

    @property
    def has_body(self) -> bool:
        return self.verb in ("POST", "PUT")

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.method).parameters.values())[1:]

    @cached_property
    def path_names(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.path) if name]

    @property
    def is_list(self) -> bool:
        """A list crosses HTTP in pages."""
        origin: object = get_origin(self.method.__annotations__["return"])
        return origin in (list, Sequence)

    @property
    def record(self) -> Any:
        """The type of the result, or of each of its rows."""
        result = self.method.__annotations__["return"]
        return get_args(result)[0] if self.is_list else result

    @property
    def answer(self) -> Any:
        """The type of the route's answer."""
        return Page.__class_getitem__(self.record) if self.is_list else self.record

    @property
    def operation(self) -> str:
        """Its name in the OpenAPI document and in metrics."""
        return self.function.rpartition(".")[2]

    def use_case(self) -> Callable[..., Any]:
        """It is imported only now, since a client of the gateway never needs it."""
        module = import_module(f"tendrel.{self.function.rpartition('.')[0]}")
        return cast(Callable[..., Any], getattr(module, self.operation))


QUERIES: list[DeclaredQuery] = []


def query(
    path: str,
    function: str,
    tag: str,
    *,
    is_search: bool = False,
    is_long: bool = False,
    verb: Verb = "GET",
    columns: Sequence[str] = (),
) -> Callable[[F], F]:
    """Make a method of `BaseLibrary` that has only a docstring into a query. See `DeclaredQuery`."""
    return _declaring(path, function, tag, is_search=is_search, is_long=is_long, verb=verb, columns=columns)


def change(verb: Verb, path: str, function: str, tag: str) -> Callable[[F], F]:
    """The same for a method that changes the library. It returns a record or None."""
    return _declaring(path, function, tag, verb=verb, writes=True)


def _declaring(path: str, function: str, tag: str, **traits: Any) -> Callable[[F], F]:
    def declare(method: F) -> F:
        QUERIES.append(declared := DeclaredQuery(method, path, function, tag, **traits))
        signature = inspect.signature(method)

        @wraps(method)
        def ask(*arguments: Any, **named: Any) -> Any:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            return bound.arguments.pop("self")._answer(declared, bound.arguments)

        return cast(F, ask)

    return declare
