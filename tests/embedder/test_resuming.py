import numpy as np
import pytest

from tendrel.errors import BadInputError, IncompleteWarning
from tendrel.runtime.progress import no_progress
from tendrel_embedder.contrastive import Examples, train_vectors

IS_WORD = np.ones(41, bool)


def examples(seed):
    words = np.random.default_rng(seed).integers(20, size=(900, 1), dtype=np.int32)
    return [Examples([words, words + 20], [np.arange(0, 901, 3)] * 2, 280)]


def stop_in_the_second_epoch(_, done, total):
    if 3 * done > total:
        raise KeyboardInterrupt


def test_a_training_that_is_stopped_and_resumed_ends_as_one_that_is_not(tmp_path):
    whole = train_vectors(IS_WORD, examples(0), 3, tmp_path / "whole", no_progress)
    with pytest.raises(KeyboardInterrupt):
        train_vectors(IS_WORD, examples(0), 3, tmp_path / "state", stop_in_the_second_epoch)
    with pytest.warns(IncompleteWarning, match="after epoch 1 of 3"):
        assert (train_vectors(IS_WORD, examples(0), 3, tmp_path / "state", no_progress) == whole).all()


def test_the_state_of_another_training_is_not_resumed(tmp_path):
    train_vectors(IS_WORD, examples(0), 1, tmp_path / "state", no_progress)
    with pytest.warns(IncompleteWarning, match="begins anew"):
        train_vectors(IS_WORD, examples(1), 1, tmp_path / "state", no_progress)
    (tmp_path / "state").write_text("notes")
    with pytest.raises(BadInputError, match="not the state of a training"):
        train_vectors(IS_WORD, examples(1), 1, tmp_path / "state", no_progress)
