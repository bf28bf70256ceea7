"""Which kind of model marks which layer, as `TENDREL_TAGGER` says."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel.settings import Settings
from tendrel.text.layer_spans import LayerSpans
from tendrel_tagger.compact.model import CompactModel
from tendrel_tagger.transformer.presets import PRESETS

log = logging.getLogger(__name__)

COMPACT, BDRC, LLM = "compact", "bdrc", "llm"


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str:
        """`cpu`, a GPU, or `remote` if the text is sent out."""

    @property
    def layers(self) -> Collection[Layer]: ...

    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Collection[Layer]
    ) -> list[LayerSpans]:
        """`offsets` say where in its book each text begins."""


def choose(settings: Settings, bundled: Model) -> dict[Layer, Model]:
    """Choose each layer's model from entries such as `bdrc,tsawa=llm`.

    A later entry overrides an earlier entry. A layer without an entry gets the `bundled` model.
    """
    names: dict[Layer, str] = {}
    loaded = {COMPACT: bundled}

    def load(name: str) -> Model:
        if name not in loaded:
            loaded[name] = _load(name, settings)
        return loaded[name]

    for entry in filter(None, map(str.strip, settings.tagger.split(","))):
        layer, _, name = (part.strip() for part in entry.rpartition("="))
        name = name.lower() if name.lower() in (COMPACT, BDRC, LLM) else name
        offered = _bdrc(layer.lower()) if name == BDRC else dict.fromkeys(load(name).layers, name)
        if layer and layer.lower() not in offered:
            raise BadInputError(f"The tagger {name} marks {', '.join(offered)}, and not {layer!r}.")
        names |= {it: offered[it] for it in offered if layer.lower() in ("", it)}
    return {layer: load(names.get(layer, COMPACT)) for layer in Layer}


def _bdrc(layer: str) -> dict[Layer, str]:
    """BDRC's models. Those that are closed to the user are left out, and refused if asked for by layer."""
    presets = {preset.layer: preset.name for preset in PRESETS}
    if not (private := [it for it in PRESETS if not it.is_public and layer in ("", it.layer)]):
        return presets
    from tendrel_tagger.transformer.model import is_open_to_us

    if closed := [it.layer for it in private if not is_open_to_us(it.name)]:
        cause = (
            f"BDRC's models for {', '.join(closed)} are not public, and cannot be had. They need a "
            "Hugging Face token with access to them, in HF_TOKEN."
        )
        if layer:
            raise BadInputError(cause)
        log.warning("%s Another model marks those layers.", cause)
    return {it: name for it, name in presets.items() if it not in closed}


def _load(name: str, settings: Settings) -> Model:
    if not name:
        raise BadInputError(f"{settings.tagger!r} lacks a model after `=`. Write, say, tsawa=llm.")
    path = Path(name).expanduser()
    if name == LLM:
        from tendrel_tagger.llm.model import LanguageModel

        return LanguageModel(settings)
    if path.is_file() or path.suffix == ".safetensors":
        return CompactModel.load(path)
    from tendrel_tagger.transformer.model import TransformerModel

    return TransformerModel.load(str(path) if path.exists() else name, settings.device)
