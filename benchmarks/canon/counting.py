"""Counts, patterns and distinctive wordings on the whole Taishō, through the gateway."""

import re
import time
from typing import Any
from unittest.mock import patch

import httpx2
import numpy as np
import psutil

import tendrel
from benchmarks import reference
from benchmarks.canon.libraries import FOLDER, works
from benchmarks.measuring import report, serving
from tendrel.contracts.matches import SpanMatches

INDEXED = FOLDER / "taisho-indexed"
TERMS = ["無", "雲", "菩薩", "阿賴耶識", "如是我聞", "般若波羅蜜多"]
PATTERNS = [
    "無.{1,3}忍",
    "[一二三四五六七八九十]種",
    "(阿賴耶|阿梨耶|阿黎耶)識",
    "不.{0,3}不",
    "煩惱 ~10 菩提",
    "如是.{0,50}是.{0,50}無",
]
TRANSLATORS = ["玄奘", "鳩摩羅什", "竺法護"]
RUNS = 5
_NEAR = re.compile(r"(.+) ~(\d+) (.+)")
_UNREADABLE = re.compile(r"\[[^][]{1,40}\]|[〓◇◆□■●]+")
"""A composed character is one token, and so is a run of lacunae."""
_NO_TOKEN = re.compile("[^〇〓々\u3400-\u9fff\ue000-\ufaff\U00020000-\U0003fffd]")


def counts() -> None:
    """Terms, patterns, and a translator against all others. Each figure is a median, but for the first."""
    _index_taisho()
    with (
        serving(INDEXED) as (server, url),
        httpx2.Client(base_url=url, timeout=300, trust_env=False) as client,
    ):
        process = psutil.Process(server.pid)

        def measure(name: str, route: str, body: dict[str, Any], runs: int, most: float | None) -> None:
            costs = []
            for _ in range(runs):
                began = time.perf_counter(), sum(process.cpu_times()[:2])
                total = client.post(f"/v2/{route}", json=body).raise_for_status().json()["total"]
                costs.append(np.subtract((time.perf_counter(), sum(process.cpu_times()[:2])), began))
            seconds, processor = np.median(costs, axis=0)
            found = total["count"] if route == "counts" else total
            report(f"{name} ({found:,}), with {processor:.2f} s of CPU", seconds, "s", most=most)

        measure("A gateway's first count, which checks the files", "counts", {"text": "雲"}, 1, None)
        for term in TERMS:
            measure(f"The count of {term}", "counts", {"text": term}, RUNS, 0.5)
        for pattern in PATTERNS:
            for route in ("counts", "search"):
                measure(f"{route}: {pattern}", route, {"text": pattern, "pattern": True}, RUNS, 2)
        for name in TRANSLATORS:
            measure(f"{name} against all others", "distinctive", {"works": {"author": [name]}}, 1, 60)


def expressions() -> None:
    """The counts in each work, beside those of Python's regular expressions over the files' characters."""
    _index_taisho()
    texts = {
        work: _NO_TOKEN.sub("", _UNREADABLE.sub("〓", it))
        for work, it in reference.texts(works("zh")).items()
    }
    with tendrel.open(INDEXED) as library:
        for query in (*TERMS, *PATTERNS):
            counts = library.count(query, exact=True, pattern=query in PATTERNS)
            ours = {row.work: row.count for row in counts.by_work}
            expression = re.compile(_NEAR.sub(r"\1.{0,\2}?\3|\3.{0,\2}?\1", query))
            theirs = {work: len(expression.findall(text)) for work, text in texts.items()}
            differing = sum(ours.get(work, 0) != count for work, count in theirs.items())
            report(
                f"{query}: {counts.total.count:,} against {sum(theirs.values()):,}; works that differ",
                differing,
            )


def _index_taisho() -> None:
    """A library of tokens and seeds. Its literal pass is given no parallels, since no count reads them."""
    catalogue = reference.DATA / "chinese/corpus/catalog.tsv"
    with tendrel.open(INDEXED) as library, patch("tendrel.jobs.stages.find_literal") as find_literal:
        find_literal.return_value = SpanMatches.empty()
        if len(library.works()) < len(works("zh")):
            library.ingest([*reference.files(works("zh")), catalogue], passes=["literal"])
