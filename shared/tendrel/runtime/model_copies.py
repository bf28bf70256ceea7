"""The copies that a library keeps of the models that built it, each in a file of its name."""

import hashlib
import re
from pathlib import Path

from tendrel.errors import NotFoundError

ENCODER = "encoder"
"""Its key in a set of models. The token vectors are under their languages."""


def keep_model(folder: Path, name: str, content: bytes) -> None:
    """Write the library's copy of a model, unless it has a sound one."""
    from tendrel.runtime import checksums  # which a client of the gateway need not load

    if checksums.problem_of(copy := folder / f"{name}.safetensors") or not is_sound(copy):
        folder.mkdir(parents=True, exist_ok=True)
        with checksums.replacing_with_checksum(copy) as scratch:
            scratch.write_bytes(content)


def kept_model(folder: Path | None, name: str) -> Path:
    from tendrel.runtime import checksums

    if not folder or not re.fullmatch(r"[\w-]+", name):
        raise NotFoundError(f"The library has no model {name!r}.")
    checksums.check(copy := folder / f"{name}.safetensors")
    return copy


def is_sound(copy: Path) -> bool:
    """Whether a copy matches its name, which ends with the beginning of the model's SHA-256."""
    with copy.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().startswith(copy.stem.rpartition("-")[2])
