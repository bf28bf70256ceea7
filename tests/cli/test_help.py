"""The list of commands, their help, and how little a short command imports."""

import re
import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import tendrel_cli
from tendrel_cli.command_list import HEADINGS
from tendrel_cli.main import app


def walk(command, *words):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, *words, name)


COMMANDS = dict(walk(get_command(app)))


def help_of(*words):
    result = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "200"})
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_help_explains_every_parameter_and_shows_no_python_type(words):
    command = COMMANDS[words]
    assert [it.name for it in (command, *command.params) if not it.help] == []
    assert re.findall(r"<[a-z][^>=]*>|list\[|2147483647", help_of(*words)) == []


def test_the_commands_are_listed_under_headings():
    assert re.findall(r"╭─ ([\w ]+) ─", help_of()) == ["Options", *HEADINGS]


def test_every_command_that_a_module_defines_is_listed():
    names = (it.name for it in iter_modules(tendrel_cli.__path__) if it.name != "__main__")
    apps = [getattr(import_module(f"tendrel_cli.{name}"), "app", app) for name in names]
    defined = {command.callback for it in apps for command in it.registered_commands}
    assert defined <= {command.callback.__wrapped__ for command in COMMANDS.values() if command.callback}


def test_a_bound_that_help_leaves_out_is_still_checked():
    assert CliRunner().invoke(app, ["related", "lamp-sutra", "--top", str(2**31)]).exit_code == 2


def test_counterparts_are_looked_for_in_the_language_that_is_asked_for(examples_folder):
    def counterparts(language):
        words = "counterparts", "lamp-sutra", "--to", language, "--data", str(examples_folder)
        return CliRunner().invoke(app, words).output

    assert ("lamp-translation" in counterparts("bo"), "lamp-translation" in counterparts("zh")) == (
        True,
        False,
    )


def test_listing_parallels_imports_no_other_command_and_no_library_that_it_does_not_use(examples_folder):
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import tendrel_cli.__main__"
    command = [sys.executable, "-c", program, "parallels", "lamp-sutra", "--data", examples_folder]
    for _ in range(2):  # the first run makes the work's view
        imported = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split()
    unused = {"numba", "prometheus_client", "pyarrow.parquet", "rapidfuzz", "rich", "tendrel_cli.works"}
    assert ("tendrel_cli.queries" in imported, unused & set(imported)) == (True, set())
