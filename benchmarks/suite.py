"""The suite against the embedded library, and under readers."""

import asyncio
import random
import time

import numpy as np

from benchmarks import reference
from benchmarks.chaos import report_agreement
from benchmarks.driving import compare, running_suite
from benchmarks.measuring import report, scratch, timed
from deploy.local import Suite
from tendrel.client import RemoteLibrary
from tendrel.options import KeyScope
from tendrel.requests import KeyRequest, Query
from tendrel_cli.wiring import open_library

CLIENTS = 16
LOAD_SECONDS = 20
PAGES = ("", "sort=length", "sort=target&min_length=12", "min_similarity=0.8&max_cooccurrences=20")
PASSAGE = "又無心位此類定無，三性有漏無漏互起"


def suite() -> None:
    """The bench set through the gateway in another order, with four workers; then 16 readers."""
    books = reference.files(reference.bench_set())
    with scratch() as folder:
        timed("ingest", reference.ROOT / "examples", "--data", folder / "warm")
        embedded = timed("ingest", *books, "--data", folder / "embedded")
        with running_suite(workers=4) as (processes, client), open_library(folder / "embedded") as library:
            timed("ingest", reference.ROOT / "examples", "--url", processes.url)
            for work in client.works():
                client.remove(work.id)
            wired = timed("ingest", *random.Random(0).sample(books, len(books)), "--url", processes.url)
            report("Embedded", embedded.seconds, "s")
            report("Suite", wired.seconds, "s")
            report(
                "Suite, time over that of the embedded library",
                wired.seconds / embedded.seconds,
                "x",
                most=1.5,
            )
            report_agreement(compare(library, client))
            _search_during_ingest(client)
            _readers(processes, client)


def _search_during_ingest(client: RemoteLibrary) -> None:
    job, times = client.submit(reference.book("D8")), []
    while client.job(job.id).stage:
        started = time.perf_counter()
        client.search(Query(text=PASSAGE))
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.25)
    report(f"Search while D8 goes in, median of {len(times)}", float(np.median(times)), "ms")
    report("Search while D8 goes in, slowest", max(times), "ms")


def _readers(processes: Suite, client: RemoteLibrary) -> None:
    paths = [f"/v1/works/{work}/parallels?{page}" for work in reference.bench_set() for page in PAGES]
    admin = client.create_key(KeyRequest(name="bench", scope=KeyScope.ADMIN))
    with RemoteLibrary(processes.url, admin.secret) as keeper:
        keys = [keeper.create_key(KeyRequest(name=f"reader {number}")).secret for number in range(CLIENTS)]

    async def read(number: int, key: str) -> list[tuple[float, bool]]:
        """By hand, since an HTTP library would take more of the two cores than the gateway does."""
        reader, writer = await asyncio.open_connection("127.0.0.1", processes.port("gateway"))
        answers, rng, deadline = [], random.Random(number), time.monotonic() + LOAD_SECONDS
        while (started := time.monotonic()) < deadline:
            lines = f"GET {rng.choice(paths)} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {key}"
            writer.write("\r\n".join((*lines, "", "")).encode())
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
            answers.append((time.monotonic() - started, head.startswith(b"HTTP/1.1 200")))
        writer.close()
        return answers

    async def load() -> np.ndarray:
        return np.concatenate(await asyncio.gather(*map(read, range(CLIENTS), keys)))

    seconds, is_good = asyncio.run(load()).T
    report(f"Pages of 100 parallels, {CLIENTS} clients", len(seconds) / LOAD_SECONDS, "/s", least=200)
    report("Pages, 95th percentile", 1000 * float(np.percentile(seconds, 95)), "ms")
    report("Pages, errors", int((is_good == 0).sum()), most=0)
