"""Print a seeded random sample of a library's parallels, to be read for noise.

Usage: python -m benchmarks.sample FOLDER literal|semantic [SEED]
"""

import random
import sys

from tendrel.options import Kind
from tendrel.requests import ParallelFilter
from tendrel_cli.output import plain
from tendrel_cli.wiring import open_library

SIZE = 50


def main(folder: str, kind: str, seed: str = "0") -> None:
    with open_library(folder, create=False) as library:
        where = ParallelFilter(kind=Kind(kind))
        parallels = [p for work in library.works() for p in library.all_parallels(work.id, where)]
    for number, parallel in enumerate(random.Random(int(seed)).sample(parallels, SIZE), 1):
        for span in (parallel.source, parallel.target):
            print(number, span.work, plain(span.text), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
