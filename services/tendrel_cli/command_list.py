"""The list of commands, under the headings of `tendrel --help`. Only the command that runs is imported."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup
from typer.main import get_command, get_group

from tendrel_cli.value_names import name_values

HEADINGS = {
    "Add books": {
        "fetch": "fetch",
        "ingest": "works",
        "works": "works",
        "describe": "works",
        "revert": "works",
        "remove": "works",
    },
    "Read and search": {
        "serve": "serve",
        "parallels": "queries",
        "related": "queries",
        "formulas": "queries",
        "search": "search",
        "distinctive": "distinctive",
        "show": "queries",
        "counterparts": "alignments",
        "align": "alignments",
        "glossary": "glossary",
        "export": "exports",
    },
    "The history of a passage": {
        "trace": "history",
        "cited": "history",
        "quoted": "history",
        "collate": "collation",
        "contents": "network",
        "network": "network",
    },
    "Layers and outlines": {
        "layers": "layers",
        "outline": "layers",
        "verses": "layers",
        "root": "layers",
        "correct": "layers",
        "corrections": "layers",
        "tag": "tagging",
    },
    "Follow the jobs": {"jobs": "jobs", "cancel": "jobs", "retry": "jobs", "changes": "jobs"},
    "Maintain a library": {
        "backup": "upkeep",
        "restore": "upkeep",
        "verify": "upkeep",
        "reindex": "upkeep",
        "migrate": "upkeep",
        "reprocess": "jobs",
    },
    "Run a server": {
        "keys": "keys",
        "webhooks": "webhooks",
        "service": "processes",
        "worker": "processes",
        "compile": "compiling",
    },
    "Models": {"tokens": "tokens", "train": "train", "evaluate": "evaluate", "audit": "layer_gold"},
}
"""Each command is in the `app` of the module beside its name. A group, such as `keys`, is a whole `app`."""

_PLACES = {name: (heading, module) for heading, names in HEADINGS.items() for name, module in names.items()}


class LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _LazyCommands()  # type: ignore[assignment]
        name_values(self)


class _LazyCommands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


@cache
def _load(name: str) -> Any:
    heading, module = _PLACES[name]
    app, alone = import_module(f"tendrel_cli.{module}").app, typer.Typer(add_completion=False)
    alone.registered_commands = [
        it for it in app.registered_commands if name == (it.name or it.callback.__name__)
    ]
    command: Any = get_command(alone) if alone.registered_commands else get_group(app)
    command.name, command.rich_help_panel = name, heading
    for each in (command, *getattr(command, "commands", {}).values()):
        name_values(each)
    return command
