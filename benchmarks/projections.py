"""Tables 1 and 2 of Felbur et al. 2022. The projections are trained into build/models, and kept there."""

import os
from pathlib import Path

from benchmarks import reference
from benchmarks.bilingual import PAPER_SET, RANKS
from benchmarks.bitext import GLOSSARY, LISTS
from benchmarks.measuring import rows, scratch, timed
from benchmarks.reference import MODELS
from tendrel_embedder.model import BUNDLED

TOKENISATIONS = {
    "hybrid-2": ("--terms", LISTS / "zh-terms-karashima-dazhidulun.txt"),
    "hybrid-1": ("--terms", LISTS / "zh-terms-karashima.txt"),
    "character": (),
    "word": ("--dictionary", LISTS / "zh-terms-buddhistdict.txt"),
}
SAMPLE = 10_000
"""Tokens from each work."""


def projections() -> None:
    """The paper's method with each tokenisation. The loose rule is the paper's."""
    models = {"bundled": BUNDLED / "projection.safetensors"} | {name: trained(name) for name in TOKENISATIONS}
    with scratch() as folder:
        works = reference.files(["T0310", "T0329", "D71", "D75", "D79"])
        timed("ingest", *works, "--passes", "literal", "--data", folder / "library")
        for name, model in models.items():
            [row] = rows("train", "projection", GLOSSARY, "--base", model, "--output", folder / "again")
            print(f"{name}, Table 1:", ", ".join(f"{key} {value:,}" for key, value in row.items()))
            search = "search", PAPER_SET, "--method", "projection", "--data", folder / "library"
            for row in rows("evaluate", *search, env=os.environ | {"TENDREL_PROJECTION": str(model)}):
                shares = ", ".join(f"{label} {row[key]:.1%}" for key, label in RANKS.items())
                print(f"{name}, Table 2, {row['works']}, {row['rule']}: {shares}")


def trained(name: str) -> Path:
    """The first has the Tibetan space of all."""
    if not (model := MODELS / f"projection-{name}.safetensors").exists():
        reference.files(reference.catalogue())
        MODELS.mkdir(exist_ok=True)
        base: tuple[object, ...] = ("--base", MODELS / "projection-hybrid-2.safetensors")
        if name == "hybrid-2":
            words = "--words", LISTS / "bo-words-botok.tsv", "--words", LISTS / "bo-words-actib.tsv"
            base = "--tibetan", reference.CORPUS / "bo", *words
        chinese = "--chinese", reference.CORPUS / "zh", *TOKENISATIONS[name]
        timed("train", "projection", GLOSSARY, *chinese, *base, "--max-tokens", SAMPLE, "--output", model)
    return model
