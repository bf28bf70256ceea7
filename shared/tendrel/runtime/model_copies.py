"""The copies that a library keeps of the models that built it, each in a file of its name."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tendrel.errors import NotFoundError

if TYPE_CHECKING:
    from tendrel.runtime.blobs import Blobs

T = TypeVar("T")

ENCODER = "encoder"
"""Its key in a set of models. The token vectors are under their languages."""


def model_file(name: str) -> str:
    return f"models/{name}.safetensors"


def keep_model(blobs: "Blobs", name: str, content: bytes) -> None:
    """Write the library's copy of a model, unless it has a sound one."""
    from tendrel.runtime import checksums  # which a client of the gateway need not load

    with blobs.inspecting(file := model_file(name)) as root:
        if not checksums.problem_of(root / file) and is_sound(root / file):
            return
    with blobs.writing(file) as copy:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with checksums.replacing_with_checksum(copy) as scratch:
            scratch.write_bytes(content)


def load_kept_model(blobs: "Blobs | None", name: str, load: Callable[[Path], T]) -> T:
    from tendrel.runtime import checksums

    if not blobs or not re.fullmatch(r"[\w-]+", name):
        raise NotFoundError(f"The library has no model {name!r}.")
    with blobs.reading(file := model_file(name)) as root:
        checksums.check(root / file)
        return load(root / file)


def is_sound(copy: Path) -> bool:
    """Whether a copy matches its name, which ends with the beginning of the model's SHA-256."""
    with copy.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().startswith(copy.stem.rpartition("-")[2])
