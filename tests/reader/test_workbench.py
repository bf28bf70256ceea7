"""A librarian's, an editor's and a scholar's jobs in the reader, from start to end."""

import itertools
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tendrel.options import KeyScope, Pass
from tendrel.requests import Book, Edit, KeyRequest
from tests.books import FIRST, HEADING, TREATISE, place
from tests.reader.driving import box_of, drop, is_in_view, lit, soon, state, visit
from tests.reader.shelf import DOUBTFUL, GLOSS, NOTE, ROOT, VERSES
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, literal_book, misread, prose

pytestmark = pytest.mark.slow

AXE = Path(__file__).parents[2] / "build/node/node_modules/axe-core/axe.min.js"


@pytest.fixture
def added(site):
    """A function that ingests books for one test."""
    works = set()

    def ingest(*books):
        works.update(book.id for book in books)
        site.library.ingest(books)

    yield ingest
    for work in works & {it.id for it in site.library.works(pending=True)}:
        site.library.remove(work, purge=True)


@pytest.fixture
def draft(added, site):
    """A treatise of the test's own, since its corrections would change what other tests see."""
    added(Book(id="draft", text=TREATISE, passes=[Pass.LITERAL, Pass.LAYERS]))
    return lambda action, layer, words: Edit(
        revision=site.library.work("draft").revision,
        action=action,
        layer=layer,
        start=place(words)[0],
        end=place(words)[1],
    )


def use_key(page, secret):
    page.evaluate("key => sessionStorage.setItem('tendrel-key', key)", secret)
    page.reload()


def choose_span(page, layer, words):
    visit(page, "layers", work="draft", span="{}-{}".format(*place(words)), layer=layer)
    expect(page.locator(".origin")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_back_returns_to_the_row_and_its_link_keeps_the_filter(page):
    visit(page, "table", work="root", min_length=10, include="gloss")
    page.locator(".more").scroll_into_view_if_needed()
    link = page.locator("tbody tr").nth(62).get_by_role("link", name="gloss")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#work h1")).to_have_text("gloss")
    assert (state(page)["min_length"], state(page)["include"]) == ("10", "root")
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_sorting_keeps_the_focus_and_escape_closes_the_filters(page):
    visit(page, "table", work="root")
    (sort := page.get_by_label("Sort")).focus()
    sort.select_option("length")
    expect(page.locator("select[aria-label=Sort] option[selected]")).to_have_text("Longest first")
    expect(sort).to_be_focused()
    visit(page, "text", work="root")
    press(page, "Filters")
    expect(page.locator("#filters")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#filters")).to_be_hidden()


def test_next_goes_on_from_what_is_in_view(page):
    visit(page, "text", work="gloss")
    page.keyboard.press("n")
    soon(lambda: "span" in state(page))
    page.get_by_role("slider").press("End")
    soon(lambda: is_in_view(page.locator(".text"), GLOSS[-20:-1]))
    page.keyboard.press("p")
    soon(lambda: int(state(page)["span"].partition("-")[0]) > 0.8 * len(GLOSS))


def test_find_steps_through_the_open_work(page):
    words = VERSES[66].replace("，", "")[:6]
    visit(page, "text", work="root")
    page.keyboard.press("f")
    page.keyboard.type(f"{words}\n")
    expect(page.locator(".tally")).to_have_text("1 of 1")
    soon(
        lambda: (
            lit(page, "current").replace("，", "") == words and is_in_view(page.locator(".text"), VERSES[66])
        )
    )
    page.get_by_label("Find in this work").fill("無此語")
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).to_have_text("Not found")


def test_side_by_side_follows_the_main_chain_and_steps_through_differences(page, added):
    parts, stock = [prose(150, f"part {number}").strip("，") for number in range(3)], prose(24, "stock")
    edited = [f"{part[:70]}誤{part[70:]}" for part in parts]
    first = f"{parts[0]}\n{prose(60, 'a')}{stock}{prose(60, 'b')}\n{parts[1]}\n{prose(90, 'c')}\n{parts[2]}"
    second = (
        f"{edited[0]}\n{prose(120, 'd')}\n{edited[1]}\n{prose(90, 'e')}\n{edited[2]}{prose(60, 'f')}{stock}"
    )
    added(literal_book("first", first), literal_book("second", second))
    visit(page, "compare", work="first", other="second")
    expect(page.locator("figcaption")).to_have_text("4 parallels. The faint 1 stray from the main chain.")
    expect(page.get_by_role("document", name="second").locator(".differs")).to_have_text(["誤"] * 3)

    def steps_to(key, words):
        page.keyboard.press(key)
        soon(lambda: abs(int(state(page).get("span", "-99").split("-")[0] or -99) - first.index(words)) < 3)

    for key, words in (("n", parts[0]), ("n", parts[1]), ("P", stock), ("p", parts[0])):
        steps_to(key, words)
    for part in parts[:2]:
        steps_to("d", part)
        expect(page.locator(".changes [aria-current]")).to_have_text("nothing誤")
    page.keyboard.press("Escape")
    soon(lambda: "span" not in state(page))
    page.locator(".plot").focus()
    steps_to("End", parts[2])


def test_after_a_jump_the_address_and_the_headings_have_both_places(page):
    visit(page, "compare", work="root", other="gloss")
    soon(lambda: is_in_view(page.get_by_role("document", name="gloss"), misread(VERSES[0], 17)))
    strip = page.get_by_role("slider", name="Place in root")
    strip.click(position={"x": 5, "y": 0.8 * strip.bounding_box()["height"]})
    soon(lambda: abs(int(state(page).get("other_at", 0)) / len(GLOSS) - 0.8) < 0.05)
    assert int(state(page)["at"]) / len(ROOT) == pytest.approx(0.8, abs=0.05)
    at = state(page)["other_at"]
    page.locator(".side h2").get_by_role("link", name="gloss").click()
    soon(lambda: state(page) == {"work": "gloss", "at": at})


def test_margin_citations_are_whole_and_apart_and_a_verse_keeps_its_row(page, added):
    letters = prose(600, "lines").replace("，", "")
    lines = [letters[at : at + 17] for at in range(0, 510, 17)] + [
        "稽首造此論，善逝體所生，",
        letters[510:527],
    ]
    marks = [{"offset": len("\n".join([*lines[:n], ""])), "ref": f"T31n1600_p0465a{n:02}"} for n in range(32)]
    added(literal_book("lines", "\n".join(lines), marks=marks))
    page.set_viewport_size({"width": 500, "height": 900})
    visit(page, "text", work="lines")
    soon(lambda: page.locator(".margin[data-crowded]").count() and page.locator(".tick[data-inside]").count())
    boxes = page.locator(".margin:not([data-crowded])").evaluate_all(
        """all => all.map(it => ({
          ...it.getBoundingClientRect().toJSON(), needed: parseFloat(getComputedStyle(it, '::before').width)
        }))"""
    )
    assert all(one["bottom"] <= other["top"] for one, other in itertools.pairwise(boxes))
    assert all(box["needed"] <= box["width"] for box in boxes)
    first, verse, after = (box_of(page.locator(".text"), it[:2]) for it in (lines[0], *lines[30:]))
    assert first["top"] <= boxes[0]["top"] + boxes[0]["height"] / 2 <= first["bottom"]
    assert (verse["x"], after["x"], verse["y"] < after["y"]) == (first["x"], first["x"], True)


def test_words_that_the_other_passage_has_elsewhere_are_no_difference(page):
    pair = {
        "source": {"text": "善惡無記又無心位", "start": 0},
        "target": {"text": "又無心位述曰善惡無記", "start": 0},
        "differences": [
            {"source": {"start": 0, "end": 0}, "target": {"start": 0, "end": 6}},
            {"source": {"start": 4, "end": 8}, "target": {"start": 10, "end": 10}},
        ],
    }
    parted = "async pair => (await import('/reader/text/moved.js')).partedDifferences(pair, 'target')"
    assert page.evaluate(parted, pair) == {"moved": [{"start": 0, "end": 4}], "own": [{"start": 4, "end": 6}]}


def test_every_figure_of_the_overview_opens_exactly_its_rows(page, added):
    sutra = EXAMPLES["lamp-sutra"]
    added(literal_book("early", sutra[:90], category="commentary", date="100"))
    added(literal_book("undated", sutra[60:], category="commentary"))
    for narrowed in ({}, {"include": "early"}):
        visit(page, "overview", work="lamp-sutra", **narrowed)
        expect(page.get_by_role("region", name="Categories")).to_be_visible()
        figures = page.locator("a.rows").evaluate_all("all => all.map(it => [it.hash, it.textContent])")
        assert len(figures) == (2 if narrowed else 8)
        for address, words in figures:
            page.goto(f"/{address}")
            expect(page.locator(".count")).to_have_text(words)


def test_a_reworded_parallel_shows_its_evidence(page):
    visit(page, "table", work="lamp-sutra", kind="semantic")
    expect(page.locator("td.measure").first).to_have_text(re.compile(r"reworded(strong|fair): \d+ bits"))
    page.get_by_text("What the colours and figures mean").click()
    expect(page.locator(".meanings")).to_contain_text("A reworded passage shares few words")


def test_a_chance_alignment_is_doubted_leads_into_its_texts_and_is_removed(page, site):
    visit(page, "compare", work="lamp-sutra", other="ferry-verses")
    expect(page.locator("main")).to_contain_text("do not seem to translate one text")
    press(page, "Align them")
    expect(page.locator("progress")).to_be_visible()
    site.library.run_jobs()
    expect(page.get_by_role("alert")).to_contain_text("hardly translate")
    press(page, "Remove the alignment")
    press(page, "Remove")
    soon(lambda: site.library.alignments("ferry-verses") == [])

    site.library.finish([site.library.align("lamp-sutra", "lamp-translation")])
    visit(page, "compare", work="lamp-sutra", other="lamp-translation")
    page.get_by_role("row").filter(has_text="智慧亦爾").get_by_role("link").last.click()
    soon(lambda: "ཤེས་རབ" in lit(page))


def test_tibetan_is_shown_in_wylie(page):
    visit(page, "text", work="ferry-verses", span="{}-{}".format(*place("སྐྱ་བ་", EXAMPLES["ferry-verses"])))
    press(page, "Wylie")
    try:
        expect(page.locator(".chosen blockquote")).to_have_text("skya ba")
        expect(page.locator(".glossed", has_text="སྐྱ་").first).to_have_attribute("data-gloss", "skya ")
        soon(lambda: lit(page) == "སྐྱ་བ་")
    finally:
        press(page, "Wylie")


def test_works_are_described_replaced_reverted_and_removed(page, site, added):
    added(
        literal_book("T0251", prose(40, 1), title="般若心經"),
        literal_book("T0252", prose(40, 2), author="法月"),
    )
    visit(page, "manage", q="T025")
    expect(page.locator(".lacking")).to_have_text(["No reworded parallels yet"] * 2)
    page.get_by_label("Choose all").check()
    press(page, "Edit details")
    page.get_by_label("Category").last.fill("般若部")
    press(page, "Save")
    expect(page.locator("tbody td", has_text="般若部")).to_have_count(2)
    assert (site.library.work("T0251").title, site.library.work("T0252").author) == ("般若心經", "法月")

    page.get_by_label("Choose T0252").uncheck()
    press(page, "Replace the text")
    drop(page, {"any name.txt": "如是我聞"})
    press(page, "Add them now")
    expect(page.get_by_role("button", name="Revert")).to_be_visible()
    site.library.run_jobs()
    assert site.library.text("T0251").text == "如是我聞"
    press(page, "Dismiss")

    visit(page, "manage", q="T08n0251")
    page.get_by_label("Choose T0251").check()
    press(page, "Revert")
    page.get_by_role("dialog").get_by_role("button", name="Revert").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    site.library.run_jobs()
    assert site.library.text("T0251").text == prose(40, 1)
    page.get_by_role("searchbox").fill("般若部")
    page.get_by_label("Choose T0252").check()
    press(page, "Remove")
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("main")).to_contain_text("No work matches")


def test_an_upload_is_shown_first_takes_a_catalogue_and_outlasts_its_view(page, site, added, tmp_path):
    added(literal_book("=甲", "如是"))
    site.library.remove("=甲")
    visit(page, "library")
    (tmp_path / "=甲.txt").write_bytes("觀自在菩薩行深般若\n照見五蘊".encode("big5"))
    page.locator(".dropzone input[type=file]").set_input_files(tmp_path / "=甲.txt")
    expect(page.get_by_role("alert")).to_contain_text("name its encoding.")
    page.get_by_label("Encoding").select_option("big5")
    expect(page.locator(".opening")).to_have_text("觀自在菩薩行深般若")

    with page.expect_download() as saving:
        press(page, "Get a catalogue to fill in")
    saving.value.save_as(catalogue := tmp_path / "list.xlsx")
    sheet = (workbook := openpyxl.load_workbook(catalogue)).active
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B1"].value) == ("=甲", "s", "title")
    sheet["B2"] = "心經"
    workbook.save(catalogue)
    with page.expect_response("**/uploads"):
        page.locator("input[accept]").set_input_files(catalogue)
    expect(page.locator(".opening")).to_be_visible()
    assert "=甲" not in {work.id for work in site.library.works(pending=True)}

    held = []
    page.route("**/uploads", lambda route: held.append(route), times=1)
    press(page, "Add them now")
    page.get_by_role("link", name="Search", exact=True).click()
    soon(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    expect(page.locator("#toast")).to_contain_text("The files have been read")
    visit(page, "library")
    page.locator(".jobs li", has_text="=甲").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    page.reload()
    expect(page.get_by_role("region", name="Upload")).to_contain_text("1 work accepted")
    press(page, "Retry")
    expect(page.locator(".jobs li")).to_have_attribute("data-state", "queued")
    site.library.run_jobs()
    assert site.library.work("=甲").title == "心經"


def test_an_upload_is_done_only_with_the_choices_that_it_was_shown_with(page, site, added):
    added(literal_book("kept", "如是我聞"), literal_book("sealed", "如是"))
    site.library.remove("sealed")
    visit(page, "library", replace="kept")
    use_key(page, site.keys[KeyScope.ADMIN])
    drop(page, {"sealed.txt": "一時佛在"})
    expect(page.locator(".outcomes li")).to_contain_text("keptreplaced")
    press(page, "Do not replace it")
    expect(page.get_by_role("region", name="Upload")).to_have_count(0)

    drop(page, {"sealed.txt": "一時佛在"})
    expect(page.locator(".outcomes li")).to_contain_text("sealednew")
    label = page.get_by_label("Access label")
    label.evaluate("it => it.value = 'staff only'")  # with no event, as if it had not been left yet
    press(page, "Add them now")
    expect(page.get_by_role("alert")).to_contain_text("Access label: a label has")
    label.fill("staff")
    label.blur()
    expect(page.locator(".outcomes li")).to_contain_text("access: staff")
    page.get_by_role("link", name="Search", exact=True).click()
    page.go_back()
    expect(label).to_have_value("staff")
    press(page, "Add them now")
    expect(page.get_by_role("region", name="Upload")).to_contain_text("1 work accepted")
    site.library.run_jobs()
    assert (site.library.work("sealed").access, site.library.text("kept").text) == ("staff", "如是我聞")


def test_a_key_is_made_used_and_revoked_and_nothing_outlives_it(page, site, added):
    added(literal_book("sealed", prose(40, 1), title="密續", access="tantra"))
    visit(page, "keys")
    use_key(page, site.keys[KeyScope.ADMIN])
    press(page, "Make a key")
    page.get_by_label("Whose it is").fill("Reading room")
    page.get_by_label("Access labels").fill("tantra, 密")
    press(page, "Make it")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Access labels: a label has")
    page.get_by_label("Access labels").fill("tantra")
    press(page, "Make it")
    secret = page.locator(".secret").text_content()
    assert site.library.find_key(secret).labels == ["tantra"]
    page.get_by_label("Revoke Reading room").click()
    press(page, "Revoke")
    expect(page.get_by_role("row", name="Reading room")).to_contain_text("Revoked")

    def offered():
        visit(page, "compare", work="root")
        page.get_by_label("Set beside any work").focus()
        expect(page.locator("option[value=gloss]")).to_be_attached()
        return "密續" in page.content()

    use_key(page, site.library.create_key(KeyRequest(name="initiate", labels=["tantra"])).secret)
    assert offered()
    press(page, "Forget key")
    page.get_by_label("API key").fill(site.keys[KeyScope.READ])
    page.keyboard.press("Enter")
    expect(page.locator(".works").first).to_be_visible()
    assert not offered()
    expect(page.get_by_role("link", name="Manage")).to_be_hidden()


def test_corrections_are_listed_found_again_and_outlast_a_new_text(page, site, draft, added):
    for edit in (draft("reject", "tsawa", DOUBTFUL), draft("accept", "quotation", FIRST)):
        site.library.correct("draft", edit)
    visit(page, "layers", work="draft")
    with page.expect_download() as saving:
        press(page, "OpenPecha")
    assert any(name.endswith("Sabche.yml") for name in zipfile.ZipFile(saving.value.path()).namelist())
    press(page, "Corrections")
    page.get_by_role("dialog").get_by_role("link", name=DOUBTFUL).click()
    expect(page.locator(".origin")).to_have_text("Rejected in review")

    added(literal_book("draft", "ཀ་ཁ། " + TREATISE.replace(FIRST, "")))
    expect(page.locator("#warnings")).to_contain_text("has been replaced")
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    page.reload()
    expect(page.locator("#warnings")).to_contain_text("1 correction has no place")
    press(page, "Corrections")
    expect(page.locator(".corrections li").first).to_contain_text("the new one lacks this passage")
    page.locator(".corrections li").first.get_by_role("button", name="Undo").click()
    expect(page.locator(".corrections li")).to_have_count(1)


def test_a_span_changes_its_layer_and_neither_a_move_nor_an_undo_is_silent(page, site, draft):
    choose_span(page, "yigchung", NOTE)
    page.keyboard.press("ArrowRight")
    soon(lambda: lit(page) == f"{NOTE}ལན་")
    page.keyboard.press(",")
    expect(page.locator("#toast")).to_contain_text("has not been saved")
    page.go_back()
    soon(lambda: lit(page) == f"{NOTE}ལན་")
    page.keyboard.press("1")
    expect(page.locator(".panel h2:not(.roots *)")).to_have_text("Root text")
    spans = {(it.layer, it.text) for it in site.library.layers("draft") if it.text.startswith(NOTE)}
    assert spans == {("tsawa", f"{NOTE}ལན་")}
    page.keyboard.press("u")
    expect(page.locator(".panel h2:not(.roots *)")).to_have_text("Small type")
    assert site.library.corrections("draft") == []

    site.library.correct("draft", draft("accept", "sabche", HEADING))
    choose_span(page, "sabche", HEADING)
    page.keyboard.press("x")
    expect(page.locator(".origin")).to_have_text("Rejected in review")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("stands as before: accepted in review")


def test_a_reviewer_hears_of_anothers_verdict_and_is_given_other_spans(page, site, draft):
    visit(page, "layers", work="draft")
    page.keyboard.press("r")
    soon(lambda: lit(page) == DOUBTFUL)
    site.library.correct("draft", draft("reject", "tsawa", DOUBTFUL), by="another")
    expect(page.locator("#toast")).to_have_text("Somebody else has rejected this root text.")
    expect(page.locator(".origin")).to_have_text("Rejected in review")
    page.keyboard.press("j")
    soon(lambda: lit(page) != DOUBTFUL)
    assert lit(page) != NOTE, "which is the next that the other reviewer is given"


@pytest.mark.parametrize(
    ("view", "values", "words"),
    [
        ("table", {"work": "root", "min_length": 9, "max_length": 3}, "lower bound of the length (9)"),
        ("table", {"work": "root", "min_similarity": 7}, "Least similarity: "),
        ("search", {"q": "有人持燈", "to": "bo", "exact": 1}, "Do not ask for exact wording"),
    ],
)
def test_a_message_speaks_the_readers_words(page, view, values, words):
    visit(page, view, **values)
    expect(alert := page.get_by_role("alert").first).to_contain_text(words)
    assert not re.search("[`_]|--|Value error|query\\.", alert.text_content())


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_any_view(page, site, scheme):
    if not AXE.exists():
        pytest.skip("axe-core is not installed. Run `make axe`, which needs npm.")
    site.library.finish([site.library.align("lamp-sutra", "lamp-translation")])
    views = [
        ("library", {}, ".works"),
        ("manage", {}, ".listing"),
        ("keys", {}, ".listing"),
        ("text", {"work": "lamp-sutra", "span": "20-90"}, ".card"),
        (
            "layers",
            {"work": "treatise", "span": "{}-{}".format(*place(FIRST)), "layer": "quotation"},
            ".card",
        ),
        ("compare", {"work": "lamp-sutra"}, ".works"),
        ("compare", {"work": "lamp-sutra", "other": "lamp-commentary"}, ".variant"),
        ("compare", {"work": "lamp-sutra", "other": "lamp-translation"}, ".sentence"),
        ("table", {"work": "lamp-sutra"}, "tbody"),
        ("overview", {"work": "lamp-sutra"}, ".bars"),
        ("search", {"q": "燈"}, ".concordance"),
        ("search", {"q": "智慧亦爾，一念若起", "to": "bo"}, ".card"),
        ("distinctive", {"include": "lamp-sutra"}, ".wordings"),
        ("glossary", {"term": "燈"}, ".renderings"),
        ("trace", {"q": "油盡燈自滅，添油焰復生"}, ".dateline"),
        ("cited", {"work": "lamp-sutra"}, "main .excerpt"),
        ("collate", {"witness": ["lamp-sutra", "lamp-retranslation"]}, "tbody"),
        ("network", {}, ".graph"),
    ]
    use_key(page, site.keys[KeyScope.ADMIN])
    page.emulate_media(color_scheme=scheme)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    serious = []
    for view, values, ready in views:
        visit(page, view, **values)
        expect(page.locator(ready).first).to_be_visible()
        found = page.evaluate(
            "axe.run({ resultTypes: ['violations'], preload: false }).then(it => it.violations)"
        )
        faults = (fault for fault in found if fault["impact"] in ("serious", "critical"))
        serious += [
            (view, it["id"], it["nodes"][0]["html"], it["nodes"][0]["failureSummary"]) for it in faults
        ]
    page.emulate_media(color_scheme="light")
    assert serious == []


def test_sanskrit_and_pali_are_compared_searched_and_shown_in_either_script(page, site, added):
    pali = "Andhakāre yathā dīpo, maggaṁ dassayate nisi;\nEvaṁ paññā manussānaṁ, dhammaṁ dassayate sadā."
    sanskrit = (EXAMPLE_FOLDER / "indic/dipa-sanskrit.txt").read_text(encoding="utf-8")
    added(literal_book("stava", sanskrit), literal_book("gatha", pali, language="pi"))
    visit(page, "compare", work="stava", other="gatha")
    expect(page.locator(".text[lang=pi]")).to_contain_text("Andhakāre")

    visit(page, "search")
    page.get_by_role("textbox").fill("prajJA")
    page.get_by_label("Language of the query").select_option("sa")
    page.get_by_label("How the query is typed").select_option("hk")
    page.get_by_label("Language to search").select_option("pi")
    page.get_by_role("textbox").press("Enter")
    expect(page.locator("main .excerpt", has_text="paññā").first).to_be_visible()
    script = page.get_by_label("Script of Sanskrit and Pāli")
    try:
        script.select_option("devanagari")
        expect(page.locator("main .excerpt", has_text="पञ्ञा").first).to_be_visible()
        script.select_option("latin")
        visit(page, "text", work="stava")
        expect(page.locator(".glossed", has_text="प्रज्ञा")).to_have_attribute("data-gloss", "prajñā")
    finally:
        script.select_option("")
