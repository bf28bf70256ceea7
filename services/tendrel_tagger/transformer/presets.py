"""BDRC's five models, with the settings that their authors evaluated them with."""

from typing import NamedTuple

from tendrel.options import Layer

BASE_TOKENIZER = "jhu-clsp/mmBERT-base"
"""The five share it. Two of them carry a copy that some versions of `transformers` cannot read."""


class Preset(NamedTuple):
    layer: Layer
    step: int
    """In tokens, from one window of 8,190 to the next."""
    break_cost: float
    is_public: bool = False
    """The others need a Hugging Face token to which BDRC has given access."""
    trusts_first_window: bool = False
    """Whether a token takes its scores from the first window that covers it."""

    @property
    def name(self) -> str:
        return f"BDRC/Bo-{self.layer.title()}-Detection"


PRESETS = (
    Preset(Layer.TSAWA, 5120, 4, is_public=True),
    Preset(Layer.SABCHE, 5120, 4),
    Preset(Layer.CHAPTER, 5120, 4),
    Preset(Layer.QUOTATION, 4579, 0),
    Preset(Layer.YIGCHUNG, 4914, 8, is_public=True, trusts_first_window=True),
)


def preset_of(name: str) -> Preset | None:
    """By a model's name, or that of a folder with a copy of it."""
    own = name.rpartition("/")[2].lower()
    return next((preset for preset in PRESETS if preset.name.lower().endswith(f"/{own}")), None)
