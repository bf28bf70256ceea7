"""For `make lock`: write each image's extra to deploy/requirements, at the versions of constraints.txt."""

import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def named_extras(requirement: str) -> list[str]:
    own = re.fullmatch(r"tendrel\[(.*)\]", requirement)
    return own[1].split(",") if own else []


def requirements(extra: str) -> Iterator[str]:
    for requirement in EXTRAS[extra]:
        for other in named_extras(requirement):
            yield from requirements(other)
        if not named_extras(requirement):
            yield requirement


if __name__ == "__main__":
    options = ["--quiet", "--universal", "--python-version=3.11", "--no-header", "--no-annotate"]
    images = {image: [image] for image in named_extras(EXTRAS["suite"][0])}
    for image, extras in (images | {"transformer": ["tagger", "transformer"]}).items():
        command = [
            sys.executable,
            "-m",
            "uv",
            "pip",
            "compile",
            "-",
            "--constraint=constraints.txt",
            *options,
        ]
        pins = subprocess.check_output(
            command,
            cwd=ROOT,
            input="\n".join(it for extra in extras for it in requirements(extra)),
            text=True,
        )
        (ROOT / "deploy" / "requirements" / f"{image}.txt").write_text(f"# Written by `make lock`.\n{pins}")
