"""Users' pairs of texts in two languages, read and tokenised for training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tendrel.encoder import TokenizedSentences
from tendrel.errors import BadInputError
from tendrel.formats.pairs import TextPair, read_pairs
from tendrel.language import Language, LanguagePair
from tendrel_cli.output import note
from tendrel_tokenizer.splitting import split

HELD_OUT_RUN = 250
HELD_OUT = 12_000
"""The pairs kept for the ranker: this many, or a tenth of all if that is less."""
FEWEST_SENTENCES = 1000


def read_all(paths: Sequence[Path], languages: LanguagePair, *, is_glossary: bool) -> list[TextPair]:
    pairs = []
    for path in paths:
        table = read_pairs(path, is_glossary=is_glossary, languages=languages)
        pairs += table.pairs
        unusable = sum(map(len, table.unusable.values()))
        columns = " and ".join(str(column + 1) for column in table.columns)
        note(f"{path}: {len(table.pairs):,} pairs in columns {columns}, and {unusable:,} unusable rows.")
        for cause, lines in table.unusable.items():
            note(f"  {len(lines):,} with {cause}, the first on line {lines[0]}.")
    return pairs


def hold_out(pairs: list[TextPair]) -> tuple[list[TextPair], list[TextPair]]:
    """The pairs for the encoder, and evenly spaced runs for the ranker."""
    if len(pairs) < FEWEST_SENTENCES:
        raise BadInputError(
            f"An encoder needs {FEWEST_SENTENCES:,} sentence pairs or more, and these are {len(pairs):,}. "
            "With only a glossary, use `tendrel train projection`."
        )
    wanted = min(HELD_OUT, len(pairs) // 10)
    run = min(HELD_OUT_RUN, wanted // 2)
    period = len(pairs) // (wanted // run)
    held = [pair for place, pair in enumerate(pairs) if place % period >= period - run]
    seen = {side for pair in held for side in pair if len(side) > 12}  # as in a rival translation's rows
    kept = [it for at, it in enumerate(pairs) if at % period < period - run and seen.isdisjoint(it)]
    if len(kept) < FEWEST_SENTENCES // 2:
        raise BadInputError(
            f"Of the {len(pairs):,} sentence pairs, most repeat others. Give more that differ."
        )
    return kept, held


def tokenised(
    pairs: Sequence[TextPair], languages: LanguagePair
) -> tuple[list[TokenizedSentences], dict[int, str]]:
    """A side for each language, and the folded form of each id."""
    (first, forms), (second, more) = (
        side_of([pair[side] for pair in pairs], it) for side, it in enumerate(languages)
    )
    return [first, second], forms | more


def side_of(texts: Sequence[str], language: Language) -> tuple[TokenizedSentences, dict[int, str]]:
    pieces, forms = split(language.rules.clauses.PAUSE.join([*texts, ""]))
    pieces = pieces[pieces.languages == language.number]
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    return TokenizedSentences(pieces.ids, pieces.flags, np.searchsorted(pieces.starts, offsets)), forms
