"""Driving a suite through its gateway as a platform would, and comparing what two libraries hold."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

from deploy.local import Suite
from tendrel.client import RemoteLibrary
from tendrel.errors import UnavailableError
from tendrel.library import Library
from tendrel.options import Kind
from tendrel.records import Parallel
from tendrel.requests import Query
from tendrel_index.crowding import FREQUENT
from tendrel_index.seeds import seed_end
from tendrel_tokenizer.service import TokenizerService

R = TypeVar("R")

TOKENIZER = TokenizerService()
SAME_SPAN = 0.8
"""Two runs have the same semantic parallel if this much of each of its spans is covered in the other."""


class Agreement(NamedTuple):
    literal: int
    formulaic: int
    """Literal parallels that only one side has, and whose wording is a formula."""
    differing: list[Parallel]
    """Any others that only one side has."""
    semantic: int
    identical_share: float
    same_share: float


@contextmanager
def open_folder() -> Iterator[Path]:
    """A scratch folder that PostgreSQL's user can enter."""
    with TemporaryDirectory(prefix="tendrel-") as folder:
        Path(folder).chmod(0o711)
        yield Path(folder)


@contextmanager
def running_suite(workers: int = 1) -> Iterator[tuple[Suite, RemoteLibrary]]:
    with (
        open_folder() as folder,
        Suite(folder, workers) as suite,
        RemoteLibrary(suite.url) as client,
    ):
        yield suite, client


def until_answered(request: Callable[[], R]) -> R:
    while True:
        try:
            return request()
        except UnavailableError:
            time.sleep(0.2)


def compare(one: Library, other: Library | RemoteLibrary) -> Agreement:
    """Shares are of the parallels of both sides together."""
    sides = [_parallels(library) for library in (one, other)]
    literal, semantic = ([side[kind] for side in sides] for kind in Kind)
    lone = [(literal[0] | literal[1])[place] for place in literal[0].keys() ^ literal[1].keys()]
    differing = [parallel for parallel in lone if not _is_formulaic(one, parallel)]
    total = max(1, len(semantic[0]) + len(semantic[1]))
    return Agreement(
        literal=len(literal[0]),
        formulaic=len(lone) - len(differing),
        differing=differing,
        semantic=len(semantic[0]),
        identical_share=2 * len(semantic[0].keys() & semantic[1].keys()) / total,
        same_share=(_covered(*semantic) + _covered(*semantic[::-1])) / total,
    )


Place = tuple[str, str, int, int, int, int]


def _parallels(library: Library | RemoteLibrary) -> dict[Kind, dict[Place, Parallel]]:
    """Each once, from one of its ends."""
    found: dict[Kind, dict[Place, Parallel]] = {kind: {} for kind in Kind}
    for work in library.works():
        for it in library.all_parallels(work.id):
            if (it.source.work, it.source.start) < (it.target.work, it.target.start):
                place = (
                    work.id,
                    it.target.work,
                    it.source.start,
                    it.source.end,
                    it.target.start,
                    it.target.end,
                )
                if place in found[it.kind]:
                    raise AssertionError(f"{place} is listed twice")
                found[it.kind][place] = it
    return found


def _covered(ours: dict[Place, Parallel], theirs: dict[Place, Parallel]) -> int:
    by_pair: dict[tuple[str, str], list[Place]] = {}
    for place in theirs:
        by_pair.setdefault(place[:2], []).append(place)

    def is_covered(place: Place) -> bool:
        _, _, a, b, c, d = place
        near = [
            it for it in by_pair.get(place[:2], ()) if it[2] < b and a < it[3] and it[4] < d and c < it[5]
        ]
        source = {at for it in near for at in range(max(a, it[2]), min(b, it[3]))}
        target = {at for it in near for at in range(max(c, it[4]), min(d, it[5]))}
        return len(source) >= SAME_SPAN * (b - a) and len(target) >= SAME_SPAN * (d - c)

    return sum(place in theirs or is_covered(place) for place in ours)


def _is_formulaic(library: Library, parallel: Parallel) -> bool:
    """Whether one of its seeds is so frequent that the library, once it is full, no longer follows it."""
    text = parallel.source.text
    [tokens] = TOKENIZER.tokenize([text])
    ends = ((start, seed_end(tokens.surprisal, start)) for start in range(len(tokens)))
    seeds = (text[tokens.starts[start] : tokens.ends[end - 1]] for start, end in ends if end)
    return any(len(library.search(Query(text=seed, exact=True))) > FREQUENT for seed in seeds)
