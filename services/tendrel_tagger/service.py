"""The tagger service. It exists only once its models are loaded."""

import sys
from collections.abc import Iterator, Sequence

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tendrel.errors import BadInputError
from tendrel.options import Layer
from tendrel.settings import Settings
from tendrel.text.layer_spans import LayerSpans, Tagging
from tendrel.text.pages import reflow
from tendrel_tagger.choice import Model, choose
from tendrel_tagger.compact.model import CompactModel

REMOTE = "remote"


class TaggerService(Collector):
    def __init__(self, settings: Settings) -> None:
        if settings.device not in ("auto", "cpu"):
            from tendrel_tagger.devices import find_device

            find_device(settings.device)  # even if no model would use it: the user expects that device
        self._bundled = CompactModel.load()
        self.models = choose(settings, self._bundled)
        self.tag(["ཀ་ཁ།"], [0], list(Layer), may_leave=False)  # so that no caller waits for the compiler

    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Sequence[Layer], may_leave: bool
    ) -> Tagging:
        if len(texts) != len(offsets):
            raise BadInputError(f"{len(texts)} texts came with {len(offsets)} offsets. Give one for each.")
        chosen: dict[Layer, Model] = {
            layer: model if may_leave or model.device != REMOTE else self._bundled
            for layer, model in self.models.items()
            if layer in layers
        }
        reflowed = [reflow(text) for text in texts]
        plain = [it.text for it in reflowed]
        found = [
            model.tag(plain, offsets, [layer for layer in chosen if chosen[layer] is model])
            for model in dict.fromkeys(chosen.values())
        ]
        spans = [
            LayerSpans.concatenate([it[number] for it in found]).restored(text).in_order()
            for number, text in enumerate(reflowed)
        ]
        return Tagging(spans, {layer.value: model.name for layer, model in chosen.items()})

    def collect(self) -> Iterator[Metric]:
        models = GaugeMetricFamily(
            "tendrel_tagger_model", "1 for what marks each layer.", labels=["layer", "model", "device"]
        )
        for layer, model in self.models.items():
            models.add_metric([layer, model.name, model.device], 1)
        yield models
        held = sys.modules["torch"].cuda.memory_reserved if "torch" in sys.modules else None
        gpus = {model.device for model in self.models.values() if model.device.startswith("cuda")}
        memory = sum(map(held, gpus)) if held else 0
        yield GaugeMetricFamily("tendrel_tagger_gpu_bytes", "GPU memory that the tagger holds.", memory)
