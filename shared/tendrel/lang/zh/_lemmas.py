"""The words by which a Chinese commentary names the passage that it explains next."""

import re

from tendrel.lang import Lemma
from tendrel.lang.zh._han import HAN

_WORDS = rf"[{HAN}][{HAN}\n，、]"
_MARKER = rf"(?<![{HAN}])[論经經论疏頌颂]\n?(?:[曰云]\n?)?[：:。．「　]\n?「?"
_CLOSE = r"者?\n?」?\n?[。？．]\n?」?\n?"
_LEMMA = re.compile(
    rf"{_MARKER}(?P<lemma>(?P<first>{_WORDS}{{0,24}}?)(?:[(（]?\n?至\n?[)）]?\n?(?P<last>{_WORDS}{{0,24}}?))?)"
    rf"{_CLOSE}(?(last)|[述贊讚釋解演疏]\n?[曰云])"
)
_LONG_LEMMA = re.compile(
    rf"(?m:^){_MARKER}(?P<lemma>[{HAN}](?:(?![曰「」]|{_MARKER}).){{24,600}}?){_CLOSE}[述贊讚釋解演疏]\n?[曰云]",
    re.DOTALL,
)
_BARE_LEMMA = re.compile(
    rf"(?<=[。．　 \n])(?P<lemma>(?P<first>[{HAN}]{{2,8}}?)(?<!乃)\n?至\n?"
    rf"(?P<last>[{HAN}][{HAN}\n]{{1,10}}?))者\n?[。．，]"
)
LEMMA_END = 6
"""A long lemma is placed by so many characters at each end."""
LEAST_LEMMAS = 3
LEAST_MARKED_SHARE = 0.4
"""In a commentary, this share of the marks 論： and 經： lead to a lemma. Elsewhere a few do by chance."""
LEAST_BARE_LEMMAS = 20
WIDEST_SPACING = 1000
"""A至B者 needs no marker in a work that has so many, and one in so many characters."""


def lemmas(text: str) -> list[Lemma]:
    """論：A至B names the passage from A to B. One that is given whole has 述曰 after it."""
    found = _lemmas(_LEMMA, text)
    starts = {it.start for it in found}
    for it in (it for it in _LONG_LEMMA.finditer(text) if it.start("lemma") not in starts):
        words = re.sub(f"[^{HAN}]", "", it["lemma"])
        found.append(Lemma(*it.span("lemma"), words[:LEMMA_END], words[LEMMA_END:][-LEMMA_END:]))
    if len(found) >= max(LEAST_LEMMAS, LEAST_MARKED_SHARE * len(re.findall(_MARKER, text))):
        return sorted(found)
    found = _lemmas(_BARE_LEMMA, text)
    return found if len(found) >= max(LEAST_BARE_LEMMAS, len(text) / WIDEST_SPACING) else []


def _lemmas(form: re.Pattern[str], text: str) -> list[Lemma]:
    return [
        Lemma(*it.span("lemma"), *(re.sub(f"[^{HAN}]", "", it[part] or "") for part in ("first", "last")))
        for it in form.finditer(text)
    ]
