"""Fixing an alignment, the glossary, and a search of all languages."""

import pytest
from playwright.sync_api import expect

from tests.reader.driving import soon, visit
from tests.translated import CHINESE_VERSES, HYMN_BOOKS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def hymns(site):
    site.library.ingest(HYMN_BOOKS)
    site.library.finish([site.library.align("hymn-bo", other) for other in ("hymn-zh", "hymn-sa")])


def run_the_job(page, site):
    expect(page.get_by_role("heading", name="Aligning again")).to_be_visible()
    site.library.run_jobs()


def test_a_row_is_fixed_clause_by_clause_and_the_fix_is_undone(page, site):
    visit(page, "compare", work="hymn-zh", other="hymn-bo")
    page.get_by_role("row").filter(has_text="燈能示正道").get_by_role("button", name="Fix").click()
    for work, words in (("hymn-zh", ["如人夜行", "得燈則見道"]), ("hymn-bo", ["ཇི་ལྟར་མཚན་མོ", "མར་མེས་ལམ"])):
        side = page.get_by_role("group", name=work)
        side.get_by_role("button", name="Choose nothing").click()
        for clause in words:
            side.locator("label", has_text=clause).click()
    page.get_by_role("button", name="Save the fix").click()
    run_the_job(page, site)
    row = page.get_by_role("row").filter(has_text="Fixed")
    expect(row.locator(".excerpt")).to_have_text(
        ["如人夜行，得燈則見道。", "ཇི་ལྟར་མཚན་མོ་མུན་ཁྲོད་དུ། །མར་མེས་ལམ་ནི་སྟོན་པ་ལྟར། །"]
    )

    row.get_by_role("button", name="Undo").click()
    run_the_job(page, site)
    soon(lambda: site.library.fixes("hymn-zh", "hymn-bo") == [])
    expect(page.get_by_role("row").filter(has_text="燈能示正道")).to_contain_text("མར་མེས་ལམ")


def test_sanskrit_is_set_beside_its_translation(page):
    visit(page, "compare", work="hymn-sa")
    page.get_by_role("link", name="hymn-bo").first.click()
    expect(page.get_by_role("row").filter(has_text="evaṃ prajñā")).to_contain_text("ཤེས་རབ")


def test_a_glossary_shows_counts_and_places_and_is_exported(page):
    visit(page, "glossary")
    page.get_by_label("Term", exact=True).fill("མར་མེ")
    page.get_by_role("button", name="Count").click()
    entry = page.locator(".renderings", has_text="hymn-zh").locator("details").first
    expect(entry.locator("summary")).to_have_text("燈4 · 100%")
    entry.locator("summary").click()
    expect(entry.locator("[lang=zh-Hant] .found")).to_have_text(["燈"] * 4)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert "hymn-zh,zh,燈,4," in download.value.path().read_text(encoding="utf-8-sig")


def test_one_search_shows_every_language(page):
    visit(page, "search", q=CHINESE_VERSES[1], to="all", exclude="long")
    for language, words in (("Chinese", "燈能示正道"), ("Tibetan", "མར་མེས་ལམ"), ("Sanskrit", "evaṃ prajñā")):
        card = page.locator(".card", has=page.locator("footer", has_text=language)).first
        expect(card.locator(".context")).to_contain_text(words)
