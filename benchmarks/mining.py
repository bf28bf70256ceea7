"""More training pairs, from aligning the concordance's works."""

import multiprocessing
import os
import re
from collections import defaultdict
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from benchmarks import bitext, reference
from tendrel.encoder import load_encoder
from tendrel.runtime.threads import CORES
from tendrel.text.tokens import Tokens
from tendrel_aligner.bilingual.beads import Text, align
from tendrel_aligner.bilingual.search import text_of
from tendrel_tokenizer.service import TokenizerService

LARGEST_WORK = 1_000_000
"""It leaves out the long Perfections of Wisdom, which repeat themselves, and T0310, which has test texts."""
MOST_ROWS = 8000
RUN = 50
NEIGHBOURHOOD = 5
LEAST_SCORE = 0.25
"""The mean of a pair and its neighbours. A hard pair between two sure ones is what there is to learn."""
_NOT_A_LETTER = re.compile(r"\W")


def _mine(encoder: Path, pair: tuple[str, str]) -> list[str]:
    """The lines of a TSV, for the sentences that the bitext lacks."""
    (chinese, zh_tokens, ours), (tibetan, bo_tokens, theirs) = (_work(encoder, work) for work in pair)
    beads = align(ours, theirs)
    around = np.convolve(beads.score, np.ones(NEIGHBOURHOOD)) if len(beads) else np.zeros(NEIGHBOURHOOD - 1)
    beads = beads[(beads.score > 0) & (around[2:-2] >= LEAST_SCORE * NEIGHBOURHOOD)]
    beads = beads[np.arange(len(beads)) // RUN % (1 + len(beads) // MOST_ROWS) == 0]
    sides = (
        _cut(chinese, zh_tokens, beads.first_start, beads.first_end),
        _cut(tibetan, bo_tokens, beads.second_start, beads.second_end),
    )
    known = _in_bitext()[pair]
    rows = ((*pair, a, b) for a, b in zip(*sides, strict=True) if _middle(a) not in known)
    return ["\t".join(row) + "\n" for row in rows]


@lru_cache(4)
def _work(encoder: Path, work: str) -> tuple[str, Tokens, Text]:
    [tokens] = TokenizerService().tokenize([text := reference.book(work).text])
    return text, tokens, text_of(load_encoder(encoder), tokens, tokens.language, 0, len(tokens))


def _cut(text: str, tokens: Tokens, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    offsets = np.append(tokens.starts, len(text))
    return [
        text[start:end].replace("\n", "").strip()
        for start, end in zip(offsets[starts], offsets[ends], strict=True)
    ]


def _middle(sentence: str) -> str:
    letters = _NOT_A_LETTER.sub("", sentence)
    return letters[max(0, len(letters) // 2 - 4) :][:8]


@cache
def _in_bitext() -> dict[tuple[str, str], str]:
    sentences = defaultdict(list)
    for work, other, chinese, _ in bitext.rows():
        sentences[work, other].append(chinese)
    return defaultdict(str, {pair: _NOT_A_LETTER.sub("", "".join(it)) for pair, it in sentences.items()})


def write_mined_pairs(encoder: Path, path: Path) -> None:
    usable = {work for work, size in reference.sizes().items() if size <= LARGEST_WORK} - bitext.withheld()
    named = bitext.counterparts()
    pairs = sorted((a, b) for a in usable if a.startswith("T") for b in named[a] & usable)
    reference.files(usable)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the processes, which take a core each
    with multiprocessing.get_context("spawn").Pool(CORES) as pool, path.open("w", encoding="utf-8") as output:
        for lines in pool.imap(partial(_mine, encoder), pairs, chunksize=4):
            output.writelines(lines)
    del os.environ["OPENBLAS_NUM_THREADS"]
