"""The recipe of the bundled encoder."""

from benchmarks import bitext, reference
from benchmarks.measuring import report, scratch, timed


def training() -> None:
    """Train the bundled encoder's successor into build/models."""
    glossaries = "--glossary", bitext.GLOSSARY, "--glossary", bitext.LISTS / "mahavyutpatti.tsv"
    output = reference.MODELS / "encoder.safetensors"
    output.parent.mkdir(parents=True, exist_ok=True)
    with scratch() as folder:
        pairs = bitext.write_training_pairs(folder)
        cost = timed("train", "encoder", *pairs, *glossaries, "--output", output)
    report("Training the encoder on all pairs", cost.seconds / 60, "min", most=120)
    report("Training the encoder, processor time", cost.cpu_seconds / 60, "min")
    report("Training the encoder, memory", cost.gigabytes, "GB", most=8)
