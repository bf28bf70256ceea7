"""Pages of a work that has been given two million parallels, at random places in real texts."""

import itertools
import time
from pathlib import Path

import httpx2
import numpy as np

from benchmarks import reference
from benchmarks.measuring import report, scratch, serving
from tendrel.context import Context
from tendrel.contracts.matches import SpanMatches
from tendrel.library import Library
from tendrel.options import ChangeKind, Kind, Pass, Sort
from tendrel.requests import Book
from tendrel.settings import Settings
from tendrel.store import changes, ledger
from tendrel.store.blocks import write_block
from tendrel.store.visible_works import VisibleWorks
from tendrel_cli.wiring import open_context

WORK = "T1830"
PARALLELS = 2_000_000
FILTERS = [
    {},
    {"min_similarity": 0.8, "min_length": 15, "max_cooccurrences": 40, "exclude": ["T0374", "T1558"]},
    {"start": 300_000, "end": 302_000, "include_category": "commentary", "kind": "semantic"},
]


def paging() -> None:
    """A filtered, sorted page of 100 with its total, through the gateway."""
    with scratch() as folder, Library(context := open_context(Settings.of(folder))) as library:
        texts = reference.texts(reference.bench_set())
        books = [
            Book(
                id=work, text=text, category="commentary" if work > "T1700" else "root", passes=[Pass.LITERAL]
            )
            for work, text in texts.items()
        ]
        library.ingest(books)
        _give_parallels(context)
        _time_pages(folder)


def _time_pages(folder: Path) -> None:
    with serving(folder) as (_, url), httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:

        def page(**parameters: object) -> tuple[float, dict]:
            started = time.perf_counter()
            answer = client.get(f"/v1/works/{WORK}/parallels", params=parameters).raise_for_status().json()
            return 1000 * (time.perf_counter() - started), answer

        first, answer = page()
        times = []
        for where, sort in itertools.product(FILTERS, Sort):
            cursor = {}
            for _ in range(5):
                elapsed, following = page(**where, **cursor, sort=sort.value)
                times.append(elapsed)
                cursor = {"cursor": following["next_cursor"]}
    report(f"First page of {answer['total']:,} parallels after the library changes", first, "ms")
    report(f"Later pages, median of {len(times)}", float(np.median(times)), "ms")
    report("Later pages, slowest", max(times), "ms", most=100)


def _give_parallels(context: Context) -> None:
    rng = np.random.default_rng(0)
    with context.database.writing() as connection:
        ledger.take_turn(connection, VisibleWorks(connection)[WORK].revision, Pass.SEMANTIC)
    with context.database.writing() as connection:
        visible = VisibleWorks(connection)
        source = visible[WORK].revision
        others = np.array(
            [served.revision for served in visible.works.values() if served.work != WORK], np.int32
        )
        sizes = np.array([len(context.files.tokens(int(other))) for other in others])
        partner, length = rng.integers(len(others), size=PARALLELS), rng.integers(7, 60, PARALLELS)
        starts = (
            rng.integers(len(context.files.tokens(source)) - length),
            rng.integers(sizes[partner] - length),
        )
        spans = [column.astype(np.int32) for start in starts for column in (start, start + length)]
        similarity = rng.uniform(0.5, 1, PARALLELS).astype(np.float32)
        found = SpanMatches(others[partner], *spans, similarity, length.astype(np.int32))
        block = write_block(context.files, source, Kind.SEMANTIC, found)
        ledger.complete(connection, source, Pass.SEMANTIC, [block], "random")
        changes.announce(connection, ChangeKind.UPDATED, [source], "public")
