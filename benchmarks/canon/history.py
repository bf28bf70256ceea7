"""The history of a passage in the whole canons: stock wording, directions, names, traces and the network."""

import time
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import reference
from benchmarks.canon.ingests import derge, taisho_literal
from benchmarks.canon.libraries import DERGE, TAISHO
from benchmarks.measuring import report, serving, timed, write_sample
from tendrel.client import RemoteLibrary
from tendrel.evaluation.gold import Link, read_gold
from tendrel.evaluation.recall import link_recall
from tendrel.evaluation.stored import stored_results
from tendrel.options import Kind
from tendrel.queries.parallels import SelectedParallels
from tendrel.queries.precedence import SIGNS, Directions, by_date
from tendrel.requests import ParallelFilter
from tendrel.settings import Settings
from tendrel_cli.wiring import open_context, open_library

SAMPLE = 50
WARM_UP = 20
"""Seconds, in which a new gateway opens its indexes."""
VERSE = "諸行無常，是生滅法"


def stock() -> None:
    """The share of stock wording, the link recall without it, and samples of the rest to label."""
    taisho_literal(), derge("literal")
    for name, folder in (("zh", TAISHO), ("bo", DERGE)):
        pairs, share = sampled_parallels(folder, seed=0)
        report(f"Literal parallels of {folder.name} that are stock wording", 100 * share, "%")
        write_sample(f"not-stock-{name}", pairs)
    links = read_gold(reference.GOLD / "cbeta_cf_links.tsv", Link)
    with open_library(TAISHO, create=False) as library:
        every, kept = (link_recall(links, *stored_results(library, links, stock=it)) for it in (None, False))
    report("Link recall, of all parallels", 100 * every.recall, "%")
    report(
        "Link recall without stock wording", 100 * kept.recall, "%", least=round(100 * every.recall - 1, 1)
    )


def sampled_parallels(folder: Path, seed: int, *, stock: bool = False) -> tuple[list[tuple[str, str]], float]:
    """Each literal parallel is as likely as any other. Also return the share that is not to be drawn."""
    context, rng = open_context(Settings.of(folder)), np.random.default_rng(seed)
    drawn, total, passing = [], 0, 0
    for work in context.visible_works().works:
        chosen = SelectedParallels(context, work, ParallelFilter(kind=Kind.LITERAL))
        view = chosen.view
        rows = np.flatnonzero(chosen.mask & (view.rows.stock == stock))
        total, passing, lots = total + int(chosen.mask.sum()), passing + len(rows), rng.random(len(rows))
        for place in np.argsort(lots)[:SAMPLE].tolist():
            row = view.rows[rows[place : place + 1]]
            sides = (
                (view.source, int(row.source_start[0]), int(row.source_end[0])),
                (view.partners[row.partner[0]], int(row.target_start[0]), int(row.target_end[0])),
            )
            drawn.append((lots[place], sides))
        drawn = sorted(drawn, key=lambda it: it[0])[:SAMPLE]
    spans = ([context.files.span(*side) for side in sides] for _, sides in drawn)
    pairs = [(f"{a.work} {a.text}", f"{b.work} {b.text}") for a, b in spans]
    context.database.close()
    return pairs, 1 - passing / total


def directions() -> None:
    """With dates withheld, against the catalogue's. The weights were fitted on half of the pairs."""
    taisho_literal()
    context, counts = open_context(Settings.of(TAISHO)), Counter[str]()
    for work in context.visible_works().works:
        visible, view = context.snapshots.view(context.clearance, work)
        dated = [by_date(view.source, other) for other in view.partners]
        truth = np.array([SIGNS[it.direction] if it else 0 for it in dated], np.int8)[view.rows.partner]
        rows = np.flatnonzero(truth)
        given = Directions(context, visible, view, by_dates=False).of_rows(rows)
        tallies = {"dated": truth[rows] != 0, "given": given != 0, "right": given == truth[rows]}
        counts.update({name: int(mask.sum()) for name, mask in tallies.items()})
    context.database.close()
    dated, given, right = (counts[name] for name in tallies)
    report(f"Of {given:,} directions, those that agree", 100 * right / given, "%", least=90)
    report(
        f"Of {dated:,} parallels between dated works, with a direction", 100 * given / dated, "%", least=33.3
    )


def names() -> None:
    """The works that some books name, with samples of those that the library may have, to label."""
    taisho_literal(), derge("literal")
    for folder, works in ((TAISHO, ("T1830", "T1851")), (DERGE, ("D3860", "D3934"))):
        with open_library(folder, create=False) as library:
            for work in works:
                cited = library.cited(work)
                report(f"{work}: names, {dict(Counter(it.status for it in cited))}", len(cited))
                rows = [
                    (f"{it.name} ({it.count})", " | ".join(f"{one.work} {one.title}" for one in fitting))
                    for it in cited
                    if (fitting := it.candidates[: 1 if it.work else 4]) or it.status == "lacking"
                ]
                write_sample(f"cited-{work}", Random(0).sample(rows, len(rows)))


def trace() -> None:
    """A famous verse through the whole Taishō, through the gateway."""
    taisho_literal()
    with serving(TAISHO) as (_, url), RemoteLibrary(url) as client:
        time.sleep(WARM_UP)
        times = []
        for passage in ("色不異空，空不異色", VERSE, VERSE):
            started = time.perf_counter()
            found = list(client.trace(passage))
            times.append(time.perf_counter() - started)
    report("The first trace after the start, of another passage", times[0], "s")
    report(
        f"{VERSE}: {len(found)} places, {len({it.wording for it in found})} wordings", times[1], "s", most=1
    )
    report("The same again", times[2], "s")


def network() -> None:
    """The commands that read a whole canon or a long book, once each work has been read before."""
    taisho_literal()
    for command in ("network", "quoted", "cited T1830", "contents T0310", "layers T1830"):
        cost = timed(*command.split(), "--data", TAISHO)
        report(f"tendrel {command}", cost.seconds, "s")
        report(f"tendrel {command}: memory without mapped files", cost.own_gigabytes, "GB", most=4)
