"""Traces, cited works, collations, the network, and what an editor does to an outline."""

import pytest
from playwright.sync_api import expect

from tests.cited import SUTRA, VERSE, citing_books
from tests.reader.driving import click_on, drop, soon, state, visit
from tests.reader.shelf import SECOND
from tests.texts import literal_book, prose

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def citing(site):
    site.library.ingest(
        [*citing_books(), literal_book("reprint", SUTRA.replace("但看", "且觀"), date="1200")]
    )


def test_a_quotation_shows_its_source_and_is_traced_on_a_time_line(page):
    visit(page, "layers", work="late")
    click_on(page, "莫問焰來處")
    expect(page.locator(".panel .card").first).to_contain_text("named by the book")
    page.get_by_role("link", name="Trace it through the library").click()
    expect(page.locator(".dateline .dot").first).to_be_visible()
    lefts = page.locator(".dateline .dot").evaluate_all("all => all.map(it => it.getBoundingClientRect().x)")
    assert max(lefts) - min(lefts) > 200
    visit(page, "trace", q=VERSE, include="late")
    expect(page.get_by_label("Changes")).to_have_text("但看 ] 且觀")


def test_a_name_that_the_library_lacks_is_assigned_to_a_work(page):
    visit(page, "cited", work="late")
    row = page.get_by_role("row").filter(has_text="海月論")
    expect(row).to_contain_text("Not in the library")
    row.get_by_role("button", name="Assign").click()
    page.get_by_role("dialog").get_by_label("Work").fill("root")
    page.get_by_role("dialog").get_by_role("button", name="Assign").click()
    expect(row.get_by_role("link", name="root")).to_be_visible()


def test_stock_wording_is_left_out_until_it_is_asked_for(page):
    visit(page, "table", work="early", include="sutra")
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Show it").click()
    expect(page.locator("tbody tr")).to_have_count(3)


def test_the_network_leads_to_a_collation_of_editions_and_its_apparatus(page):
    visit(page, "network")
    page.locator(".graph").get_by_role("link", name="sutra +1").click()
    soon(lambda: state(page).get("around") == "sutra")
    page.get_by_role("link", name="Collate them").click()
    expect(page.locator("tr[data-kind=variant] td")).to_have_text(["但看", "且觀"])
    with page.expect_download() as download:
        page.get_by_role("button", name="TEI").click()
    assert ">且觀</rdg>" in download.value.path().read_text(encoding="utf-8")


def test_sentences_stand_under_their_witnesses_headings(page):
    visit(page, "collate", witness=["lamp-sutra", "lamp-retranslation"], by="sentence")
    cells = page.locator("thead th"), page.locator("tbody tr").first.locator("th, td")
    expect(cells[1]).to_have_count(3)
    headings, first = (it.evaluate_all("all => all.map(it => it.getBoundingClientRect().x)") for it in cells)
    assert headings == first


def test_a_new_book_says_which_known_work_it_contains(page, site):
    visit(page, "library")
    drop(page, {"volume.txt": f"{prose(1500, 'volume')}{SUTRA}"})
    page.get_by_role("button", name="Add them now").click()
    expect(page.locator(".jobs")).to_contain_text("volume")
    site.library.run_jobs()
    expect(page.locator(".jobs")).to_contain_text("volume contains sutra")
    site.library.remove("volume")


def test_an_editor_sets_a_level_and_names_a_root_text(page, site):
    visit(page, "layers", work="treatise")
    page.get_by_role("navigation", name="Outline").get_by_role("link", name=SECOND[:12]).click()
    page.get_by_role("button", name="Lower this heading").locator("visible=true").last.focus()
    page.locator(".outline li", has_text=SECOND[:12]).locator("button[title^=Lower]").dispatch_event("click")
    soon(lambda: [len(it.sections) for it in site.library.outline("treatise")] == [1])
    page.get_by_role("button", name="Name…").click()
    page.get_by_role("dialog").get_by_label("Work", exact=True).last.fill("ferry-verses")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".roots")).to_contain_text("An editor has decided this.")
    expect(page.locator(".text .tsawa").first).to_contain_text("གྲུ་པ་ནངས")
