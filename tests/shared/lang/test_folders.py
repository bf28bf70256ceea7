"""A language is a folder, and nothing else."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest

from tendrel import lang
from tendrel.lang import Rules
from tendrel.language import Language

ROOT = Path(__file__).parents[3]
FOLDERS = Path(lang.__file__).parent
FILES = {name: get_type_hints(it.func)["return"] for name, it in vars(Rules).items() if hasattr(it, "func")}
MAY_NAME_A_LANGUAGE = ("shared/tendrel/language.py", "shared/tendrel/lang/", "shared/tendrel/formats/")
"""The list of languages, their folders, and the readers of each publisher's own files."""


@pytest.mark.parametrize("language", Language)
def test_each_folder_has_the_same_files_with_all_that_their_protocols_ask(language):
    assert {path.stem for path in (FOLDERS / language).glob("[!_]*.py")} == FILES.keys()
    for name, protocol in FILES.items():
        module = getattr(language.rules, name)
        assert [constant for constant in protocol.__annotations__ if not hasattr(module, constant)] == []
        for function, declared in vars(protocol).items():
            if inspect.isfunction(declared) and not function.startswith("_"):
                parameters = inspect.signature(getattr(module, function)).parameters
                assert ["self", *parameters] == list(inspect.signature(declared).parameters)


def test_no_other_code_chooses_by_language():
    names, codes = "|".join(it.name for it in Language), "|".join(Language)
    naming = re.compile(rf"Language\.({names})\b|lang\.({codes})\b|1 - \S*\.number")
    sources = [*ROOT.glob("shared/**/*.py"), *ROOT.glob("services/**/*.py")]
    found = [
        it.relative_to(ROOT).as_posix() for it in sources if naming.search(it.read_text(encoding="utf-8"))
    ]
    assert found
    assert [path for path in found if not path.startswith(MAY_NAME_A_LANGUAGE)] == []


@pytest.mark.slow
def test_a_new_language_needs_only_its_folder_and_its_line(examples_folder, tmp_path):
    """It is added in another process, to a library that was made before it existed."""
    shutil.copytree(FOLDERS / "zh", folder := tmp_path / "lang/el")
    (folder / "letters.py").write_text('RANGES = [(0x03B1, 0x03C9)]\nIF_DECLARED = []\nJOINER = ""\n')
    shutil.copytree(examples_folder, tmp_path / "library")
    script = Path(__file__).with_name("with_greek.py")
    run = subprocess.run([sys.executable, "-P", script, tmp_path], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "Greek works.\n"), run.stderr
