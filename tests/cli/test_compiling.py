"""Kernels are compiled ahead of their use, on several cores, and for the types that they are called with."""

import os
import subprocess
import sys

import pytest

from tendrel_cli.compiling import INGEST_KERNELS
from tests.processes import tendrel
from tests.texts import EXAMPLE_FOLDER

TOY = """
import numpy as np
from tendrel.runtime.kernels import Vector, kernel

@kernel
def head(values: Vector[np.int32]) -> int:
    return values[0]

@kernel
def tail(values: Vector[np.int32]) -> int:
    return values[-1]
"""
COMPILE_TOY = """
import numpy as np, toy
from tendrel.runtime import compiling

compiling.CORES = 2
stages = set()
compiling.compile_modules(["toy"], lambda stage, done, total: stages.add(stage))
values = np.arange(5, dtype=np.int32)
print(toy.head(values), toy.tail(values[::2]), *stages)
print(*(kernel.__name__ for kernel in (toy.head, toy.tail) if kernel.stats.cache_misses))
"""
USE_EVERY_SERVICE = """
import sys, tendrel
from tendrel.runtime.compiling import kernels_in

def used():
    modules = [name for name in list(sys.modules) if name.startswith("tendrel")]
    return [kernel for kernel in kernels_in(modules) if kernel.dispatcher.signatures]

with tendrel.open("library") as library:
    library.ingest(sys.argv[1])
    print(*{kernel.__module__ for kernel in used()})
    for query in ({}, {"exact": True}, {"to": "bo"}, {"to": "bo", "method": "projection"}):
        assert library.search(tendrel.Query(text="有人持燈，暫入其中", **query))
    library.formulas("lamp-sutra")
    library.counterparts("lamp-sutra")
    library.finish([library.align("lamp-sutra", "lamp-translation")])
with tendrel.open("paper") as library:
    library.choose_method(profile="paper", terms=["老人"])
    library.ingest(sys.argv[1])
print(*(kernel.name for kernel in used() if kernel.stats.cache_misses or kernel.dispatcher.signatures[1:]))
"""


def python(program, *arguments, folder, **variables):
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [line.split() for line in done.stdout.splitlines()]


@pytest.fixture
def compile_toy(tmp_path):
    """A function that returns the kernels' results with the stages shown, and what the process compiled."""
    (tmp_path / "toy.py").write_text(TOY)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    return lambda before="", cache="": python(
        before + COMPILE_TOY, folder=tmp_path, PYTHONPATH=path, NUMBA_CACHE_DIR=cache
    )


@pytest.mark.slow
def test_a_helper_shares_the_first_compilation_and_a_later_run_shows_none(compile_toy):
    assert compile_toy() == [["0", "4", "compiling"], ["tail"]]
    assert compile_toy() == [["0", "4"], []]


def test_the_work_of_a_helper_that_fails_is_done_without_it(compile_toy):
    broken_helper = "import shutil, sys; sys.executable = shutil.which('false')"
    assert compile_toy(broken_helper) == [["0", "4", "compiling"], ["head", "tail"]]


@pytest.mark.slow
def test_code_that_an_image_was_built_with_is_used_although_its_folder_is_read_only(compile_toy, tmp_path):
    compile_toy()
    read_only = "import os; os.access = lambda *_: False"  # no mode of a file keeps root from writing
    assert compile_toy(read_only, cache=str(tmp_path / "volume")) == [["0", "4"], []]


@pytest.mark.slow
def test_nothing_is_left_to_compile_after_the_command(tmp_path):
    assert "inner loops are compiled" in tendrel("compile").stderr
    used_by_ingest, compiled = python(USE_EVERY_SERVICE, EXAMPLE_FOLDER, folder=tmp_path)
    assert used_by_ingest
    assert (set(used_by_ingest) - set(INGEST_KERNELS), compiled) == (set(), [])
