"""The reader against the suite: a first key, an upload that a worker takes, and a key without its label."""

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.machines import running
from tests.processes import needs
from tests.reader.driving import drop, visit
from tests.texts import EXAMPLES


@pytest.mark.slow
def test_keys_and_uploads_work_against_the_suite():
    [chromium, *_] = needs("chromium", "initdb", "postgres", "redis-server", "minio")
    expect.set_options(timeout=120_000)
    with running(1) as (machines, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=machines.url)

        def make_key(name):
            visit(page, "keys")
            page.get_by_role("button", name="Make a key").click()
            page.get_by_label("Whose it is").fill(name)
            page.get_by_role("button", name="Make it").click()
            expect(page.get_by_role("row", name=name)).to_be_visible()
            return page.locator(".secret").text_content()

        make_key("Librarian")
        reading = make_key("Visitor")
        visit(page, "library")
        page.locator("select[name=passes]").select_option("literal")
        books = {f"{work}.txt": EXAMPLES[work] for work in ("lamp-sutra", "lamp-commentary")}
        drop(page, books | {"list.csv": "id,access\nlamp-commentary,staff"})
        page.get_by_role("button", name="Add them now").click()
        expect(page.locator(".jobs li[data-state=done]")).to_have_count(2)
        visit(page, "table", work="lamp-sutra")
        expect(page.locator("tbody .name").first).to_have_text("lamp-commentary")

        page.get_by_role("button", name="Forget key").click()
        page.get_by_label("API key").fill(reading)
        page.keyboard.press("Enter")
        expect(page.locator(".works a")).to_have_text(["lamp-sutra"])
