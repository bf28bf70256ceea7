"""What the rules of a language find in a stored text. It is worked out when first asked for, and not stored.

So a work gains from better rules without being ingested again.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tendrel.lang import Division, Lemma
from tendrel.language import Language
from tendrel.layers.divisions import read_divisions
from tendrel.layers.metre import Verses, find_verses
from tendrel.runtime.arrays import Array, runs
from tendrel.store.files import Files, ServedRevision
from tendrel.store.text import StoredText
from tendrel.text.pages import reflow
from tendrel.text.tokens import code_points

T = TypeVar("T")


def _kept_with_text(find: Callable[[str, Language], T]) -> Callable[[Files, ServedRevision], T]:
    """Remember a result for as long as its text stays mapped."""
    results: WeakKeyDictionary[StoredText, T] = WeakKeyDictionary()

    @wraps(find)
    def remembered(files: Files, work: ServedRevision) -> T:
        if (text := files.text(work.revision)) not in results:
            results[text] = find(text.cut(), Language(work.language))
        return results[text]

    return remembered


@_kept_with_text
def divisions_of(text: str, language: Language) -> list[Division]:
    return read_divisions(text, language)


@_kept_with_text
def lemmas_of(text: str, language: Language) -> list[Lemma]:
    found = language.rules.headings.lemmas(text.replace("\r", ""))
    if not found or "\r" not in text:
        return found
    origins = np.flatnonzero(code_points(text) != ord("\r"))
    return [it._replace(start=int(origins[it.start]), end=int(origins[it.end - 1]) + 1) for it in found]


@_kept_with_text
def verses_of(text: str, language: Language) -> Verses:
    plain = reflow(text)
    rules = language.rules.headings
    verses = find_verses(rules.verse_lines(plain.text), rules.divisions(plain.text))
    starts, ends = plain.restore(verses.starts, verses.ends)
    return replace(verses, starts=starts, ends=ends)


@_kept_with_text
def _page_marks(text: str, language: Language) -> tuple[Array, Array]:
    is_dropped = np.ones(len(text), bool)
    is_dropped[reflow(text).origins] = False
    return runs(is_dropped)


def cut_plainly(files: Files, work: ServedRevision, start: int, end: int) -> tuple[str, list[int]]:
    """A short passage without wraps and running heads, and the offset of each of its code points."""
    starts, ends = _page_marks(files, work)
    start, end, text = max(start, 0), min(end, work.characters), files.text(work.revision)
    near = slice(np.searchsorted(ends, start, "right"), np.searchsorted(starts, end))
    kept = list(zip([start, *ends[near].tolist()], [*starts[near].tolist(), end], strict=True))
    return "".join(text.cut(*it) for it in kept), [offset for it in kept for offset in range(*it)]
