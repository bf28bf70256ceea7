"""Running a classifier on the windows of all waiting callers, in batches as large as memory allows."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np
import torch
from torch import Tensor, nn

from tendrel.errors import TooLargeError
from tendrel.runtime.arrays import Array

log = logging.getLogger(__name__)

GPU_TOKENS = 16 * 8192
CPU_TOKENS = 2048
"""The tokens in a batch. On a CPU, a larger batch does not fit in the cache and is no faster."""


def run_padded(network: nn.Module, rows: Sequence[Array]) -> Tensor:
    """float[rows, longest, labels]. Equally long rows need no mask, so attention takes its fast path."""
    device, lengths = next(network.parameters()).device, np.array(list(map(len, rows)))
    is_token = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(is_token.shape, getattr(network.config, "pad_token_id", 0) or 0)
    ids[is_token] = np.concatenate(rows)
    mask = None if is_token.all() else torch.tensor(is_token, device=device)
    logits: Tensor = network(input_ids=torch.tensor(ids, device=device), attention_mask=mask).logits
    return logits


class Batcher:
    def __init__(self, network: nn.Module) -> None:
        self._network, self._turn = network, threading.Lock()
        self._waiting: SimpleQueue[tuple[Array, Future[Array]]] = SimpleQueue()
        self.tokens = CPU_TOKENS if next(network.parameters()).device.type == "cpu" else GPU_TOKENS

    def run(self, rows: Sequence[Array]) -> list[Array]:
        """Return each row's logits.

        The caller that has the device also runs the rows of the waiting callers.
        """
        futures = [Future[Array]() for _ in rows]
        for entry in zip(rows, futures, strict=True):
            self._waiting.put(entry)
        with self._turn:
            taken = [self._waiting.get() for _ in range(self._waiting.qsize())]
            try:
                self._run_all(sorted(taken, key=lambda entry: -len(entry[0])))
            except BaseException as error:
                for _, future in taken:
                    if not future.done():
                        future.set_exception(error)
                raise
        return [future.result() for future in futures]

    @torch.inference_mode()
    def _run_all(self, entries: list[tuple[Array, Future[Array]]]) -> None:
        while entries:
            longest = len(entries[0][0])
            batch = entries[: max(1, self.tokens // longest)]
            try:
                logits = run_padded(self._network, [row for row, _ in batch]).float().cpu().numpy()
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise TooLargeError(
                        f"The device has too little memory for one window of {longest:,} tokens. Free some, "
                        "or choose the device `cpu`."
                    ) from error
                self.tokens = len(batch) // 2 * longest
                log.warning("Out of memory: batches now have %d tokens", self.tokens)
                continue
            for (row, future), scores in zip(batch, logits, strict=True):
                future.set_result(scores[: len(row)])
            del entries[: len(batch)]
