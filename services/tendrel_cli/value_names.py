"""How help names the value of an option: PATH, N or its choices, where Typer would show a Python type."""

from typing import Any, get_args

import typer

_NAMES = {bool: "", int: "N", float: "NUMBER", str: "TEXT"}
_UNBOUNDED = 2**31 - 1


def name_values(command: Any) -> None:
    """A parameter that has a `metavar` keeps that name."""
    for parameter in command.get_params(typer.Context(command)):
        value = _value_name(parameter.type_descriptor)
        if parameter.param_type_name == "argument":
            parameter.metavar = parameter.metavar or parameter.name.upper()
            value = value if parameter.type_descriptor.is_choice else ""
        if (parameter.max or 0) >= _UNBOUNDED:
            parameter.max = None  # only in the help: the value is still checked
        parameter.display_type = lambda _, value=value: value


def _value_name(kind: Any) -> str:
    if kind.is_choice:
        return " | ".join(kind.choices)
    return _NAMES.get(get_args(kind.annotation)[0] if kind.is_list else kind.annotation, "PATH")
