"""The libraries in build/canon, built in steps whose costs are kept. Delete the folder to measure anew."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from random import Random

from benchmarks import reference
from benchmarks.measuring import Cost, scratch, watch
from tendrel.runtime.checksums import replacing

FOLDER = reference.ROOT / "build" / "canon"
TAISHO, DERGE = FOLDER / "taisho", FOLDER / "derge"
CATALOGUES = {"zh": "chinese", "bo": "tibetan"}


def works(language: str) -> list[str]:
    return [work for work, (_, path) in reference.catalogue().items() if path.parent.name == language]


def sample(characters: int) -> list[str]:
    """Works of the Taishō at random, none over a tenth of the whole, with about so many characters in all."""
    sizes, chosen, room = reference.sizes(), [], characters
    for work in Random(0).sample(works("zh"), len(works("zh"))):
        if sizes[work] <= min(room, characters // 10):
            chosen.append(work)
            room -= sizes[work]
    return sorted(chosen)


def ingest(library: Path, step: str, names: Iterable[str], passes: str) -> Cost:
    """What the step cost, in this run and in any that were interrupted."""
    record = library.with_name(f"{library.name}-{step}.json")
    kept = json.loads(record.read_text()) if record.exists() else {"done": False, "cost": asdict(Cost())}
    before = total = Cost(**kept["cost"])
    if kept["done"]:
        return total
    warm_up()
    files = reference.files(names)
    catalogue = reference.DATA / CATALOGUES[files[0].parent.name] / "corpus" / "catalog.tsv"
    FOLDER.mkdir(parents=True, exist_ok=True)
    for cost in watch("ingest", *files, "--catalogue", catalogue, "--passes", passes, "--data", library):
        total = before + cost
        _keep(record, total, done=False)
    _keep(record, total, done=True)
    return total


def gigabytes_on_disk(library: Path) -> float:
    return sum(path.stat().st_blocks for path in library.rglob("*")) * 512 / 1e9


@cache
def warm_up() -> None:
    """Fill the cache of compiled code."""
    with scratch() as folder:
        list(watch("ingest", reference.ROOT / "examples", "--data", folder))


def _keep(record: Path, cost: Cost, *, done: bool) -> None:
    with replacing(record) as scratch:
        scratch.write_text(json.dumps({"done": done, "cost": asdict(cost)}))
