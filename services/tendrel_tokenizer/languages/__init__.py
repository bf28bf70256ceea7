"""One module of rules for each language, all of one shape."""

from typing import Protocol

from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel_tokenizer.languages import bo, zh


class Rules(Protocol):
    CLAUSE_MARKS: str
    STOP_WORDS: list[str]

    def split(self, text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
        """The starts and ends of the tokens, given the text's code points and which are the language's."""

    def close_sentences(self, points: Array, marks: Array) -> Array:
        """Which of the clause marks at these offsets end a sentence too."""

    def fold(self, written: str) -> str:
        """The form that all spellings of a token share."""

    def inflections(self, form: str) -> list[str]:
        """The other tokens that a word which ends in this one may end in."""


RULES: dict[Language, Rules] = {Language.CHINESE: zh, Language.TIBETAN: bo}
