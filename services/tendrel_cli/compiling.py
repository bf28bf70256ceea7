"""The `compile` command, and which kernels an ingest needs."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from tendrel_cli.output import note
from tendrel_cli.progress import progress

app = typer.Typer()

INGEST_KERNELS = (
    *(
        f"tendrel_aligner.{name}"
        for name in (
            "paths",
            "sections",
            "evidence",
            "boxes",
            "corridors",
            "similarity",
            "surroundings",
            "reworded",
        )
    ),
    "tendrel_tagger.viterbi",
    "tendrel_tagger.compact.model",
    "tendrel_index.neighbours",
    "tendrel_embedder.model",
    "tendrel.encoder",
    *(f"tendrel_index.{name}" for name in ("chains", "anchors", "lookup", "seeds")),
    "tendrel_tokenizer.phrasing",
    "tendrel_tokenizer.wordings",
    "tendrel.runtime.kernels",
)
"""In the order for a helper: it has the aligner ready while the ingest itself compiles its first stages."""

SERVICE_MODULES = (
    "tendrel_aligner.service",
    "tendrel_aligner.bilingual.service",
    "tendrel_embedder.service",
    "tendrel_index.seed_index",
    "tendrel_index.vector_index",
    "tendrel_tagger.service",
    "tendrel_tokenizer.service",
)


@app.command("compile")
def compile_kernels() -> None:
    """Compile the inner loops for this machine now, so that no later command has to wait for that."""
    from tendrel.runtime.compiling import compile_modules

    installed = [module for module in SERVICE_MODULES if find_spec(module.partition(".")[0])]
    if not installed:
        return note("No service is installed here, so there is nothing to compile.")
    for module in installed:
        import_module(module)
    used = [module for module in sys.modules if module.startswith(("tendrel.", "tendrel_"))]
    with progress() as show:
        count = compile_modules(sorted(used), show)
    return note(f"All {count} inner loops are compiled.")
