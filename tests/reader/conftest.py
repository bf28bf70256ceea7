"""One library, gateway and browser for all of the reader's tests. A test runs the jobs that it queues."""

import os
import socket
import threading
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tendrel.library import Library
from tendrel.options import KeyScope
from tendrel.requests import KeyRequest
from tendrel.settings import Settings
from tendrel_cli.wiring import open_context
from tendrel_gateway.app import create_app
from tests.processes import needs
from tests.reader.shelf import ScriptedTagger, books

PATIENCE_MS = 30_000


@dataclass
class Site:
    library: Library
    tagger: ScriptedTagger
    url: str
    keys: dict[KeyScope, str]
    folder: Path


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run, since Playwright keeps an event loop running in this thread."""
    name = os.environ.get("TEST_BROWSER", "chromium")
    [program] = needs(name)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program)
        else:  # Debian's firefox-esr, through WebDriver BiDi
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    settings = Settings.of(tmp_path_factory.mktemp("reader"))
    context = open_context(settings)
    context.services.tagger = ScriptedTagger()
    with Library(context) as library, socket.create_server(("127.0.0.1", 0)) as listener:
        assert {job.state for job in library.ingest(books())} == {"done"}
        keys = {it: library.create_key(KeyRequest(name=it, scope=it)).secret for it in KeyScope}
        gateway = create_app(Library(replace(context, has_workers=True)), settings)
        server = uvicorn.Server(uvicorn.Config(gateway, log_config=None, access_log=False))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (serving := threading.Thread(target=server.run, args=[[listener]])).start()
        yield Site(library, context.services.tagger, url, keys, settings.data)
        server.should_exit = True
        serving.join()


@pytest.fixture(scope="module")
def tab(browser, site):
    """Tests share it, as a new one costs more than most of them."""
    size, rights = {"width": 1280, "height": 720}, ["clipboard-read", "clipboard-write"]
    # Firefox asks for no rights, and has no command for overriding media features.
    unchanged = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
    options = {"permissions": rights} if browser.browser_type.name == "chromium" else unchanged
    context = browser.new_context(base_url=site.url, viewport=size, **options)
    context.set_default_timeout(PATIENCE_MS)
    opened = context.new_page()
    opened.goto("/")
    opened.get_by_label("API key").wait_for()
    yield opened
    context.close()


@pytest.fixture
def page(tab, site):
    """With a key that may write. A script's error, or a request to another host, fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        "request": lambda it: it.url.removeprefix("blob:").startswith(f"{site.url}/") or faults.append(it),
    }
    size = tab.viewport_size
    tab.evaluate("key => sessionStorage.setItem('tendrel-key', key)", site.keys[KeyScope.WRITE])
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    tab.goto("/#/search")
    tab.evaluate("import('/reader/parts/delivery.js').then(it => it.delivery.dismiss())")
    tab.evaluate("sessionStorage.removeItem('tendrel-memory')")
    tab.set_viewport_size(size)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
