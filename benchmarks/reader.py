"""The reader in Chromium, on the longest work of each canon."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks import reference
from benchmarks.canon.libraries import DERGE, TAISHO
from benchmarks.measuring import report, run_parts, scratch, serving, timed
from tendrel.errors import NotFoundError
from tendrel_cli.wiring import open_library

WORKS = {"T0220": TAISHO, "D8": DERGE}
PLACES = 7
FRAMES = 600
PIXELS = 40
"""In each frame: at 60 a second, over three screens a second."""

WATCH = """
const reached = (selector) => new Promise((resolve) => {
  const watcher = new MutationObserver(() => {
    if (!document.querySelector(selector)) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  watcher.observe(document, { childList: true, subtree: true, attributes: true });
});
const tinted = ".text:has(.chunk):not(:has(.chunk:not([data-dressed])))";
window.painted = Promise.all([reached(".chunk"), reached(tinted)]);
"""
"""Milliseconds from the navigation to the end of the first frame with text, and of the first with tints."""
SCROLL = """async ([frames, pixels]) => {
  const [text, times] = [document.querySelector(".text"), []];
  let stalled = 0;
  while (times.length <= frames) {
    times.push(await new Promise(requestAnimationFrame));
    stalled += text.lastChild.getBoundingClientRect().bottom < text.getBoundingClientRect().bottom;
    text.scrollTop += pixels;
  }
  return [times, stalled, [...text.textContent].length];
}"""


def reader() -> None:
    """Opening T0220 and D8 in Chromium, and scrolling them."""
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("The reader is measured in Chromium. Install it, as `chromium` on the path.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for work, canon in WORKS.items():
            with _library_with(work, canon) as folder, serving(folder) as (_, url):
                _measure(browser, folder, url, work)


@contextmanager
def _library_with(work: str, canon: Path) -> Iterator[Path]:
    """The whole canon's if it has been built, and else one of this work alone."""
    try:
        with open_library(canon, create=False) as library:
            library.work(work)
    except NotFoundError:
        with scratch() as folder:
            timed("ingest", *reference.files([work]), "--passes", "literal", "--data", folder)
            yield folder
    else:
        yield canon


def _measure(browser: Browser, folder: Path, url: str, work: str) -> None:
    with open_library(folder) as library:
        length, works = library.work(work).characters, len(library.works())
        openings = []
        for place in range(PLACES + 1):
            with browser.new_page(viewport={"width": 1280, "height": 800}) as page:  # with an empty cache
                page.add_init_script(WATCH)
                page.goto(f"{url}/#/text?work={work}&at={length * place // (PLACES + 1)}")
                openings.append(page.evaluate("painted"))
                if place == PLACES:
                    times, stalled, held = page.evaluate(SCROLL, [FRAMES, PIXELS])
        report(f"{work}: parallels, in a library of {works:,}", library.parallels(work, limit=1).total)
    (first_text, first_tints), (text, tints) = openings[0], np.median(openings[1:], axis=0)
    frames = np.diff(times)
    report(f"{work}: text on screen, first visit to a new gateway", first_text, "ms")
    report(f"{work}: with its heat map", first_tints, "ms")
    report(f"{work}: text on screen, median of {PLACES} later visits", text, "ms", most=1000)
    report(f"{work}: with its heat map", tints, "ms", most=1000)
    report(f"{work}: frame while scrolling {PIXELS} pixels in each, median", np.median(frames), "ms")
    report(f"{work}: 95th percentile", np.percentile(frames, 95), "ms")
    report(f"{work}: slowest of {FRAMES}", frames.max(), "ms")
    report(f"{work}: frames that ran out of loaded text", stalled)
    report(f"{work}: code points in the page afterwards, of {length:,}", held)


if __name__ == "__main__":
    run_parts(reader)
