"""Reading a pattern: the bounded part of the usual regular expressions, over tokens, and `A ~n B`."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tendrel.errors import BadInputError, TooLargeError

LONGEST_PATTERN = 1000
"""In code points."""
LONGEST_GAP = 1000
MOST_STEPS = 128
"""With its repeats written out. The time of a search is at most that of so many passes over the library."""
DEEPEST_GROUP = 16

# An input method for Chinese types the wide forms.
_NARROW = str.maketrans("．？＊＋｜～（）［］｛｝＾０１２３４５６７８９", ".?*+|~()[]{}^0123456789")
_PIECE = re.compile(
    r"""(?P<near>~\s*\d+)
    | (?P<repeat>\{[^{}]*\}|\?)(?P<lazy>\?)?
    | (?P<letters>(?:(?<=\b[gG])\.(?=[yY]) | (?<=[A-Za-z])[+~](?=[A-Za-z]) | [^][.?*+|~(){}^$\\])+)
    | (?P<sign>\[\^|.)""",  # Wylie has `g.y`, `pad+ma` and `hU~M`
    re.VERBOSE | re.DOTALL,
)
_BOUNDS = re.compile(r"\{\s*+(\d{0,9}+)\s*+(?:([,，])\s*+(\d{0,9}+)\s*+)?\}")
_LIKE_A_PATTERN = re.compile(
    r"""\.?\{\s*+(?:\d*+\s*+[,，]\s*+)?\d++\s*+\} | \.[*+?] | ~\s*+\d+
    | (?<=[\w\u0f00-\u0fff])\s*+\|\s*+(?=[^\x00-\x7f]) | \([^()|]*+\|[^()]*+\) | \[\^?[^][\x00-\x40]++\]
    | (?<=[^\x00-\x7f])(?:\.++|[*?])(?=[^\x00-\x7f])(?![^][]*+\]) | (?<=\s)\.++(?=\s)""",
    re.VERBOSE,
)
_UNBOUNDED = "has no upper bound. Give one, as in .{0,20}"
_MISPLACED = {
    "*": _UNBOUNDED,
    "+": _UNBOUNDED,
    ")": "closes nothing",
    "]": "closes nothing",
    "}": "closes nothing",
    "{": "is not closed",
    "~": "needs a number of tokens after it, as in ~5",
}


class Wording(NamedTuple):
    """Some tokens in a row: those from `start` to `end` of a stretch of the pattern that has no sign."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Gap:
    """Any tokens: as many as can be, or if it `is_lazy` as few."""

    least: int
    most: int
    is_lazy: bool = False


@dataclass(frozen=True)
class AnyBut:
    """One token that is none of these."""

    tokens: tuple[Wording, ...]


@dataclass(frozen=True)
class Chain:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Choice:
    """The first option that lets the rest of the pattern match."""

    options: tuple["Pattern", ...]


Pattern = Wording | Gap | AnyBut | Chain | Choice
_ANY, _NOTHING = Gap(1, 1), Chain(())


def parse(text: str, count_tokens: Callable[[str], int]) -> Pattern:
    """`count_tokens` says how many tokens a stretch without signs has."""
    if len(text) > LONGEST_PATTERN:
        raise TooLargeError(
            f"The pattern has {len(text):,} code points, and the limit is {LONGEST_PATTERN:,}."
        )
    pattern = _Parser(text, count_tokens).whole()
    if not _needs_a_token(pattern):
        raise BadInputError(
            "The pattern would match nearly everywhere. Name a character or syllable that each hit must have."
        )
    return pattern


def pieces_of(text: str) -> list[re.Match[str]]:
    """A pattern's signs, and the stretches between them, which have the group `letters`."""
    return list(_PIECE.finditer(text.translate(_NARROW)))


def is_punctuation(stretch: str) -> bool:
    return all(unicodedata.category(it)[0] in "PZC" for it in stretch)


def signs_in(text: str) -> str | None:
    """The first thing in a plain query that looks as if it were meant as a pattern.

    Brackets around a note or a composed character do not, nor does the punctuation of a long text.
    """
    if len(text) > LONGEST_PATTERN:
        return None
    narrow = text.translate(str.maketrans("｜～［］｛｝", "|~[]{}"))
    return found[0].strip() if (found := _LIKE_A_PATTERN.search(narrow)) else None


def wordings_in(pattern: Pattern) -> list[Wording]:
    """Each once, in the order of the pattern."""
    if isinstance(pattern, Wording):
        return [pattern]
    return list(dict.fromkeys(wording for part in _parts(pattern) for wording in wordings_in(part)))


def _parts(pattern: Pattern) -> tuple[Pattern, ...]:
    match pattern:
        case Chain(parts) | Choice(parts) | AnyBut(parts):
            return parts
    return ()


def _needs_a_token(pattern: Pattern) -> bool:
    match pattern:
        case Chain(parts):
            return any(map(_needs_a_token, parts))
        case Choice(options):
            return all(map(_needs_a_token, options))
    return isinstance(pattern, Wording)


def _steps(pattern: Pattern) -> int:
    return sum(map(_steps, _parts(pattern))) or 1


def _check_steps(count: int) -> None:
    if count > MOST_STEPS:
        raise TooLargeError(
            f"With its repeats written out, the pattern has more than {MOST_STEPS} parts. Make it simpler."
        )


class _Parser:
    """By recursive descent. `|` binds most loosely, then `~n`, then one part after another."""

    def __init__(self, text: str, count_tokens: Callable[[str], int]) -> None:
        self._count_tokens = count_tokens
        self._pieces = pieces_of(text)[::-1]

    def whole(self) -> Pattern:
        pattern = self._choice(0)
        if self._pieces:
            raise _misplaced(self._pieces[-1])
        return pattern

    def _choice(self, depth: int) -> Pattern:
        options = [self._nearness(depth)]
        while self._take("|"):
            options.append(self._nearness(depth))
        _check_steps(sum(map(_steps, options)))
        return Choice(tuple(options)) if len(options) > 1 else options[0]

    def _nearness(self, depth: int) -> Pattern:
        left = self._chain(depth)
        while self._pieces and self._pieces[-1]["near"]:
            sign, right = self._pieces.pop(), self._chain(depth)
            if not (_needs_a_token(left) and _needs_a_token(right)):
                raise _fault(sign, "needs a character or syllable on each side")
            gap = Gap(0, _checked_bound(sign, int(sign[0][1:])), is_lazy=True)
            left = Choice((Chain((left, gap, right)), Chain((right, gap, left))))
            _check_steps(_steps(left))
        return left

    def _chain(self, depth: int) -> Pattern:
        parts: list[Pattern] = []
        may_repeat = False
        while self._pieces and not (self._pieces[-1]["near"] or self._pieces[-1][0] in ("|", ")")):
            piece = self._pieces.pop()
            if piece["repeat"]:
                if not may_repeat:
                    raise _fault(piece, "has nothing before it to repeat")
                parts[-1:], may_repeat = _repeated(parts[-1], piece), False
            elif part := self._part(piece, depth):
                parts.append(part)
                may_repeat = True
        return Chain(tuple(parts))

    def _part(self, piece: re.Match[str], depth: int) -> Pattern | None:
        """None for spaces and punctuation, which a pattern passes over as every search does."""
        if text := piece["letters"]:
            return Wording(text, 0, count) if (count := self._count_tokens(text)) else None
        if piece[0] == ".":
            return _ANY
        if piece[0] in ("[", "[^"):
            tokens = self._listed(piece)
            return Choice(tokens) if piece[0] == "[" else AnyBut(tokens)
        if piece[0] != "(":
            raise _misplaced(piece)
        if depth == DEEPEST_GROUP:
            raise _fault(piece, f"lies inside {DEEPEST_GROUP} others, which is the limit")
        group = self._choice(depth + 1)
        if not self._take(")"):
            raise _fault(piece, "is not closed")
        return group

    def _listed(self, opening: re.Match[str]) -> tuple[Wording, ...]:
        text = self._pieces.pop()[0] if self._pieces and self._pieces[-1]["letters"] else ""
        if not self._pieces:
            raise _fault(opening, "is not closed")
        count = self._count_tokens(text)
        if not self._take("]") or not count or re.search("[^A-Za-z]-", text):
            raise _fault(opening, "must hold only characters or syllables, each of them written out")
        return tuple(Wording(text, place, place + 1) for place in range(count))

    def _take(self, sign: str) -> bool:
        return bool(self._pieces and self._pieces[-1][0] == sign and self._pieces.pop())


def _repeated(part: Pattern, sign: re.Match[str]) -> list[Pattern]:
    """What takes the place of a part with a repeat after it. Of a wording, only the last token repeats."""
    (least, most), is_lazy = _bounds(sign), bool(sign["lazy"])
    if part == _ANY:
        return [Gap(least, most, is_lazy)]
    before: list[Pattern] = []
    if isinstance(part, Wording) and part.end > 1:
        before, part = [part._replace(end=part.end - 1)], part._replace(start=part.end - 1)
    _check_steps(least * _steps(part) + (most - least) * (_steps(part) + 1))
    optional: Pattern = _NOTHING
    for _ in range(most - least):
        more = Chain((part, optional))
        optional = Choice((_NOTHING, more) if is_lazy else (more, _NOTHING))
    return [*before, Chain((*[part] * least, optional))]


def _bounds(sign: re.Match[str]) -> tuple[int, int]:
    if sign["repeat"] == "?":
        return 0, 1
    if not (found := _BOUNDS.fullmatch(sign["repeat"])) or not (found[1] or found[3]):
        raise _fault(sign, "is not of the form {2} or {1,3}")
    if found[2] and not found[3]:
        raise _fault(sign, _UNBOUNDED)
    least, most = int(found[1] or 0), int(found[3] or found[1])
    if least > most:
        raise _fault(sign, "has the greater number first")
    return least, _checked_bound(sign, most)


def _checked_bound(sign: re.Match[str], most: int) -> int:
    if most > LONGEST_GAP:
        raise _fault(sign, f"is past the limit of {LONGEST_GAP:,} tokens")
    return most


def _misplaced(piece: re.Match[str]) -> BadInputError:
    return _fault(piece, _MISPLACED.get(piece[0], "is no sign that a pattern can have"))


def _fault(piece: re.Match[str], problem: str) -> BadInputError:
    return BadInputError(f"In the pattern, “{piece[0][:40]}” at place {piece.start() + 1} {problem}.")
