"""Setting books aside for validation, so that none of them shares much text with a training book."""

import random
from collections import Counter
from collections.abc import Sequence

from tendrel.errors import BadInputError
from tendrel.library import Library
from tendrel.options import Pass
from tendrel.requests import Book, ParallelFilter
from tendrel.runtime.progress import Progress
from tendrel.text.labelled import LabelledBook

SHARED = 0.1
"""Two books stay together if this much of either is in the other. Common quotations alone seldom reach it."""
LONG = ParallelFilter(min_length=20)


def families(books: Sequence[LabelledBook], scratch: Library, progress: Progress) -> list[set[int]]:
    """The places of the books that belong together, found by ingesting them into an empty library."""
    scratch.ingest(
        (Book(id=str(n), text=it.text, passes=[Pass.LITERAL]) for n, it in enumerate(books)), progress
    )
    family_of = {number: {number} for number in range(len(books))}
    for number in range(len(books)):
        for other in scratch.related(str(number), LONG):
            if other.share >= SHARED:
                family = family_of[number] | family_of[int(other.work)]
                family_of |= dict.fromkeys(family, family)
    return [family for number, family in family_of.items() if number == min(family)]


def split(
    books: Sequence[LabelledBook], groups: Sequence[set[int]], share: float, seed: int
) -> tuple[list[LabelledBook], list[LabelledBook]]:
    """Training and validation books. Validation gets about a `share` of each layer's, and never all."""

    def labelled(numbers: set[int] | range) -> Counter[str]:
        return Counter(layer for number in numbers for layer, spans in books[number].layers.items() if spans)

    total, held = labelled(range(len(books))), set[int]()
    for group in sorted(
        random.Random(seed).sample(groups, len(groups)), key=lambda it: len(it) > share * len(books)
    ):
        have, more = labelled(held), labelled(group)
        is_wanted = any(have[layer] < share * total[layer] for layer in more)
        if is_wanted and all(have[layer] + more[layer] <= total[layer] / 2 for layer in more):
            held |= group
    if not held:
        raise BadInputError(
            "No book can be set aside for validation: there are too few, or they share their text. Give more "
            "books, or name others with --validation."
        )
    return [it for n, it in enumerate(books) if n not in held], [books[number] for number in sorted(held)]
