"""Time, memory and disk of the whole canons."""

import os
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq

from benchmarks import reference
from benchmarks.canon.libraries import DERGE, FOLDER, TAISHO, gigabytes_on_disk, ingest, sample, works
from benchmarks.measuring import Cost, report
from tendrel.settings import Settings
from tendrel.store import ledger
from tendrel.store.visible_works import VisibleWorks
from tendrel_cli.wiring import open_context

SIZES = (3_000_000, 30_000_000)


def literal() -> None:
    """The Taishō, from files to stored literal parallels."""
    _report("Taishō, literal pass", taisho_literal(), minutes=10, gigabytes=6)
    report("Taishō, literal parallels", parallels(TAISHO)["literal"])


def semantic() -> None:
    """The Taishō's semantic pass, added to its literal pass."""
    _report("Taishō, both passes", taisho_literal() + taisho_semantic(), minutes=60, gigabytes=12)
    report("Taishō, semantic parallels", parallels(TAISHO)["semantic"])
    report("Taishō, both passes, on disk", gigabytes_on_disk(TAISHO), "GB", most=15)


def scaling() -> None:
    """The literal pass on ten times the text, and what a smaller batch saves."""
    costs, amounts = [], []
    for size in SIZES:
        library, chosen = FOLDER / f"sample-{size}", sample(size)
        costs.append(ingest(library, "literal", chosen, "literal"))
        characters, found = sum(map(reference.sizes().get, chosen)), parallels(library)["literal"]
        amounts.append(characters + found)
        _report(f"{characters:,} characters, {found:,} parallels", costs[-1])
    growth = round(amounts[1] / amounts[0], 1)
    report("Time, the larger over the smaller", costs[1].seconds / costs[0].seconds, "x", most=growth)
    with patch.dict(os.environ, TENDREL_BATCH_TOKENS=str(SIZES[0])):
        cost = ingest(FOLDER / "sample-in-batches", "literal", sample(SIZES[1]), "literal")
    _report(f"The larger, in batches of {SIZES[0]:,} tokens", cost)


def tibetan() -> None:
    """The Derge canon, pass by pass."""
    for name in ("literal", "layers", "semantic"):
        _report(f"Derge, {name} pass", derge(name))
    for kind, count in parallels(DERGE).items():
        report(f"Derge, {kind} parallels", count)
    report("Derge, on disk", gigabytes_on_disk(DERGE), "GB")


def taisho_literal() -> Cost:
    return ingest(TAISHO, "literal", works("zh"), "literal")


def taisho_semantic() -> Cost:
    taisho_literal()
    return ingest(TAISHO, "semantic", works("zh"), "semantic")


def derge(name: str) -> Cost:
    return ingest(DERGE, name, works("bo"), name)


def parallels(library: Path) -> dict[str, int]:
    """Each counted once, by its kind."""
    context, counts = open_context(Settings.of(library)), {"literal": 0, "semantic": 0}
    with context.database.reading() as connection:
        for work in VisibleWorks(connection).works.values():
            own = (it for it in ledger.listings(connection, work.revision) if it.owner == work.revision)
            for block, kind in {(it.block, it.kind) for it in own}:
                counts[kind] += pq.read_metadata(context.files.folder(work.revision) / block).num_rows
    context.database.close()
    return counts


def _report(label: str, cost: Cost, minutes: float | None = None, gigabytes: float | None = None) -> None:
    report(label, cost.seconds / 60, "min", most=minutes)
    report(f"{label}: CPU time", cost.cpu_seconds / 60, "min")
    report(f"{label}: memory", cost.gigabytes, "GB", most=gigabytes)
    report(f"{label}: memory without mapped files", cost.own_gigabytes, "GB")
