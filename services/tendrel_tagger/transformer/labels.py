"""From a classifier's labels to each layer's O, B, I and E."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from tendrel.options import Layer
from tendrel.runtime.arrays import Array

_LABEL = re.compile("(?:(?P<role>[OBIESLU])[-_])?(?P<name>.*)", re.IGNORECASE)
_NAMES = {layer.value.replace("_", ""): layer for layer in Layer} | {
    "quote": Layer.QUOTATION,
    "citation": Layer.QUOTATION,
    "sapche": Layer.SABCHE,
    "title": Layer.BOOK_TITLE,
}

Scheme = list[list[int]]
"""For O, B, I and perhaps E, the classifier's labels whose probabilities add up to it."""


def schemes(labels: Mapping[int, str]) -> dict[Layer, Scheme]:
    """A layer that has no O of its own, such as `O-tsawa`, is outside wherever another label holds."""
    roles: dict[Layer, dict[int, str]] = {}
    for number, label in labels.items():
        parts = _LABEL.fullmatch(label)
        if parts and (layer := _NAMES.get(re.sub("[-_ ]", "", parts["name"]).lower())):
            roles.setdefault(layer, {})[number] = (parts["role"] or "I").upper()

    def scheme(own: dict[int, str]) -> Scheme:
        def having(letters: str) -> list[int]:
            return [number for number, role in own.items() if role in letters]

        outside = having("O") or [number for number in labels if number not in own]
        if set(own.values()) - {"O"} == set("BIE"):
            return [outside, *map(having, "BIE")]
        return [outside, having("BSU") or having("IEL"), having("IEL") or having("BSU")]

    return {layer: found for layer, own in roles.items() if all(found := scheme(own))}


def layer_logits(logits: Array, scheme: Scheme) -> Array:
    return np.column_stack([np.logaddexp.reduce(logits[:, labels], axis=1) for labels in scheme])


def label_names(layers: Sequence[Layer], count: int) -> dict[int, str]:
    """The names of the labels of a model that Tendrel trains, in which layers may overlap."""
    return dict(enumerate(f"{role}-{layer}" for layer in layers for role in "OBIE"[:count]))
