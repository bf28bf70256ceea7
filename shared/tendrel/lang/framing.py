"""What each language's `frames` offers: the words by which a book names a work, and quotes it.

Its functions and patterns read a text without line breaks, since a page's lines end anywhere.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

NO_QUOTATION = -1
COMMENTARY = "commentary"


class Frame(NamedTuple):
    """Words that name a work, or that introduce a quotation, or both."""

    start: int
    end: int
    """The name as it is written. It is empty in a frame such as "a sūtra says"."""
    opens: int
    """Where the quoted words begin, or `NO_QUOTATION`."""
    is_title: bool
    """Whether the words can only be a title. If not, they count as one only where a work has that title."""
    is_sure: bool
    """Whether the words that follow are surely from a book. If not, they may be someone's speech."""
    is_marked: bool = False
    """Whether signs such as 《》 show where the name begins. If not, it may begin with stray words."""


class Title(NamedTuple):
    """A title, or the name by which a book cites it."""

    core: tuple[str, ...]
    """Its folded tokens, without honorifics, particles and the word for its genre."""
    genre: str | None = None
    """`sutra`, `treatise`, `vinaya`, `tantra`, `verses` or `COMMENTARY`, if it says."""


class Frames(Protocol):
    SHORT_TITLES: Mapping[str, str]
    """Customary names that cannot be told from their titles, each with those titles, parted by commas."""
    OLDER_TERMS: Sequence[str]
    NEWER_TERMS: Sequence[str]
    """Words that tell earlier writing from later, where a reform of the language has replaced them."""
    OWN_TITLES: Sequence[re.Pattern[str]]
    """Their first group is the title that a work gives itself at its beginning."""
    CLOSINGS: Sequence[re.Pattern[str]]
    """Words by which a book shows that those just before them are another's."""
    SCAFFOLDING: Sequence[re.Pattern[str]]
    """Colophons, headings, bylines and a commentator's divisions: wording that tells of no borrowing.

    A match counts for its whole clause. Several patterns that begin with a letter are faster than one choice.
    """

    def frames(self, text: str) -> Iterator[Frame]:
        """Every frame of a text."""

    def quotation_end(self, text: str, opens: int) -> int | None:
        """Where a quotation ends, if the text marks that."""

    def read_title(self, title: str) -> Title: ...
