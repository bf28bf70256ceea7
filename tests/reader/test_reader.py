"""The reader in Chromium. It is one module, so that its tests share a gateway however they are dealt out."""

import csv
import re

import pytest
from playwright.sync_api import Error, expect

from tendrel.language import letters_only
from tendrel.options import KeyScope, Sort
from tendrel.requests import Edit, ParallelFilter
from tendrel.runtime import notices
from tests.books import FIRST, HEADING, TREATISE, place
from tests.reader.driving import box_of, click_on, drop, is_in_view, lit, select, soon, state, visit
from tests.reader.shelf import DOUBTFUL, GLOSS, LONG, MARKUP, NOTE, RARE, ROOT, SECOND, SHARED, STACK, VERSES
from tests.texts import EXAMPLES, literal_book, misread

pytestmark = pytest.mark.slow

SUTRA = EXAMPLES["lamp-sutra"]


def test_the_library_shelves_works_by_language_and_category(page):
    visit(page, "library")
    for language, work in (("Chinese", "lamp-commentary"), ("Tibetan", "ferry-commentary")):
        shelf = page.get_by_role("region", name=language).locator("details", has_text="commentary")
        expect(shelf.get_by_role("link")).to_have_text([work])
    page.get_by_role("searchbox").fill("ferry verses")
    expect(page.locator(".works a")).to_have_text(["ferry-verses"])
    assert state(page) == {"q": "ferry verses"}


def test_dropped_files_are_followed_through_refusal_failure_and_retry(page, site, monkeypatch):
    visit(page, "library")
    drop(page, {"dropped.txt": "ཀ་ཁ་ག་ང་། ཅ་ཆ་ཇ་ཉ།", "latin.txt": "12345 67890"})
    page.get_by_role("button", name="Add them now").click()
    job = page.locator(".jobs li", has_text="dropped")
    expect(job).to_have_attribute("data-state", "queued")
    expect(page.get_by_role("alert")).to_contain_text("latin")

    monkeypatch.setattr(site.tagger, "failure", "The model cannot be loaded.")
    site.library.run_jobs()
    expect(job.locator(".problem")).to_contain_text("The model cannot be loaded.")
    monkeypatch.undo()
    job.get_by_role("button", name="Retry").click()
    expect(job).not_to_have_attribute("data-state", "failed")
    site.library.run_jobs()
    expect(job).to_have_attribute("data-state", "done")
    expect(page.locator(".works a", has_text="dropped")).to_be_visible()


def test_the_heat_map_tints_exactly_what_parallels_cover(page, site):
    visit(page, "text", work="lamp-sutra")
    spans = [it.source for it in site.library.all_parallels("lamp-sutra")]
    covered = [c for at, c in enumerate(SUTRA) if any(it.start <= at < it.end for it in spans)]
    assert 0 < len(covered) < len(SUTRA)
    assert "".join(page.locator(".text [data-heat]").all_text_contents()) == "".join(covered)
    expect(page.locator(".text")).to_have_attribute("lang", "zh-Hant")


def test_a_click_lists_parallels_with_their_differences_and_back_undoes_it(page):
    visit(page, "text", work="lamp-sutra")
    click_on(page, "持燈")
    best = page.locator(".card").first
    expect(best.locator(".name")).to_have_text("lamp-commentary")
    expect(best.locator(".variant")).to_have_text(["闇", "闇", "暗", "暗"])
    assert state(page)["pick"] == str(SUTRA.index("持燈"))

    page.reload()
    expect(best.locator(".name")).to_have_text("lamp-commentary")
    best.locator(".name").click()
    expect(page.locator("#work h1")).to_have_text("lamp-commentary")
    soon(lambda: "燈不念闇" in lit(page))
    page.go_back()
    soon(lambda: lit(page) == "持")
    page.go_back()
    expect(page.locator(".panel")).to_contain_text("Click a tinted passage")
    click_on(page, "一念")
    expect(best.locator(".differs.source")).to_have_text(["即", "記"])
    expect(best.locator(".differs.target").first).to_have_text("應")


def test_a_citation_is_copied_with_a_click_and_leads_back_to_its_place(page):
    visit(page, "text", work="root")
    page.locator(".margin[data-place='3']").click()
    expect(page.locator("#toast")).to_have_text("Copied root 3:1")
    assert page.evaluate("navigator.clipboard.readText()") == "root 3:1"

    page.keyboard.press("g")
    page.keyboard.type("root 60:1\n")
    soon(lambda: lit(page).strip() == VERSES[59] and is_in_view(page.locator(".text"), VERSES[59]))

    page.keyboard.press("g")
    page.keyboard.type("4-5\n")
    soon(lambda: lit(page).split() == VERSES[3:5])


def test_keys_step_through_the_passages_that_have_parallels(page, site):
    visit(page, "text", work="lamp-sutra", kind="literal")
    first, second, *_ = site.library.all_parallels("lamp-sutra", ParallelFilter(kind="literal"))
    for key, parallel in (("n", first), ("n", second), ("p", first)):
        page.keyboard.press(key)
        expect(page.locator(".chosen blockquote")).to_have_text(parallel.source.text.replace("\n", ""))


def test_offsets_stay_right_past_characters_above_the_basic_plane(page):
    visit(page, "text", work="rare")
    expect(page.locator(".text [data-heat]").last).to_contain_text(SHARED)
    click_on(page, "𠀄")
    soon(lambda: state(page).get("pick") == str(RARE.index("𠀄")) and lit(page) == "𠀄")
    select(page, SHARED)
    soon(lambda: state(page).get("span") == "{}-{}".format(*place(SHARED, RARE)))
    page.get_by_role("link", name="Search in Chinese").click()
    expect(page.get_by_role("textbox")).to_have_value(SHARED)
    expect(page.locator(".card", has_text="plain").locator(".found")).to_have_text(SHARED)


def test_no_mark_or_highlight_splits_a_stack(page, site):
    [(start, end)] = [(it.start, it.end) for it in site.library.layers("stacked")]
    visit(page, "layers", work="stacked", span=f"{start}-{end}")
    assert page.locator(".text .quotation").all_text_contents() == [STACK[1:5]]
    soon(lambda: lit(page) == STACK[1:5])
    expect(page.locator(".text")).to_have_attribute("lang", "bo")
    fonts = page.evaluate(
        "[...document.fonts].map(font => [font.family.replaceAll(/[\"]/g, ''), font.status])"
    )
    assert fonts == [["Noto Serif Tibetan", "loaded"]]


def test_only_the_text_near_the_viewport_is_loaded(page):
    def loaded():
        return text.evaluate("it => [Number(it.firstChild.dataset.start), it.textContent]")

    text, asked = page.locator(".text"), []
    page.on("request", note := lambda it: "/text?" in it.url and asked.append(it.url))
    visit(page, "text", work="long", at=100_000)
    page.remove_listener("request", note)
    ranges = [map(int, re.findall(r"=(\d+)", url)) for url in asked]
    assert ranges
    assert all(85_000 < start < end < 115_000 for start, end in ranges)

    soon(lambda: text.evaluate("it => it.scrollBy(0, 1500)") or loaded()[0] > 110_000)
    start, words = loaded()
    assert words == LONG[start : start + len(words)]
    assert len(words) < 30_000
    soon(lambda: int(state(page)["at"]) > start)
    page.get_by_role("slider").press("End")
    soon(lambda: is_in_view(text, LONG[-40:]))


def test_two_works_scroll_together_and_the_plot_leads_to_a_parallel(page):
    visit(page, "compare", work="root")
    page.get_by_role("main").get_by_role("link", name="gloss").click()
    expect(page.locator("figcaption")).to_have_text(f"{len(VERSES)} parallels")
    left, right = (page.get_by_role("document", name=work) for work in ("root", "gloss"))
    soon(lambda: is_in_view(left, VERSES[0]))
    left.evaluate("(it, pixels) => it.scrollBy(0, pixels)", box_of(left, VERSES[20])["y"] - 250)
    soon(lambda: is_in_view(right, misread(VERSES[20], 17)))

    plot = page.locator(".plot")
    size, verse = plot.evaluate("it => it.clientWidth"), misread(VERSES[50], 17)
    middle = sum(place(verse, GLOSS)) / 2 / len(GLOSS), sum(place(VERSES[50], ROOT)) / 2 / len(ROOT)
    plot.click(position={"x": size * middle[0], "y": size * middle[1]})
    expect(page.locator(".card .target").first).to_contain_text(verse[2:12])
    soon(lambda: is_in_view(left, VERSES[50]) and is_in_view(right, verse))


def test_a_shared_address_brings_the_other_work_to_what_is_in_view(page):
    visit(page, "compare", work="root", other="gloss", at=ROOT.index(VERSES[62]))
    soon(lambda: is_in_view(page.get_by_role("document", name="gloss"), misread(VERSES[62], 17)))


def test_a_chinese_and_a_tibetan_work_are_aligned_and_shown_by_sentence(page, site):
    visit(page, "compare", work="lamp-sutra", other="lamp-translation")
    page.get_by_role("button", name="Align them").click()
    expect(page.locator("progress")).to_be_visible()
    expect(page.get_by_text("seconds left")).to_be_visible()
    site.library.run_jobs()
    pairs = site.library.sentences("lamp-sutra", "lamp-translation")
    expect(page.get_by_role("row")).to_have_count(len(pairs))
    expect(page.get_by_role("row").filter(has_text="智慧亦爾").locator("[lang=bo]")).to_contain_text("ཤེས་རབ")


def test_the_tables_count_is_that_of_its_rows_and_of_its_export(page, site):
    rows = page.locator("tbody tr")
    visit(page, "table", work="root")
    expect(page.locator(".count")).to_have_text(f"{len(VERSES)} parallels")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert rows.count() < len(VERSES)
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == len(VERSES)
    page.locator(".more").scroll_into_view_if_needed()
    expect(rows).to_have_count(len(VERSES))

    page.get_by_label("Offsets in this work, to").fill("500")
    page.get_by_role("button", name="Apply").click()
    wanted = list(site.library.all_parallels("root", ParallelFilter(end=500), sort=Sort.LENGTH))
    expect(page.locator(".count")).to_have_text(f"{len(wanted)} parallels")
    page.get_by_label("Sort").select_option("length")
    expect(rows.locator("td:first-child .citation")).to_have_text([it.source.citation for it in wanted])
    assert state(page) == {"work": "root", "end": "500", "sort": "length"}


def test_the_table_offers_every_filter_and_sort_of_the_api(page):
    visit(page, "table", work="lamp-sutra")
    expect(page.locator(".count")).to_be_visible()
    names = page.locator(".filters [name]").evaluate_all("all => all.map(it => it.name)")
    assert sorted("stock" if it == "wording" else it for it in names) == sorted(ParallelFilter.model_fields)
    sorts = page.get_by_label("Sort").locator("option").evaluate_all("all => all.map(it => it.value)")
    assert {it or "position" for it in sorts} == set(Sort)


def test_the_counts_of_a_term_are_a_chart_that_narrows_a_concordance(page):
    visit(page, "search", q="燈")
    counts = {
        work: text.count("燈") for work, text in EXAMPLES.items() if work.startswith("lamp") and "燈" in text
    }
    lines, by_work = page.locator(".concordance tbody tr"), page.get_by_role("region", name="Hits by work")
    expect(by_work.get_by_role("link", name="lamp-sutra").locator(".value")).to_have_text(
        str(counts["lamp-sutra"])
    )
    assert (
        len(set(lines.locator(".found").evaluate_all("all => all.map(it => it.getBoundingClientRect().x)")))
        == 1
    )

    page.locator(".tallies").get_by_role("link", name="7th century").press("Enter")
    expect(lines.locator(".id")).to_have_text(["lamp-commentary"] * counts["lamp-commentary"])
    expect(page.locator(".tallies").get_by_role("link", name="7th century")).to_be_focused()
    page.get_by_label("Sort").select_option("after")
    page.reload()
    expect(lines).to_have_count(counts["lamp-commentary"])
    following = [letters_only(it)[:5] for it in lines.locator(".after").all_text_contents()]
    assert following == sorted(following)

    page.get_by_role("button", name="Only 7th century").click()
    page.get_by_label("Sort").select_option("date")
    expect(lines.first).to_contain_text("lamp-sutra 400")
    page.get_by_label("What to count by").select_option("category")
    with page.expect_download() as saving:
        page.get_by_role("region", name="Hits by category").get_by_role("button", name="CSV").click()
    with saving.value.path().open(encoding="utf-8-sig") as file:
        assert {row["name"]: int(row["count"]) for row in csv.DictReader(file)}["sutra"] == counts[
            "lamp-sutra"
        ]


def test_a_pattern_is_noticed_and_then_sought_in_the_chosen_years(page):
    visit(page, "search", q="持.{0,2}燈")
    expect(page.locator("#warnings")).to_contain_text("looks like a sign of a pattern")
    page.get_by_label("Pattern").check()
    page.get_by_text("Where to search").click()
    page.get_by_label("Years, to").fill("500")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".concordance .id")).to_have_text(["lamp-sutra"])
    expect(page.locator("#warnings")).to_contain_text("no date that can be read")


def test_a_distinctive_wording_opens_its_hits(page):
    visit(page, "distinctive")
    page.get_by_label("Only these works").fill("lamp-retranslation")
    page.get_by_text("Against these works").click()
    page.get_by_role("group", name="Against these works").get_by_label("Only these categories").fill("sutra")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".legend")).to_contain_text("against 1 work")
    first = page.locator(".wordings tbody tr").first
    wording, count = first.locator("th").text_content(), int(first.locator("td").nth(1).text_content())
    assert [letters_only(it).count(wording) for it in (EXAMPLES["lamp-retranslation"], SUTRA)] == [count, 0]
    first.get_by_role("link", name=wording).click()
    expect(page.locator(".concordance tr", has_text="lamp-retranslation")).to_have_count(count)


def test_one_box_takes_wylie_and_lights_word_pairs_across_languages(page):
    visit(page, "search")
    box, first = page.get_by_role("textbox"), page.locator(".card").first
    box.fill("lo stong mun pa'i lung stong du")
    box.press("Enter")
    page.get_by_label("Show as").select_option("cards")
    expect(first.locator(".found")).to_contain_text("ལོ་སྟོང་མུན་པའི་ལུང་སྟོང་དུ")
    expect(first.locator(".context")).to_contain_text("སྒྲོན་མེ")

    box.fill("智慧亦爾，一念若起，久遠愚癡，即時消滅")
    page.get_by_label("Language to search").select_option("bo")
    box.press("Enter")
    expect(first.locator(".name")).to_have_text("lamp-translation")
    first.locator(".ours .pair").first.hover()
    for language in ("zh-Hant", "bo"):
        expect(first.locator(f"[lang={language}] .pointed").first).to_be_visible()
    page.go_back()
    expect(box).to_have_value("lo stong mun pa'i lung stong du")


def test_a_book_is_set_with_its_outline_and_a_quotation_shows_its_source(page):
    def style(layer, name):
        return page.locator(f".text .{layer}").evaluate("(it, name) => getComputedStyle(it)[name]", name)

    visit(page, "layers", work="treatise")
    expect(page.locator(".outline a")).to_have_text([re.compile(it[:-1]) for it in (HEADING, SECOND)])
    expect(page.locator(".block[data-layer=quotation]")).to_have_text(FIRST)
    assert style("tsawa", "color") != style("quotation", "color")
    assert float(style("yigchung", "fontSize")[:-2]) < 0.8 * float(style("tsawa", "fontSize")[:-2])
    page.locator(".text .quotation").click(position={"x": 20, "y": 15})
    expect(page.locator(".card .name").first).to_have_text("ferry-verses")
    expect(page.locator(".card .differs.target").first).to_contain_text("ངོགས")

    for key, words in ((".", NOTE), (",", FIRST), (",", HEADING)):
        page.keyboard.press(key)
        soon(lambda words=words: lit(page) == words)
    page.locator(".outline a").last.click()
    assert state(page)["at"] == str(TREATISE.index(SECOND))


def test_layers_are_reviewed_from_the_keyboard_the_least_confident_first(page, site):
    def press(key, words):
        page.keyboard.press(key)
        soon(lambda: lit(page) == words)

    visit(page, "layers", work="treatise")
    press("r", DOUBTFUL)
    press("x", NOTE)
    press("ArrowRight", f"{NOTE}ལན་")
    press("Enter", FIRST)
    press("a", HEADING)
    expect(page.locator(".queue")).to_contain_text("2 predictions left")
    press("u", FIRST)
    expect(page.locator(".queue")).to_contain_text("3 predictions left")
    press("n", "ཞེས་")
    press("Shift+ArrowRight", "གསུངས་")
    press("Shift+ArrowLeft", "ཞེས་གསུངས་")
    page.keyboard.type("5a")
    expect(page.locator(".origin")).to_have_text("Added in review")

    made = site.library.corrections("treatise")
    assert {(it.action, it.layer, TREATISE[it.start : it.to_end or it.end]) for it in made} == {
        ("reject", "tsawa", DOUBTFUL),
        ("move", "yigchung", f"{NOTE}ལན་"),
        ("add", "yigchung", "ཞེས་གསུངས་"),
    }
    expect(page.locator(".text .tsawa")).to_have_count(0)
    for correction in made:
        site.library.undo("treatise", correction.id)


def test_the_overview_sets_earlier_and_later_works_apart(page):
    visit(page, "overview", work="lamp-sutra")
    works, categories = (page.get_by_role("region", name=name) for name in ("Works", "Categories"))
    expect(works.locator(".earlier a.name")).to_have_text(["lamp-retranslation c. 250"])
    expect(works.locator(".later a.name")).to_have_text(["lamp-commentary 7th century"])
    assert works.locator(".later .bar").bounding_box()["width"] > 20
    categories.locator(".later a.name").click()
    expect(page.locator("tbody .name").first).to_have_text("lamp-commentary")
    assert set(page.locator("tbody .name").all_text_contents()) == {"lamp-commentary"}


@pytest.mark.parametrize(
    ("view", "values", "holder"),
    [
        ("library", {}, ".shelves"),
        ("text", {"work": "rare"}, ".text"),
        ("compare", {"work": "plain", "other": "rare"}, ".side:has([aria-label=rare])"),
        ("table", {"work": "plain"}, "tbody"),
        ("search", {"q": SHARED}, ".hits"),
        ("search", {"q": SHARED[:3], "by": "author"}, ".tallies"),
        ("overview", {"work": "plain"}, ".chart[aria-label=Categories]"),
        ("trace", {"q": SHARED}, "main"),
        ("collate", {"witness": ["plain", "rare"]}, "main"),
        ("network", {}, "main"),
    ],
)
def test_markup_stays_text_and_fits_a_narrow_window(page, view, values, holder):
    page.set_viewport_size({"width": 360, "height": 640})
    visit(page, view, **values)
    expect(page.locator(holder)).to_contain_text(MARKUP)
    expect(page.locator("img[src=x], b:text-is('bold')")).to_have_count(0)
    assert page.locator("html, main").evaluate_all(
        "all => all.map(it => it.scrollWidth - it.clientWidth)"
    ) == [0, 0]


@pytest.mark.parametrize("width", [700, 1024, 1366, 1440, 1680, 1920])
def test_nothing_in_the_bar_covers_a_works_name_or_its_tabs(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    visit(page, "text", work="plain")
    parts = page.locator("#work :is(h1, nav a)")
    expect(parts.first).to_be_visible()
    assert parts.evaluate_all("""all => all.filter(it => {
        const box = it.getBoundingClientRect();
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return box.width < 30 || !it.contains(top);
    }).map(it => it.textContent)""") == []  # fmt: skip


def test_the_policy_keeps_even_the_readers_own_code_from_writing_markup(page):
    with pytest.raises(Error, match=r"TrustedHTML|Sink type mismatch"):
        page.evaluate("document.createElement('p').innerHTML = '<b></b>'")


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    def brightness():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).color"))[0])

    assert brightness() < 50
    page.emulate_media(color_scheme="dark")
    soon(lambda: brightness() > 200)
    page.get_by_role("button", name="Light").click()
    assert brightness() < 50
    page.emulate_media(color_scheme="light")


def test_empty_and_failed_views_say_what_to_do(page):
    visit(page, "table", work="root", min_length=5000)
    expect(page.locator("main")).to_contain_text("Loosen or clear the filters")
    visit(page, "table", work="absent")
    expect(page.get_by_role("alert").get_by_role("link")).to_have_text("Go to the library")

    page.route("**/v2/caller", lambda route: route.abort(), times=1)
    visit(page, "table", work="root")
    expect(page.get_by_role("alert")).to_contain_text("that Tendrel is running")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".count")).to_be_visible()


def test_a_key_is_asked_for_and_one_that_only_reads_is_offered_no_changes(page, site):
    visit(page, "library")
    page.get_by_role("button", name="Forget key").click()
    key = page.get_by_label("API key")
    key.fill("mistaken")
    key.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown or has been revoked")
    key.fill(site.keys[KeyScope.READ])
    key.press("Enter")
    expect(page.get_by_role("link", name="lamp-sutra")).to_be_visible()
    expect(page.locator(".dropzone")).to_have_count(0)
    visit(page, "layers", work="treatise")
    expect(page.get_by_role("button", name="Review")).to_have_count(0)


def test_an_upload_is_checked_then_replaces_a_text_and_is_reverted(page, site):
    site.library.ingest([literal_book("whole", "如是我聞一時")])
    files = {"whole.txt": "如是", "list.csv": f"id,access\nabsent,staff\n{MARKUP},staff"}
    report, row = page.get_by_role("region", name="Upload"), page.locator(".outcomes li")
    visit(page, "library")
    page.get_by_label("Do not replace").check()
    drop(page, files)
    expect(page.get_by_role("alert")).to_contain_text("whole")

    page.get_by_label("Do not replace").uncheck()
    expect(row).to_have_text("wholereplaced6 → 2 characters如是")
    for words in ("nothing has changed", "absent list.csv, line 2", "2 restrictions could not", MARKUP):
        expect(report).to_contain_text(words)
    assert site.library.jobs(work="whole").total == 1

    page.get_by_role("button", name="Add them now").click()
    expect(row.get_by_role("button", name="Revert")).to_be_visible()
    site.library.run_jobs()
    assert site.library.work("whole").characters == 2
    row.get_by_role("button", name="Revert").click()
    expect(row).to_have_text("wholerevertedback to 6 characters")
    site.library.run_jobs()
    assert site.library.work("whole").characters == 6
    site.library.remove("whole")


def test_a_long_list_of_unused_files_is_folded_and_shown_in_steps(page):
    visit(page, "library")
    files = {f"in/{number}.png": "" for number in range(70)}
    drop(page, files | {"list.csv": "id,title\nabsent,x"})
    group = page.locator(".report details", has_text="70 passed over")
    group.locator("summary").click()
    expect(group.locator("li")).to_have_count(50)
    group.get_by_role("button", name="Show more (20 left)").click()
    expect(group.locator("li")).to_have_count(70)


def test_a_correction_does_not_overturn_one_that_its_reviewer_has_not_seen(page, site):
    def actions():
        return sorted(it.action for it in site.library.corrections("treatise"))

    start, end = place(FIRST)
    visit(page, "layers", work="treatise", span=f"{start}-{end}", layer="quotation")
    expect(page.locator(".origin")).to_be_visible()
    theirs = Edit(revision=1, action="reject", layer="quotation", start=start, end=end)
    site.library.correct("treatise", theirs)
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.locator(".origin")).to_contain_text("Rejected")
    assert actions() == ["reject"]
    page.keyboard.press("a")
    expect(page.locator(".origin")).to_contain_text("Accepted")
    for correction in sorted(site.library.corrections("treatise"), key=lambda it: -it.id):
        site.library.undo("treatise", correction.id)


def test_an_answers_warnings_are_shown_until_they_are_dismissed(page):
    words = f"ཆོས is damaged, and is left out. {MARKUP}"

    def with_warning(route):
        answer = route.fetch()
        route.fulfill(response=answer, headers=answer.headers | {notices.HEADER: notices.to_header([words])})

    page.route("**/v2/caller", with_warning, times=1)
    visit(page, "table", work="root")
    expect(page.locator("#warnings span")).to_have_text(words)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#warnings")).to_be_empty()


def test_an_admin_finds_damage_and_repairs_it(page, site):
    visit(page, "library")
    expect(page.locator(".dropzone")).to_be_visible()
    expect(page.get_by_text("Check for damage")).to_have_count(0)
    page.evaluate("key => sessionStorage.setItem('tendrel-key', key)", site.keys[KeyScope.ADMIN])
    page.reload()
    (site.folder / "revisions/1/tokens.arrow").unlink()
    page.get_by_text("Check for damage").click()
    page.get_by_role("button", name="Verify").click()
    fault = page.locator(".outcomes li", has_text="tokens.arrow")
    expect(fault).to_have_attribute("data-outcome", "damaged")
    page.get_by_role("button", name="Repair").click()
    expect(fault).to_have_attribute("data-outcome", "repaired")
    site.library.run_jobs()
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("region", name="Damage")).to_contain_text("No damage")


def test_a_mostly_tibetan_book_is_set_beside_the_chinese_work_that_it_quotes(page, site):
    site.library.ingest([literal_book("mixed", f"{LONG[:900]}\n{VERSES[3]}")])
    visit(page, "compare", work="mixed", other="root")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".card")).to_contain_text(VERSES[3][5:15])
    page.get_by_role("button", name="Align sentences").click()
    expect(page.get_by_role("button", name="Align them")).to_be_visible()
    site.library.remove("mixed")
