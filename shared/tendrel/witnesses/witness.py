"""A witness: a stored work, or a range of one, as it is compared."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, TooLargeError
from tendrel.language import Language
from tendrel.queries.ranges import range_in
from tendrel.requests import MOST_WITNESSES, PART_OF_WORK
from tendrel.runtime import notices
from tendrel.runtime.arrays import MULTIPLIER, Array, distinct, scrambled, span_hashes
from tendrel.store.files import ServedRevision
from tendrel.store.text import StoredText
from tendrel.text.matching import Version
from tendrel.text.tokens import Tokens, code_points

LONGEST_WITNESS = 1_000_000
MOST_TOKENS = 4_000_000
"""In one witness, and in all together. The figures' page gives the time and memory at these limits."""

_INVERSE = np.uint64(pow(int(MULTIPLIER), -1, 1 << 64))
OPENING_MARKS = "“‘([" + "".join(language.rules.clauses.OPENING for language in Language)


@dataclass(frozen=True, eq=False)
class Witness:
    name: str
    """Its work's id, with its range if another witness is of the same work."""
    served: ServedRevision
    text: StoredText
    start: int
    end: int
    tokens: Tokens
    """The tokens from `start` to `end`."""

    @property
    def work(self) -> str:
        return self.served.work

    @property
    def language(self) -> Language:
        return Language(self.served.language)

    @property
    def ngram_size(self) -> int:
        """So many tokens in a row seldom agree by chance."""
        return self.language.rules.traits.THRESHOLDS.sure_anchor - 2

    @cached_property
    def version(self) -> Version:
        return Version.of(self.tokens)

    def written(self, starts: Array, ends: Array) -> Array:
        """uint64: a hash of the letters of each span of tokens, and 0 for an empty one.

        Spaces, punctuation, case, normal form and script make no difference to it, and order does.
        """
        sums, scales = self._polynomial
        return np.asarray((sums[ends] - sums[starts]) * scales[starts])

    @cached_property
    def _polynomial(self) -> tuple[Array, Array]:
        """Before each token: the running hash of the letters, and the inverse of its power so far."""
        starts, ends = self.tokens.starts, self.tokens.ends
        examples, labels = distinct(span_hashes(self.text.points, starts, ends))
        letters = [self._letters(starts[it], ends[it]) for it in examples.tolist()]
        steps = np.arange(max(map(len, letters)) + 1, dtype=np.uint64)
        powers, inverses = MULTIPLIER**steps, _INVERSE**steps
        hashes = np.array([scrambled(it) @ powers[: len(it)] for it in letters], np.uint64)[labels]
        counts = np.append(0, np.array(list(map(len, letters)))[labels])
        sums = np.cumsum(hashes * np.cumprod(powers[counts[:-1]]))
        return np.append(np.uint64(0), sums), np.cumprod(inverses[counts])

    def offsets(self, cuts: Array) -> Array:
        """Where to part the text before each of these tokens, so that punctuation stays with its words."""
        lows, highs = self.around(cuts)
        marks = np.flatnonzero(np.isin(self.text.points[self.start : self.end], code_points(OPENING_MARKS)))
        opening = np.append(marks + self.start, self.end)[np.searchsorted(marks + self.start, lows)]
        return np.where(
            cuts == 0, self.start, np.where(cuts == len(self.tokens), self.end, opening.clip(max=highs))
        )

    def around(self, cuts: Array) -> tuple[Array, Array]:
        """The start and end of the punctuation before each of these tokens."""
        return np.append(self.start, self.tokens.ends)[cuts], np.append(self.tokens.starts, self.end)[cuts]

    def _letters(self, start: int, end: int) -> Array:
        rules, written = self.language.rules, self.text.cut(start, end)
        if self.language.is_declared:
            written = rules.folding.normalize(rules.romanisation.in_latin(written))
        letters = (
            it for it in unicodedata.normalize("NFD", written) if unicodedata.category(it)[0] not in "PZ"
        )
        return code_points("".join("".join(letters).split()))


def read_witnesses(context: Context, names: Sequence[str]) -> list[Witness]:
    """A name is a work's id, or `WORK:START-END`. Whatever passes a limit is refused before it is read."""
    if not 2 <= len(names) <= MOST_WITNESSES:
        error = TooLargeError if len(names) > MOST_WITNESSES else BadInputError
        raise error(f"A collation takes from 2 to {MOST_WITNESSES} witnesses, and not {len(names)}.")
    witnesses = [_read_witness(context, name) for name in names]
    works = [it.work for it in witnesses]
    witnesses = [
        replace(it, name=f"{it.work}:{it.start}-{it.end}") if works.count(it.work) > 1 else it
        for it in witnesses
    ]
    if twice := [it.work for it, other in combinations(witnesses, 2) if it.name == other.name]:
        raise BadInputError(f"{twice[0]} is named twice. Each witness must be another work, or another part.")
    advice = "Collate a part at a time, naming each witness as WORK:START-END."
    if long := [f"{it.name} has {len(it.tokens):,}" for it in witnesses if len(it.tokens) > LONGEST_WITNESS]:
        raise TooLargeError(
            f"A witness may have {LONGEST_WITNESS:,} characters or syllables, and {', '.join(long)}. {advice}"
        )
    if (total := sum(len(it.tokens) for it in witnesses)) > MOST_TOKENS:
        longest = max(witnesses, key=lambda it: len(it.tokens))
        raise TooLargeError(
            f"The witnesses may have {MOST_TOKENS:,} characters or syllables together, and have {total:,}. "
            f"The longest is {longest.name}, with {len(longest.tokens):,}. {advice}"
        )
    return witnesses


def _read_witness(context: Context, name: str) -> Witness:
    visible = context.visible_works()
    part = None if name in visible else PART_OF_WORK.fullmatch(name)
    served = visible[part[1] if part else name]
    start, end = range_in(served, int(part[2]), int(part[3])) if part else (0, served.characters)
    if part and int(part[3]) > end:
        notices.tell(f"{served.work} has only {end:,} code points, so {name} ends there.")
    tokens = context.files.tokens(served.revision)
    [first], [stop] = tokens.within(np.array([start]), np.array([end]))
    if start == end or not len(tokens := tokens[first:stop]):
        raise BadInputError(f"{name} has no letters to collate. Give a wider range.")
    start, end = min(start, int(tokens.starts[0])), max(end, int(tokens.ends[-1]))
    return Witness(served.work, served, context.files.text(served.revision), start, end, tokens)
