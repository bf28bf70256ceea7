import numpy as np

from tendrel.contracts.vectors import unit
from tendrel_embedder.contrastive import MARGIN, TEMPERATURE, gradients
from tendrel_embedder.sliding import window_cosines


def loss(a, b):
    logits = (unit(a) @ unit(b).T - MARGIN * np.eye(len(a))) / TEMPERATURE
    return TEMPERATURE * sum((np.log(np.exp(logits).sum(axis)) - np.diag(logits)).sum() for axis in (0, 1))


def test_the_gradients_are_those_of_the_loss():
    a, b, along, across = np.random.default_rng(0).normal(size=(4, 6, 5))
    slope = (loss(a + 1e-3 * along, b + 1e-3 * across) - loss(a - 1e-3 * along, b - 1e-3 * across)) / 2e-3
    of_a, of_b = gradients(a, b)
    np.testing.assert_allclose((of_a * along).sum() + (of_b * across).sum(), slope, rtol=1e-2)


def test_a_sliding_window_is_the_mean_of_its_words():
    rng = np.random.default_rng(0)
    vectors = np.pad(rng.normal(size=(9, 4)), ((0, 1), (0, 0))).astype(np.float32)
    words, query = rng.integers(9, size=30), unit(vectors)[0]
    means = np.array([vectors[words[first : first + 5]].mean(0) for first in range(26)])
    np.testing.assert_allclose(window_cosines(vectors, words, query, 5), unit(means) @ query, atol=1e-5)
