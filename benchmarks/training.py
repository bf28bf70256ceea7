"""The recipe of the bundled encoder."""

import time

from benchmarks import bitext, reference
from benchmarks.measuring import report, scratch, timed
from benchmarks.mining import write_mined_pairs


def training() -> None:
    """Train an encoder, align more works with it, and train again into build/models."""
    glossaries = "--glossary", bitext.GLOSSARY, "--glossary", bitext.LISTS / "mahavyutpatti.tsv"
    started, output = time.perf_counter(), reference.MODELS / "encoder.safetensors"
    output.parent.mkdir(parents=True, exist_ok=True)
    with scratch() as folder:
        given, mined, first = (folder / name for name in ("given.tsv", "mined.tsv", "first.safetensors"))
        bitext.write_training_pairs(given)
        timed("train", "encoder", given, *glossaries, "--output", first)
        write_mined_pairs(first, mined)
        last = timed("train", "encoder", given, mined, *glossaries, "--output", output)
    report("Training the encoder on all pairs", last.seconds / 60, "min")
    report("Training the encoder, memory", last.gigabytes, "GB")
    report("With the first training and the mining", (time.perf_counter() - started) / 60, "min", most=30)
