from importlib.metadata import version
from pathlib import Path

import numpy as np

from tendrel.runtime.kernels import hash_spans


def test_another_version_of_tendrel_cannot_load_this_ones_compiled_code():
    hash_spans(np.ones(2, np.uint32), np.array([0]), np.array([2]))
    name = f"kernels.hash_spans_{version('tendrel').replace('.', '_')}-*.nbi"
    assert list(Path(hash_spans.stats.cache_path).glob(name))
