"""The training loop of both kinds of model, with early stopping and checkpoints."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tendrel.errors import ConflictError
from tendrel.evaluation.wear import Worn
from tendrel.options import Layer
from tendrel.runtime.arrays import Array
from tendrel.runtime.checksums import replacing
from tendrel.runtime.progress import Progress, no_progress
from tendrel.text.labelled import LabelledBook
from tendrel.text.layer_spans import pieces
from tendrel_tagger.devices import has_bfloat16
from tendrel_tagger.training.targets import Loss, Targets
from tendrel_tagger.training.tuning import Scored, tune
from tendrel_tagger.viterbi import Decoding, TokenScores

log = logging.getLogger(__name__)

WARM_UP = 0.03
AVERAGED_EPOCHS = 0.5
"""The weights that are validated and saved are a moving average over about this many epochs."""

Batch = Callable[[], tuple[Tensor, Targets]]
"""Runs the network on some passages, and returns logits[tokens, layers, labels] with their targets."""


class Learner(Protocol):
    """What the training loop needs from each kind of model."""

    network: nn.Module
    layers: list[Layer]
    counts: Array
    """[layers, labels]: the training tokens of each label."""
    weight_decay: float
    origin: str
    """The weights that training starts from. A checkpoint of another origin is not resumed."""

    def batches(self, rng: np.random.Generator) -> Sequence[Batch]:
        """One epoch."""

    def score(self, network: nn.Module, text: str, *, opens_book: bool) -> TokenScores: ...

    def save(self, network: nn.Module, decodings: dict[Layer, Decoding], output: Path) -> None: ...


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float
    patience: int = 4
    """Training stops after this many validations without a better mean F1."""
    seed: int = 0
    interval: int = 1
    """The model is validated, and may be saved, after every so many epochs and after the last."""


@dataclass
class TrainingState:
    epoch: int = 0
    best_epoch: int = 0
    best: dict[str, float] = field(default_factory=dict)
    """F1 by layer on the validation books."""


def fit(
    learner: Learner,
    training: Sequence[LabelledBook],
    validation: Sequence[LabelledBook],
    schedule: Schedule,
    output: Path,
    progress: Progress = no_progress,
    tell: Callable[[str], None] = log.info,
) -> TrainingState:
    """`output` holds the best model so far. A checkpoint beside it lets an interrupted run go on."""
    device = next(learner.network.parameters()).device
    loss = Loss(len(training), learner.counts).to(device)
    groups: list[dict[str, Any]] = [
        {"params": learner.network.parameters()},
        {"params": loss.parameters(), "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=learner.weight_decay, betas=(0.9, 0.98), fused=True)
    average = AveragedModel(learner.network).eval()
    parts: dict[str, Any] = {
        "network": learner.network,
        "loss": loss,
        "optimiser": optimiser,
        "average": average,
    }
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    recipe = _recipe(learner, [*training, *validation], schedule)
    state = _resume(checkpoint, recipe, parts) if checkpoint.exists() else TrainingState()
    if state.epoch:
        tell(f"Going on after epoch {state.epoch}.")

    while state.epoch < min(schedule.epochs, state.best_epoch + schedule.patience * schedule.interval):
        torch.manual_seed(schedule.seed + state.epoch)
        batches = learner.batches(np.random.default_rng([schedule.seed, state.epoch]))
        decay = max(0, 1 - 1 / (AVERAGED_EPOCHS * len(batches)))
        average.multi_avg_fn = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
        learner.network.train()
        for step, batch in enumerate(batches):
            done = (state.epoch + (step + 0.5) / len(batches)) / schedule.epochs
            for group, rate in zip(optimiser.param_groups, (schedule.rate, 0.05), strict=True):
                group["lr"] = rate * min(done / WARM_UP, 1 - done)
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                logits, targets = batch()
            loss(logits, targets).backward()
            nn.utils.clip_grad_norm_(learner.network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            average.update_parameters(learner.network)
            progress(f"epoch {state.epoch + 1}", step + 1, len(batches))

        state.epoch += 1
        if state.epoch % schedule.interval == 0 or state.epoch == schedule.epochs:
            decodings, scores = _validate(learner, average.module, validation)
            tell(f"Epoch {state.epoch}: " + ", ".join(f"{name} {f1:.3f}" for name, f1 in scores.items()))
            if not state.best_epoch or sum(scores.values()) > sum(state.best.values()):
                state.best_epoch, state.best = state.epoch, scores
                learner.save(average.module, decodings, output)
        states = {name: part.state_dict() for name, part in parts.items()}
        with replacing(checkpoint) as scratch:
            torch.save({"recipe": recipe, "standing": asdict(state), **states}, scratch)
    checkpoint.unlink(missing_ok=True)
    return state


def _validate(
    learner: Learner, network: nn.Module, books: Sequence[LabelledBook]
) -> tuple[dict[Layer, Decoding], dict[str, float]]:
    def score(book: LabelledBook) -> Scored:
        return book, [
            (piece, learner.score(network, book.text[piece.start : piece.end], opens_book=not piece.start))
            for piece in pieces(len(book.text))
        ]

    scored = [score(it) for book in books for it in (book, _as_scanned(book))]
    tuned = {layer: tune(scored, layer) for layer in learner.layers}
    scores = {layer.value: tuned[layer][1] for layer in tuned if any(layer in book.layers for book in books)}
    return {layer: decoding for layer, (decoding, _) in tuned.items()}, scores


def _as_scanned(book: LabelledBook) -> LabelledBook:
    """The book as a model gets it from a scan, after `reflow`: run on, and with misread letters."""
    return Worn.of(book.text).run_on().corrupted(0.02, np.random.default_rng(0)).book(book)


def _recipe(learner: Learner, books: Sequence[LabelledBook], schedule: Schedule) -> str:
    digest = hashlib.sha256(repr((schedule, learner.layers, learner.network, learner.counts.shape)).encode())
    digest.update(learner.origin.encode())
    for book in books:
        digest.update(book.model_dump_json().encode())
    return digest.hexdigest()


def _resume(checkpoint: Path, recipe: str, parts: dict[str, Any]) -> TrainingState:
    saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if saved["recipe"] != recipe:
        raise ConflictError(
            f"{checkpoint} is from a training with other books or settings. Run that one again to finish it, "
            "or delete the file."
        )
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return TrainingState(**saved["standing"])
