"""Users' pairs of texts in two languages or more, read and tokenised for training."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tendrel.encoder import Bitext, TokenizedSentences, with_words
from tendrel.errors import BadInputError
from tendrel.formats.pairs import TextPair, languages_in, read_pairs
from tendrel.language import Language, LanguagePair
from tendrel_cli.output import note
from tendrel_tokenizer.splitting import split, stems

HELD_OUT_RUN = 250
HELD_OUT = 12_000
"""The pairs kept for the ranker: this many, or a tenth of all if that is less."""
FEWEST_SENTENCES = 1000
SENTENCES_AT_ONCE = 50_000


class TrainingData(NamedTuple):
    bitexts: list[Bitext]
    held_out: list[Bitext]
    """For each of the bitexts, the pairs that are kept for the ranker."""
    stems: dict[int, int]


def read_training_data(sentence_files: Sequence[Path], glossaries: Sequence[Path]) -> TrainingData:
    sentences, terms = (
        _by_languages(sentence_files, is_glossary=False),
        _by_languages(glossaries, is_glossary=True),
    )
    for first, second in terms.keys() - sentences.keys():
        note(
            f"The terms of {first.english_name} with {second.english_name} are left out: no sentences "
            "have both."
        )
    data, forms = TrainingData([], [], {}), dict[int, str]()
    for languages in sorted(sentences):
        kept, held = hold_out(sentences.pop(languages), languages)
        sides, own_forms = tokenised(kept + terms[languages], languages)
        data.bitexts.append(Bitext(languages, sides, len(kept)))
        data.held_out.append(Bitext(languages, tokenised(held, languages)[0], len(held)))
        forms |= own_forms
    for language in Language:
        if ids := [
            it.sides[it.languages.index(language)].ids for it in data.bitexts if language in it.languages
        ]:
            data.stems.update(stems(np.concatenate(ids), forms, language))
    return data


def _by_languages(paths: Sequence[Path], *, is_glossary: bool) -> dict[LanguagePair, list[TextPair]]:
    pairs = defaultdict[LanguagePair, list[TextPair]](list)
    for path in paths:
        for languages in languages_in(path, is_glossary=is_glossary):
            pairs[languages] += read_all([path], languages, is_glossary=is_glossary)
    return pairs


def read_all(paths: Sequence[Path], languages: LanguagePair, *, is_glossary: bool) -> list[TextPair]:
    pairs = []
    for path in paths:
        table = read_pairs(path, is_glossary=is_glossary, languages=languages)
        pairs += table.pairs
        unusable = sum(map(len, table.unusable.values()))
        columns = " and ".join(
            f"{at + 1} ({it.english_name})" for at, it in zip(table.columns, languages, strict=True)
        )
        note(f"{path}: {len(table.pairs):,} pairs in columns {columns}, and {unusable:,} unusable rows.")
        for cause, lines in table.unusable.items():
            note(f"  {len(lines):,} with {cause}, the first on line {lines[0]}.")
    return pairs


def hold_out(pairs: list[TextPair], languages: LanguagePair) -> tuple[list[TextPair], list[TextPair]]:
    """The pairs for the encoder, and evenly spaced runs for the ranker."""
    if len(pairs) < FEWEST_SENTENCES:
        raise BadInputError(
            f"An encoder needs {FEWEST_SENTENCES:,} sentence pairs or more, and those of "
            f"{languages.first.english_name} with {languages.second.english_name} are {len(pairs):,}. "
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
) -> tuple[tuple[TokenizedSentences, TokenizedSentences], dict[int, str]]:
    """A side for each language, and the folded form of each id."""
    (first, forms), (second, more) = (
        side_of([pair[side] for pair in pairs], it) for side, it in enumerate(languages)
    )
    return (first, second), forms | more


def side_of(texts: Sequence[str], language: Language) -> tuple[TokenizedSentences, dict[int, str]]:
    ids, flags, lengths, forms = [], [], [], dict[int, str]()
    joint = language.rules.clauses.PAUSE + "\n" * language.has_spaces  # some apparatus takes a whole line
    for first in range(0, max(len(texts), 1), SENTENCES_AT_ONCE):
        part = texts[first : first + SENTENCES_AT_ONCE]
        pieces, own_forms = split(joint.join([*part, ""]), language)
        pieces, forms = pieces[pieces.languages == language.number], forms | own_forms
        offsets = np.cumsum([0, *(len(text) + len(joint) for text in part)])
        ids.append(pieces.ids)
        flags.append(with_words(pieces.flags, pieces.starts, pieces.ends, language))
        lengths.append(np.diff(np.searchsorted(pieces.starts, offsets)))
    bounds = np.append(0, np.cumsum(np.concatenate(lengths)))
    return TokenizedSentences(np.concatenate(ids), np.concatenate(flags), bounds), forms
