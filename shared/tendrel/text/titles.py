"""How well the name by which a book cites a work fits a title."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from operator import ne
from typing import Generic, TypeVar

from tendrel.lang.framing import COMMENTARY, Title
from tendrel.language import Language, has_letters

W = TypeVar("W")

ALIASES = "aliases"
"""The key in a work's metadata under which users add its other names."""
CUSTOMARY = 0.95
"""The fit of a customary short title: nearly that of the title itself."""
WHOLE = 0.75
"""From this fit on, a name is all or most of a title."""
LONG_NAME = 5
"""A name of so many tokens may have one of them wrong."""
TITLE_PAGE = 1500
"""A work gives its own title within so many code points."""
DOUBTFUL = 0.35
"""A fit that is no better counts only if a quotation confirms it."""
_NEAR_GENRES: dict[tuple[str, str | None], float] = {
    ("treatise", COMMENTARY): DOUBTFUL,
    ("treatise", "verses"): 0.5,
    ("verses", "treatise"): 0.5,
    ("sutra", "vinaya"): 0.5,
}


@lru_cache(1 << 17)
def read_title(title: str, language: Language) -> Title:
    return language.rules.frames.read_title(title)


def other_titles(metadata: Mapping[str, object]) -> Iterator[str]:
    """A work's aliases, and further titles such as `title_sa`. Semicolons part them in one value."""
    for key, value in metadata.items():
        if key in (ALIASES, "alias") or key.startswith(("title_", "alt_title", "short_title")):
            for it in value if isinstance(value, list) else [value]:
                yield from (
                    filter(None, map(str.strip, re.split("[;；|、]", it))) if isinstance(it, str) else ()
                )


def own_titles(title_page: str, language: Language) -> list[str]:
    return [found[1] for it in language.rules.frames.OWN_TITLES if (found := it.search(title_page))]


def fit(name: Title, title: Title) -> float:
    """From 0 to 1. A name may be a part of its title, or leave out some of the title's tokens."""
    ours, theirs = name.core, title.core
    if not ours or len(ours) > len(theirs) or not (weight := _genre_weight(name.genre, title.genre)):
        return 0
    if ours == theirs:
        return weight
    share, rest = len(ours) / len(theirs), iter(theirs)
    if len(ours) < 2 or not all(token in rest for token in ours):
        is_slip = len(ours) >= LONG_NAME and len(ours) == len(theirs) and sum(map(ne, ours, theirs)) == 1
        return weight * WHOLE * is_slip
    if _has_run(theirs, ours):
        return weight * (0.55 + 0.35 * share)
    return weight * (0.3 + 0.4 * share) if len(ours) > 2 and share >= 1 / 3 else 0


def explains(commentary: Title, title: Title) -> bool:
    """Whether the first is the title of a commentary on a work that has the second."""
    is_plain = commentary.genre == COMMENTARY != title.genre and len(title.core) > 1
    return is_plain and _has_run(commentary.core, title.core)


def _has_run(tokens: tuple[str, ...], run: tuple[str, ...]) -> bool:
    return any(tokens[at : at + len(run)] == run for at in range(len(tokens)))


def _genre_weight(named: str | None, titled: str | None) -> float:
    if named == titled:
        return 1
    if named is None:
        return 0.55 if titled == COMMENTARY else 1
    return 0.8 if titled is None and named != COMMENTARY else _NEAR_GENRES.get((named, titled), 0)


@cache
def _short_titles(language: Language) -> dict[Title, list[Title]]:
    return {
        read_title(name, language): [read_title(it, language) for it in titles.split(",")]
        for name, titles in language.rules.frames.SHORT_TITLES.items()
    }


def usual_titles(name: Title, language: Language) -> list[Title]:
    """What a customary name stands for. It may be cited with its genre, as "the sūtra of" it."""
    known = _short_titles(language)
    plain = known.get(name._replace(genre=None), [])
    return known.get(name) or [
        it._replace(genre=name.genre) for it in plain if it.genre in (None, name.genre)
    ]


class TitleIndex(Generic[W]):
    """The titles of some works of one language."""

    def __init__(self, titles: Iterable[tuple[str, W]], language: Language) -> None:
        self._language = language
        self._having: dict[str, list[tuple[Title, W]]] = defaultdict(list)
        for written, work in titles:
            if language.is_declared or has_letters(written, language):
                title = read_title(written, language)
                for token in set(title.core):
                    self._having[token].append((title, work))

    def fits(self, name: Title) -> dict[W, float]:
        """The works that a name may stand for. A customary name stands for its usual titles and no parts."""
        usual = usual_titles(name, self._language)
        found: dict[W, float] = {}
        for sought, weight in [(name, 1), *((it, CUSTOMARY) for it in usual)]:
            rarest = sorted((self._having.get(it, []) for it in sought.core), key=len)
            for title, work in chain(*rarest[: 1 + (len(sought.core) >= LONG_NAME)]):
                value = fit(sought, title)
                if value >= (1 if usual and sought is name else 0.01):
                    found[work] = max(found.get(work, 0), weight * value)
        return found

    def is_customary(self, name: Title) -> bool:
        return bool(usual_titles(name, self._language))

    def whole_ending(self, name: Title) -> Title | None:
        """Where a name has no mark at its beginning, its longest ending that is a whole title."""
        endings = (name._replace(core=name.core[at:]) for at in range(1, len(name.core) - 1))
        return next((it for it in endings if max(self.fits(it).values(), default=0) >= 0.8), None)
