"""The compact network as it is trained. `model.py` runs the same weights without PyTorch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tendrel_tagger.compact.features import LONGEST_CLAUSE, PARTS, PLACES, SIGNS, Features
from tendrel_tagger.compact.model import DILATIONS, LABELS

WIDTH = 96
CLAUSE_WIDTH = 192
MEMORIES = 3
DROPOUT = 0.15
WORD_DROPOUT = 0.05
"""The share of words that training reads as unknown, so that no one word decides."""


class Network(nn.Module):
    """Convolutions over words, LSTMs over their clauses, and convolutions over words again."""

    def __init__(self, vocabulary: int, layers: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(vocabulary, WIDTH) * 0.1)
        self.signs = nn.Linear(SIGNS, WIDTH)
        self.before = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, (1, 3), 1, (0, d), (1, d)) for d in DILATIONS)
        self.pool = nn.Linear(3 * WIDTH, CLAUSE_WIDTH)
        self.lengths = nn.Parameter(torch.randn(LONGEST_CLAUSE + 1, CLAUSE_WIDTH) * 0.2)
        self.places = nn.Parameter(torch.randn(len(PLACES) + 1, CLAUSE_WIDTH) * 0.2)
        self.memories = nn.ModuleList(
            nn.LSTM(CLAUSE_WIDTH, CLAUSE_WIDTH // 2, batch_first=True, bidirectional=True)
            for _ in range(MEMORIES)
        )
        self.spread = nn.Linear(CLAUSE_WIDTH, WIDTH)
        self.after = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, (1, 3), 1, (0, d), (1, d)) for d in DILATIONS)
        self.head = nn.Linear(WIDTH, layers * LABELS)
        self.dropout = nn.Dropout(DROPOUT)
        with torch.no_grad():
            self.head.bias.view(layers, LABELS).copy_(torch.tensor([3.0, -3.0, 0.0]))

    def start_from(self, weights: dict[str, Tensor]) -> None:
        """Take a trained model's weights. An LSTM that it lacks adds nothing until it is trained."""
        own = self.state_dict()
        for name in own.keys() - weights.keys():
            own[name].chunk(4)[2].zero_()  # the cell's gate
        self.load_state_dict(own | weights)

    def forward(self, features: Features, passages: int = 1) -> Tensor:
        """Return float[words, layers, labels].

        The input is `passages` passages joined end to end, each with the same number of clauses.
        """
        device = self.embedding.device
        firsts, lengths = (torch.tensor(column, device=device) for column in features.clauses())
        clause_of = torch.repeat_interleave(lengths)
        rows = torch.tensor(features.rows, device=device).long()
        if self.training:
            rows[:, 0].masked_fill_(torch.rand(len(rows), device=device) < WORD_DROPOUT, PARTS)
        words = self.signs(torch.tensor(np.unpackbits(features.signs, axis=1), device=device).float())
        embedded = self.embedding.index_select(0, rows.T.flatten()).view(-1, *words.shape).sum(0)
        words = self._convolve(self.before, words + embedded.to(words.dtype))

        means = words.new_zeros(len(firsts), WIDTH).index_add(0, clause_of, words) / lengths[:, None]
        edges = (words.index_select(0, edge) for edge in (firsts, firsts + lengths - 1))
        places = torch.tensor(features.places, device=device)[firsts].long()
        clauses = self.pool(torch.cat([means, *edges], 1))
        clauses = clauses + self.lengths.index_select(0, lengths) + self.places.index_select(0, places)
        clauses = clauses.relu().view(passages, -1, CLAUSE_WIDTH)
        for memory in self.memories:
            inputs = self.dropout(functional.rms_norm(clauses, [CLAUSE_WIDTH], eps=1e-5))
            clauses = clauses + memory(inputs)[0]

        context = self.spread(self.dropout(clauses.flatten(0, 1))).index_select(0, clause_of)
        logits: Tensor = self.head(self._convolve(self.after, words + context))
        return logits.view(len(words), -1, LABELS)

    def _convolve(self, convolutions: nn.ModuleList, words: Tensor) -> Tensor:
        for convolution, step in zip(convolutions, DILATIONS, strict=True):
            weights, bias = (it.to(words.dtype) for it in convolution.parameters())
            weights = weights[:, :, 0].permute(2, 1, 0).contiguous()
            words = ResidualConvolution.apply(words, weights, bias, step)  # type: ignore[no-untyped-call]
        return words


class ResidualConvolution(torch.autograd.Function):
    """`words + relu(convolution(words))`, as matrix products. On AVX2, oneDNN's gradient is twice as slow.

    `weights[3, inputs, outputs]` are for the word `step` places before, the word itself, and the one after.
    """

    @staticmethod
    def forward(context: Any, words: Tensor, weights: Tensor, bias: Tensor, step: int) -> Tensor:
        change = torch.addmm(bias, words, weights[1])
        change[step:].addmm_(words[:-step], weights[0])
        change[:-step].addmm_(words[step:], weights[2])
        context.save_for_backward(words, weights, change.relu_())
        context.step = step
        return words + change

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (words, weights, change), step = context.saved_tensors, context.step
        inner = gradients[0] * change.sign()
        of_words = torch.addmm(gradients[0], inner, weights[1].T)
        of_words[:-step].addmm_(inner[step:], weights[0].T)
        of_words[step:].addmm_(inner[:-step], weights[2].T)
        of_weights = [words[:-step].T @ inner[step:], words.T @ inner, words[step:].T @ inner[:-step]]
        return of_words, torch.stack(of_weights), inner.sum(0), None
