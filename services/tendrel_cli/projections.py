"""The parts of `tendrel train projection` that need both the tokeniser and the embedder."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_terms
from tendrel.language import Language, count_letters
from tendrel.runtime.arrays import Array
from tendrel_cli.bitexts import side_of
from tendrel_cli.output import note, plain
from tendrel_embedder.drawing import draw
from tendrel_embedder.projection import Projection, Space
from tendrel_embedder.projection_training import train_space
from tendrel_tokenizer.splitting import stems


def new_space(
    language: Language,
    works: Iterable[tuple[Array, dict[int, str]]],
    lists: list[list[Path]],
    epochs: int,
    min_count: int,
) -> Space:
    entries = [side_of([term for file in files for term in read_terms(file)], language)[0] for files in lists]
    texts = []
    forms: dict[int, str] = {}
    for ids, own in works:
        texts.append(ids)
        forms |= own
    inflections = stems(np.concatenate(texts), forms, language)
    return train_space(language, texts, forms, entries, inflections, epochs=epochs, min_count=min_count)


def draw_words(projection: Projection, listed: str, picture: Path) -> None:
    known = {}
    for word in filter(None, map(str.strip, re.split("[,，、;\n]", listed))):
        language = max(projection.languages, key=partial(count_letters, word))
        if (vector := projection.shared[language].mean(side_of([word], language)[0].ids)) is None:
            note(f"{word} has no vector, and is not drawn.")
        else:
            known[plain(word), language] = vector
    if len(known) < 2:
        raise BadInputError("A picture needs two words that have vectors. Give them in their own scripts.")
    draw(list(known), np.array(list(known.values())), picture)
    note(f"Drew {len(known)} words in {picture}.")
