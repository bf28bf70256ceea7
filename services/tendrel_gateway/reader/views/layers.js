/** Layers: a book set as a book again, with its outline, its sources, and their review. */

import { button, fill, h, select } from "../core/dom.js";
import { keepFocus } from "../core/focus.js";
import { empty, load, reporting, toast } from "../core/notices.js";
import { counted } from "../core/numbers.js";
import { change, go, href, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { citationBox } from "../parts/citations.js";
import { showCorrections } from "../parts/corrections.js";
import { downloads } from "../parts/downloads.js";
import { filterFor } from "../parts/filters.js";
import { findBox } from "../parts/find.js";
import { faults, Outline } from "../parts/outline.js";
import { chosenSpan, naming, Review } from "../parts/review.js";
import { rootTexts } from "../parts/roots.js";
import { controls, keyed, ORIGINS, sources, spanHeader } from "../parts/span.js";
import { book, layerLegend, LAYERS } from "../text/book.js";
import { bookmark, resume } from "../text/bookmark.js";
import { Pane, READING_LINE } from "../text/pane.js";
import { STRIP_BINS } from "../text/strip.js";

const EXPORTS = { opf: "OpenPecha", stam: "STAM" };
const SOURCES = 3;

export function layers(page) {
  const { work, api, signal } = page;
  const pane = new Pane(work, book(work), signal);
  const [queue, tools, about, detail] = [h("div.queue"), h("div.stack"), h("div"), h("div.stack")];
  const panel = h("aside.panel", { "aria-label": "The chosen span" }, queue, about, tools, detail);
  const navigation = h("nav.outline", { "aria-label": "Outline" });
  const spans = async (query) => (await api.get(["works", work.id, "layers"], query)).items;
  function choose(span, at = pane.offsetAt()) {
    review?.saw(span);
    change({ ...naming(span), at });
  }

  let outline = null;
  async function readOutline() {
    const path = ["works", work.id, "outline"];
    const [sections, fascicles] = await Promise.all([api.all(path), api.all(path, { fascicles: true })]);
    const hasBoth = fascicles.length > 0 && sections.length > 0 && !sections[0].is_fascicle;
    const showsFascicles = fascicles.length > 0 && (route().has("fascicles") || !sections.length);
    const shown = showsFascicles ? fascicles : sections;
    const address = ({ start }) =>
      href("layers", { work: work.id, ...filterFor(work.id), ...route().values(["fascicles"]), at: start });
    outline = new Outline(shown, address, review && ((section, level) => review.setLevel(section, level)));
    const other = () => change({ fascicles: showsFascicles ? null : 1, at: pane.offsetAt() });
    fill(
      navigation,
      h(
        "header",
        {},
        h("h2", {}, showsFascicles ? "Fascicles" : "Outline"),
        hasBoth && button(showsFascicles ? "Chapters" : "Fascicles", other, { class: "quiet" }),
      ),
      h("p.muted", {}, h("small", {}, shown.length ? faults(shown) : "No chapters or headings were found.")),
      shown.length > 0 && outline.element,
    );
    markOutline();
  }
  const markOutline = () => outline?.mark(pane.offsetAt(READING_LINE + 0.03));

  function redraw(hasSaved) {
    const span = chosenSpan();
    pane.light("chosen", review?.draft ?? span);
    panel.classList.toggle("idle", !span && !route().has("review"));
    fill(queue, review && route().has("review") && queueHeader(review));
    keepFocus(tools);
    fill(tools, review && span && controls(review, span));
    if (hasSaved) reporting(readOutline)();
  }
  const review = page.mayWrite ? new Review(page, pane, redraw) : null;

  async function describe(span) {
    if (!span) {
      const [any, roots] = await Promise.all([spans({ limit: 1, sources: 0 }), rootTexts(page, reread)]);
      return [welcome(work, review, any), !route().has("review") && roots];
    }
    if (!span.layer) return null;
    const near = await spans({
      layer: span.layer,
      start: span.start,
      end: span.start + 1,
      origin: Object.keys(ORIGINS),
      sources: SOURCES,
    });
    const found = near.find((it) => written(it) === written(span));
    if (!found)
      return empty(
        "This span is no longer marked",
        "It has been corrected, or the book has been tagged again.",
      );
    if (isChosen(span)) {
      review?.saw(found);
      fill(about, spanHeader(found));
    }
    return sources(found);
  }

  const reread = reporting(async () => {
    load(detail, () => describe(chosenSpan()));
    await pane.refresh({ start: 0, end: work.characters });
  });

  /** The innermost span at an offset, and on another click the one around it. */
  async function pick(offset) {
    const here = (await spans({ start: offset, end: offset + 1, sources: 0 })).reverse();
    choose(here[(here.findIndex(isChosen) + 1) % here.length]);
  }

  /** Choose the next marked span in the direction of `step`, looking ever further for one. */
  async function advance(step) {
    const isShown = pane.shows(chosenSpan());
    const from = isShown ? chosenSpan().start : pane.offsetAt(0);
    for (let reach = 2000; reach < 8 * work.characters + 2000; reach *= 8) {
      const [start, end] = step > 0 ? [from, from + reach] : [Math.max(from - reach, 0), from + 1];
      const near = await api.all(["works", work.id, "layers"], { start, end, sources: 0 });
      const place = isShown ? near.findIndex(isChosen) : -1;
      const nearest = step > 0 ? near.find((it) => it.start >= from) : near.findLast((it) => it.start < from);
      const next = place < 0 ? nearest : near[place + step];
      if (next) return choose(next, null);
    }
    toast(`Nothing more is marked ${step > 0 ? "below" : "above"}.`);
  }

  const toggleOutline = () => navigation.classList.toggle("drawn");
  page.show(
    h(
      "div.toolbar",
      {},
      button("Outline", toggleOutline, { class: "narrow-only" }),
      citationBox(page, (span) =>
        go(span.work === work.id ? "layers" : "text", { work: span.work, at: span.start }),
      ),
      findBox(page, pane),
      review && [keyed("Review", "r", () => review.start()), keyed("New span", "n", () => review.begin())],
      button("Corrections", () => showCorrections(page, review && ((it) => review.takeBack(it)))),
      downloads(work.id, ["works", work.id, "layers"], {}, EXPORTS, "Export", ".zip"),
      layerLegend(),
    ),
    h("div.columns.book", {}, navigation, pane.element, panel),
  );
  pane.text.focus();
  pane.text.addEventListener("settle", markOutline);
  pane.onPoint(reporting(pick), (span) => review && written(span) !== route().get("span") && choose(span));
  bookmark(signal, [pane.text], () => ({ at: pane.offsetAt() }));
  reporting(readOutline)();
  reporting(async () =>
    pane.strip.show(await api.get(["works", work.id, "coverage"], { bins: STRIP_BINS })),
  )();
  onKeys(signal, [
    [". ,", "The next and the previous marked span", reporting(({ key }) => advance(key === "." ? 1 : -1))],
    ["c", "Copy its citation", () => about.querySelector(".citation")?.click()],
    [
      "Escape",
      "Close the outline, let the span go, or end the review",
      () => {
        if (navigation.classList.contains("drawn")) toggleOutline();
        else if (chosenSpan()) choose(null);
        else change({ review: null });
      },
    ],
  ]);

  page.follow(["at", "span", "layer", "review", "find"], () => {
    const span = chosenSpan();
    review?.follow();
    if (span?.layer || !span) getSelection().removeAllRanges();
    navigation.classList.remove("drawn");
    redraw(false);
    resume(pane, "at", span?.start);
    fill(about, span && !span.layer && h("h2", {}, "New span"));
    load(detail, () => describe(span));
  });
}

const isChosen = (span) => written(span) === route().get("span") && span.layer === route().get("layer");

function queueHeader(review) {
  const onchange = ({ target }) => {
    target.blur();
    review.start(target.value);
  };
  return [
    h(
      "header",
      {},
      select({ all: "All layers", ...LAYERS }, route().get("review"), {
        onchange,
        "aria-label": "Layer to review",
      }),
      h("span.muted.left", {}, review.left !== null && `${counted(review.left, "prediction")} left`),
    ),
    h(
      "p.actions",
      {},
      keyed("Previous", "k", () => review.skip(-1)),
      keyed("Skip", "j", () => review.skip(1)),
      button("End", () => change({ review: null }), { class: "quiet" }),
    ),
  ];
}

function welcome(work, review, [any]) {
  if (route().has("review") && review?.left === 0)
    return empty("Nothing is left to review", "Choose another layer, or press n to add a span.");
  if (any)
    return empty(
      "Click a marked passage",
      "A quotation or a piece of root text shows its source.",
      review && " Press r to review the predictions.",
    );
  if (work.passes.includes("layers") || work.language !== "bo")
    return empty(
      "No layers were found",
      review ? "Select a passage to mark it." : "Read the work as text.",
    );
  return empty(
    "This book has not been tagged",
    "Its job may still be running. If not, add its file again, and choose to find everything.",
  );
}
