"""A library's texts and parallels, in the form that the recall measures take."""

from collections.abc import Sequence

import numpy as np

from tendrel.api.interface import BaseLibrary
from tendrel.errors import NotFoundError
from tendrel.evaluation.gold import Link, Translation
from tendrel.evaluation.recall import ParallelsBetween
from tendrel.requests import ParallelFilter
from tendrel.runtime.arrays import Array


def stored_results(
    library: BaseLibrary, gold: Sequence[Link | Translation], *, stock: bool | None = None
) -> tuple[dict[str, str], ParallelsBetween]:
    stored = {work.id for work in library.works()}
    named = {work for row in gold if {row.work_a, row.work_b} <= stored for work in (row.work_a, row.work_b)}
    if not named:
        raise NotFoundError(
            f"The library has no pair of works that the gold names, such as {gold[0].work_a} and "
            f"{gold[0].work_b}. Ingest them under those ids."
        )

    def between(work: str, other: str) -> Array:
        parallels = library.all_parallels(work, ParallelFilter(include=[other], stock=stock))
        spans = [(p.source.start, p.source.end, p.target.start, p.target.end) for p in parallels]
        return np.array(spans, np.int64).reshape(-1, 4)

    return {work: library.text(work).text for work in named}, between
