"""The copies that a library keeps of the models that built it, each in a file of its name."""

from pathlib import Path

from tendrel.errors import NotFoundError

ENCODER = "encoder"
"""Its key in a set of models. The token vectors are under their languages."""


def keep_model(folder: Path, name: str, content: bytes) -> None:
    from tendrel.checksums import replacing  # which a client of the gateway need not load

    if not (copy := folder / f"{name}.safetensors").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(copy) as scratch:
            scratch.write_bytes(content)


def kept_model(folder: Path | None, name: str) -> Path:
    for path in folder.glob("*.safetensors") if folder else ():
        if path.stem == name:
            return path
    raise NotFoundError(
        f"The library's model {name} is missing. Put its file back in the library's folder `models`, or "
        "move to other models with `tendrel reprocess semantic`."
    )
