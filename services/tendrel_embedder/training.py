"""Training fastText token vectors."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from tendrel.errors import BadInputError, TendrelError
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.runtime.threads import CORES
from tendrel.text.tokens import token_id
from tendrel_embedder.model import DIMENSIONS

LINE_TOKENS = 1000  # fastText cuts longer lines at 1,024 tokens
MIN_VOCABULARY = 20


def train_vectors(
    works: Iterable[list[str]], language: Language, path: Path, *, epochs: int, min_count: int
) -> int:
    """Train token vectors on works given as folded forms, and return the size of the vocabulary."""
    forms, vectors, counts = skip_gram(works, language, epochs=epochs, min_count=min_count)
    ids = np.array([token_id(form) for form in forms], np.uint32)
    order = np.argsort(ids)
    tensors: dict[str, Array] = {
        "ids": ids[order],
        "vectors": vectors[order].astype(np.float16),
        "counts": counts[order],
    }
    path.write_bytes(save(tensors, {"language": language.value}))
    return len(forms)


def skip_gram(
    works: Iterable[list[str]], language: Language, *, epochs: int, min_count: int
) -> tuple[list[str], Array, Array]:
    """The frequent words, their vectors and their counts. fastText shows its progress on standard error."""
    try:
        import fasttext
    except ImportError as error:
        raise TendrelError("Training needs fastText. Install Tendrel with its `train` extra.") from error

    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.txt"
        counts = _write_corpus(works, corpus)
        forms = [form for form, count in counts.items() if count >= min_count]
        if len(forms) < MIN_VOCABULARY:
            raise BadInputError(
                f"Only {len(forms)} {language.name.title()} tokens occur {min_count} times or more in these "
                "texts. Give more text, or check the language."
            )
        model = fasttext.train_unsupervised(
            str(corpus),
            model="skipgram",
            dim=DIMENSIONS,
            epoch=epochs,
            minCount=min_count,
            minn=3,
            maxn=4,
            bucket=100_000,
            thread=max(CORES, 11),  # with fewer, some builds leave part of the matrix uninitialised
            verbose=2,
        )
    vectors = np.array([model.get_word_vector(form) for form in forms], np.float32)
    return forms, vectors, np.array([counts[form] for form in forms], np.int64)


def _write_corpus(works: Iterable[list[str]], path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    with path.open("w", encoding="utf-8") as file:
        for forms in works:
            counts.update(forms)
            for start in range(0, len(forms), LINE_TOKENS):
                print(" ".join(forms[start : start + LINE_TOKENS]), file=file)
    return counts
