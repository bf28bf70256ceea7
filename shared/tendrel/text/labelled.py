"""A book with the spans that people have marked in it: what is trained on, audited and scored."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from tendrel.options import Layer
from tendrel.runtime import lazy
from tendrel.runtime.arrays import Array

Marked = dict[Layer, list[tuple[int, int]]]


class LabelledBook(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        defer_build=lazy.defers_models,
        use_attribute_docstrings=not lazy.defers_models,
        coerce_numbers_to_str=True,
    )

    id: str
    """The book's id."""
    text: str
    """The whole text."""
    layers: Marked
    """The marked spans of each layer. A layer that is left out is unlabelled, and one with an empty list is
    known to be absent."""
    unsure: Marked = {}
    """Passages that may or may not belong to the layer."""
    rejected: Marked = {}
    """Passages that are known not to belong to the layer."""
    complete: list[Layer] = []
    """The layers that are known to be marked in full. For any other, training estimates the marked share."""
    access: str | None = None
    """The access label. A book with any label but `public` is never sent to a language model."""

    @model_validator(mode="after")
    def _inside_the_text(self) -> Self:
        for marked in (self.layers, self.unsure, self.rejected):
            for layer, spans in marked.items():
                for start, end in spans:
                    if min(start, end) < 0 or max(start, end) > len(self.text):
                        raise ValueError(
                            f"the {layer} span {start} to {end} of {self.id} is outside its text of "
                            f"{len(self.text):,} code points"
                        )
        return self


def pairs(marked: Marked, layer: Layer) -> Array:
    """int64[n, 2]: a layer's spans in order, without empty and reversed ones."""
    spans = np.array(sorted(marked.get(layer, [])), np.int64).reshape(-1, 2)
    return spans[spans[:, 0] < spans[:, 1]]
