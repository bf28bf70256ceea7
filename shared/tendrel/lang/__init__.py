"""The rules of each language: one folder a language, and the same files in each.

The protocols below say what each file offers. Other code reaches them as `language.rules.folding.fold(...)`.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tendrel.lang.framing import Frames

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


class Recut(NamedTuple):
    """Tokens that are not the parts of single words."""

    starts: "Array"
    ends: "Array"
    sounds: "Array"
    """uint32: code points, of which `sounds[first:last]` is folded in place of a token's own text."""
    firsts: "Array"
    lasts: "Array"


class Closeness(Enum):
    """How a place must agree with a query."""

    STRICT = auto()
    EXACT = auto()
    UNMARKED = auto()
    """But for diacritics."""
    COGNATE = auto()
    """But for the regular sound changes between the languages of a family."""


class Sign(Enum):
    """What a pattern has at a `Seam`."""

    BRACKET = auto()
    """Only brackets and bars, so that a hit has the one stretch straight after the other."""
    GAP = auto()
    """Any token. The stretch on its side is empty."""
    REPEAT = auto()
    """A repeat of the last token of `before`."""
    LIST = auto()
    """Square brackets around `before`."""


class Seam(NamedTuple):
    """A place where a sign of a pattern meets its wording. The stretches keep their spaces."""

    before: str
    sign: Sign
    after: str = ""


class Step(NamedTuple):
    """One heading of an outline. "The second has three parts; the first is..." is two."""

    offset: int = 0
    """Where in the marked span it begins."""
    number: int | None = None
    """Its ordinal among its siblings."""
    name: frozenset[str] = frozenset()
    """The telling tokens of its subject. There are none in "this has two parts"."""
    parts: int | None = None
    """How many parts it announces."""
    part_names: tuple[str, ...] = ()
    """The names of those parts as they are written, if it lists them all."""


class Division(NamedTuple):
    """The title of a chapter or a fascicle."""

    start: int
    end: int
    number: int | None
    unit: str = ""
    """The word for its kind, where a language has several kinds that nest."""
    closes_at: int | None = None
    """If the title stands in a colophon, where that ends. The chapter is then the text before it."""
    is_fascicle: bool = False


class VerseLines(NamedTuple):
    """The clauses of a text that are set or punctuated as lines of verse."""

    starts: "Array"
    ends: "Array"
    lengths: "Array"
    """In syllables."""
    finality: "Array"
    """1 for a line that ends a sentence, -1 for one that cannot, and otherwise 0."""
    homage_ends: "Array"
    """Which lines end a homage."""


class Lemma(NamedTuple):
    """The words by which a commentary names the passage that it explains next."""

    start: int
    end: int
    first: str
    last: str
    """The passage's first and last words. There are no last words if it is given whole."""


class Sought(Protocol):
    """A query whose token ids are too coarse to find it, and depend on the words around it."""

    length: int
    """In tokens."""
    forms: dict[int, set[str]]
    """For the tokens that a place may have otherwise, all the forms that each may take."""

    def confirm(
        self, points: "Array", starts: "Array", ends: "Array", firsts: "Array"
    ) -> "tuple[Array, Array]":
        """The starts and ends, in tokens, of the hits among the places that begin at the sorted `firsts`.

        The other arrays are a text's code points and the offsets of all its tokens.
        """


class Thresholds(NamedTuple):
    """The lengths, in tokens, and the evidence that the literal pass and search ask for.

    The defaults are for tokens of about 9 bits. They were set by reading samples at each level from works
    outside the bench set.
    """

    matches: int = 7
    """The fewest matching words of a parallel."""
    edge_costs: float = 1.0
    """The share of their usual cost that mismatches and gaps have where an alignment's ends are sought."""
    strong_bits: int = 44
    repeat_bits: int = 64
    """Inside one work, where an author's turns of phrase match each other."""
    sentence_bits: int | None = None
    """If it is given, so much is enough for a whole sentence or half-verse of either work."""
    corridor_bits: int = 24
    nearby_matches: int = 6
    """In a corridor, an alignment starts from two equal tokens that have so many matches around them."""
    longest_formula: int = 64
    """A formula that is longer than this is a parallel, however many works have it."""
    shortest_formula: int = 0
    """No shorter formula is listed, and no shorter sentence is a parallel for being whole."""
    stock_count: int | None = None
    """If it is given, 14 tokens that the library has so often start no alignment, and prove little in one."""
    stock_share: float = 1.0
    """The share of its evidence that such wording keeps, besides what its recurrences cost it."""
    sure_anchor: int = 8
    """So many equal tokens in a row are always aligned. Fewer need evidence, with their flanks."""
    phrase: int = 4
    """The length of the wording whose recurrences in a text are counted."""
    term: int = 6
    """A query up to this long is a term. Where it occurs as it is, near misses would only be in the way."""
    hit_matches: range = range(3, 9)
    """The matches that a short query needs, by its length. The most are half a verse, which may be all that a
    work quotes."""
    shown: int = 12
    """So many tokens are shown on each side of a hit."""


class Letters(Protocol):
    """It imports nothing, since every command reads it."""

    RANGES: list[tuple[int, int]]
    """The code points of its letters, with both ends included."""
    IF_DECLARED: list[tuple[int, int]]
    """Code points that are its letters only in a text that is declared to be in it, as Latin letters are.

    Such a language is read in no book of another.
    """
    JOINER: str
    """What is written between two tokens of a word."""


class Splitting(Protocol):
    def split(self, text: str, points: "Array", is_letter: "Array") -> "tuple[Array, Array]":
        """The starts and ends of the words to fold, given the code points and which are letters."""


class Sandhi(Protocol):
    """All give None in a language whose tokens do not depend on their neighbours."""

    def recut(self, points: "Array", starts: "Array", ends: "Array") -> Recut | None:
        """The tokens of these written words, whatever the spaces between them."""

    def sought(self, query: str, closeness: Closeness) -> Sought | None: ...

    def seam_fault(self, seam: Seam) -> str | None:
        """Why a pattern with this seam would give wrong hits, and what to write instead."""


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
    METRES: Sequence[tuple[int, int]]
    """Its usual verses, for alignment: the tokens in a line, and the lines in a row that show a verse."""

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

    def long_words(self, text: str) -> int | None:
        """How many words of a query in Latin letters have several syllables.

        None unless the language has `IF_DECLARED` letters, and every word could be its own.
        """

    def in_latin(self, text: str) -> str:
        """The text with this language's script in its usual romanisation, if it has one."""

    def in_script(self, text: str) -> str:
        """The text with its `IF_DECLARED` letters in the language's own script."""


class Headings(Protocol):
    def steps(self, heading: str) -> list[Step]:
        """The headings in a marked span, of which there is at least one."""

    def name(self, written: str) -> frozenset[str]:
        """The telling tokens of an announced part, to compare with a `Step.name`."""

    def find_heading(self, text: str, number: int) -> int | None:
        """Where in a passage the first clause begins that reads as a heading with this ordinal."""

    def divisions(self, text: str) -> list[Division]:
        """The chapters and fascicles that a whole text names, in order."""

    def division(self, title: str, after: str) -> Division:
        """Read a title that somebody has marked, given the text after it. Offsets count from its start."""

    def verse_lines(self, text: str) -> VerseLines | None:
        """None in a language whose verses are numbered by their editors."""

    def lemmas(self, text: str) -> list[Lemma]: ...

    def citations(self, text: str) -> list[tuple[int, str]]:
        """The verse numbers that stand in a text, each with the offset from which it holds."""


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
    FAMILY: str | None
    """Languages of one family share token ids and a phrasing model, and so have literal parallels."""
    THRESHOLDS: Thresholds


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
    def sandhi(self) -> Sandhi:
        rules: Sandhi = self._import("sandhi")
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
