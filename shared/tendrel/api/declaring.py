"""Declaring a query once, so that both kinds of library and the gateway can be made from the declaration."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from importlib import import_module
from string import Formatter
from typing import Any, TypeVar, cast, get_args, get_origin

from tendrel.records import Page

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class DeclaredQuery:
    method: Callable[..., Any]
    """The method of `BaseLibrary`, whose parameters, result and docstring are the query's."""
    path: str
    """Of its GET route. Any parameter that is not in the path goes in the query string."""
    function: str
    """The use case, as `module.name` inside `tendrel`. It takes a `Context`, and then the same parameters."""
    tag: str
    """The heading under which the OpenAPI document lists it."""
    is_search: bool = False
    """Whether it asks the index, and so takes its turn among the searches."""
    is_long: bool = False
    """Whether a client fetches the pages of its result only as they are read."""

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
    path: str, function: str, tag: str, *, is_search: bool = False, is_long: bool = False
) -> Callable[[F], F]:
    """Make a method of `BaseLibrary` that has only a docstring into a query. See `DeclaredQuery`."""

    def declare(method: F) -> F:
        QUERIES.append(declared := DeclaredQuery(method, path, function, tag, is_search, is_long))
        signature = inspect.signature(method)

        @wraps(method)
        def ask(*arguments: Any, **named: Any) -> Any:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            return bound.arguments.pop("self")._answer(declared, bound.arguments)

        return cast(F, ask)

    return declare
