"""The rules of each language: one folder a language, and the same files in each.

The protocols below say what each file offers. Other code reaches them as `language.rules.folding.fold(...)`.
"""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from tendrel.runtime.arrays import Array

ANY_SENSE = 0


class Folded(NamedTuple):
    """One of the tokens that a written word is."""

    offset: int
    """Where in the word it begins."""
    form: str
    """What all its spellings share. Stored token ids depend on it."""
    sense: int
    """From 1 to 7, which of the different characters that share the form it is; or `ANY_SENSE`."""


class Letters(Protocol):
    """It imports nothing, since every command reads it."""

    RANGES: list[tuple[int, int]]
    """The code points of its letters, with both ends included."""
    JOINER: str
    """What is written between two tokens of a word."""


class Splitting(Protocol):
    def split(self, text: str, points: "Array", is_letter: "Array") -> "tuple[Array, Array]":
        """The starts and ends of the words to fold, given the code points and which are letters."""


class Folding(Protocol):
    REPETITION_MARKS: str
    """Letters that stand for the token before them."""

    def normalize(self, written: str) -> str:
        """A word without the differences that only its encoding makes."""

    def fold(self, written: str) -> list[Folded]:
        """The tokens of a word. Most words are one."""

    def open_senses(self, letters: "Array", is_query: bool) -> "Array":
        """Which tokens, given the first code point of each, may have any sense where they stand."""

    def respellings(self, query: str) -> list[str]:
        """Other ways to write a query, which an exact search also finds though their token ids differ."""

    def folded_tokens(self, text: str) -> list[str]:
        """The folded tokens of a short text, such as a title."""


class Clauses(Protocol):
    MARKS: str
    """Each of these ends a clause."""
    STOPS: str
    """The marks that end a clause in every edition."""
    PAUSE: str
    """A mark that ends a clause and no sentence."""
    OPENING: str
    """Marks that belong to the words after them."""
    MARKS_SENTENCES: bool
    """Whether editions show where sentences end. If not, an alignment goes clause by clause."""

    def close_sentences(self, points: "Array", marks: "Array") -> "Array":
        """Which of the clause marks at these offsets end a sentence too."""


class Particles(Protocol):
    STOP_WORDS: list[str]
    NEVER_END_A_TERM: list[str]

    def inflections(self, form: str) -> list[str]:
        """The other tokens that a word which ends in this token may end in."""

    def alternants(self, form: str) -> list[str]:
        """The tokens that scribes write for this one at the end of a word, though they are no variants."""

    def stem(self, form: str) -> str:
        """The token without any particle that is attached to it."""


class Romanisation(Protocol):
    def query_in_script(self, text: str) -> str | None:
        """A query that is typed in Latin letters, in the language's script.

        None if it is not this language.
        """

    def term_in_script(self, term: str, least: float) -> str | None:
        """The same for a glossary's term, of whose words the `least` share must be spelt right."""

    def in_latin(self, text: str) -> str:
        """The text with this language's script in its usual romanisation, if it has one."""


class Frames(Protocol):
    def naming_tokens(self, before: str) -> frozenset[str]:
        """The folded tokens, just before a quotation, that may name its source."""


class Headings(Protocol):
    def numbers(self, title: str) -> tuple[int | None, int | None]:
        """A heading's own number among its siblings, and how many parts it announces."""


class Traits(Protocol):
    RELATIVE_LENGTH: float
    """The tokens that it needs to say what one Chinese character does."""
    VERBATIM_TOKENS: int
    """So many tokens in a row are a parallel however well known they are."""
    TERM_TOKENS: int
    """A query up to this long, with no punctuation, is always taken for a term."""
    HAS_LAYERS: bool
    """Whether the taggers read it."""
    COLUMN_HEADING: str | None
    """A pattern for what a glossary calls the language's column, in the language's own script."""


class Rules:
    """One language's files, each imported when it is first used."""

    def __init__(self, code: str) -> None:
        self._code = code

    @cached_property
    def letters(self) -> Letters:
        rules: Letters = self._import("letters")
        return rules

    @cached_property
    def splitting(self) -> Splitting:
        rules: Splitting = self._import("splitting")
        return rules

    @cached_property
    def folding(self) -> Folding:
        rules: Folding = self._import("folding")
        return rules

    @cached_property
    def clauses(self) -> Clauses:
        rules: Clauses = self._import("clauses")
        return rules

    @cached_property
    def particles(self) -> Particles:
        rules: Particles = self._import("particles")
        return rules

    @cached_property
    def romanisation(self) -> Romanisation:
        rules: Romanisation = self._import("romanisation")
        return rules

    @cached_property
    def frames(self) -> Frames:
        rules: Frames = self._import("frames")
        return rules

    @cached_property
    def headings(self) -> Headings:
        rules: Headings = self._import("headings")
        return rules

    @cached_property
    def traits(self) -> Traits:
        rules: Traits = self._import("traits")
        return rules

    def _import(self, name: str) -> Any:
        return import_module(f"{__name__}.{self._code}.{name}")
