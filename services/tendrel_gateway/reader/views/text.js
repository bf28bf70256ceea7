/** Text: a work as a heat map, with the parallels of any place or passage beside it. */

import { button, h, select } from "../core/dom.js";
import { empty, load, toast } from "../core/notices.js";
import { counted, percent } from "../core/numbers.js";
import { change, go, href, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { citation, citationBox } from "../parts/citations.js";
import { askedFilter, countStock, currentFilter, filterMenu, stockNote } from "../parts/filters.js";
import { findBox } from "../parts/find.js";
import { parallelLegend } from "../parts/legends.js";
import { paged } from "../parts/paged.js";
import { parallelCard } from "../parts/parallels.js";
import { traceAddress } from "../parts/quoted.js";
import { steps } from "../parts/steps.js";
import { bookmark, resume } from "../text/bookmark.js";
import { heat, heatLegend } from "../text/heat.js";
import { excerpt } from "../text/paint.js";
import { Pane } from "../text/pane.js";
import { LANGUAGES, otherLanguage } from "../text/script.js";
import { STRIP_BINS } from "../text/strip.js";

const ORDERS = { "": "Most alike first", length: "Longest first", target: "By work" };
const PAGE = 25;
/** Code points of a chosen passage that the panel repeats. */
const SHOWN = 300;

export function text(page) {
  const { work, api, signal } = page;
  const filter = askedFilter();
  const pane = new Pane(work, heat(work, filter), signal);
  const panel = h("aside.panel", { "aria-label": "Parallels" });
  const coverage = api.get(["works", work.id, "coverage"], { ...filter, bins: STRIP_BINS });
  const choose = (values) => change({ pick: null, span: null, at: pane.offsetAt(), ...values });
  const jump = (span) => go("text", { work: span.work, ...currentFilter(), span: written(span) });

  /** Choose the next stretch of text that has parallels, in the direction of `step`. */
  async function advance(step) {
    const span = await nextStretch(page, filter, pane.stepFrom(chosen(), step), step);
    if (span) choose({ span: written(span), at: null });
    else toast(`There are no more parallels ${step > 0 ? "below" : "above"}.`);
  }

  const stepping = steps(signal, "n p", "passage with parallels", advance);
  page.show(
    h("div.toolbar", {}, citationBox(page, jump), findBox(page, pane), stepping, filterMenu(), heatLegend()),
    h("div.columns", {}, pane.element, panel),
  );
  pane.text.focus();
  pane.onPoint(
    (offset) => choose({ pick: offset }),
    (span) => written(span) === route().get("span") || choose({ span: written(span) }),
  );
  bookmark(signal, [pane.text], () => ({ at: pane.offsetAt() }));
  coverage.then(
    (whole) => pane.strip.show(whole),
    () => null,
  ); // The panel shows the error.
  onKeys(signal, [
    [
      "s t",
      "Search for the chosen passage, and for its translation",
      ({ key }) => panel.querySelector(`[data-key=${key}]`)?.click(),
    ],
    ["h", "Trace its history", () => panel.querySelector("[data-key=h]")?.click()],
    ["c", "Copy its citation", () => panel.querySelector(".citation")?.click()],
    ["Escape", "Close the parallels", () => choose({})],
  ]);

  async function overall() {
    const [whole, stock] = await Promise.all([coverage, countStock(api, work, filter)]);
    return [summary(work, whole, stock), stockNote(stock)];
  }

  let listed = null;
  page.follow(["at", "pick", "span", "order", "find"], () => {
    const span = chosen();
    pane.light("chosen", span);
    resume(pane, "at", span?.start);
    const wanted = JSON.stringify(route().values(["pick", "span", "order"]));
    if (wanted === listed) return;
    listed = wanted;
    pane.light("pointed", null);
    panel.classList.toggle("idle", !span);
    load(panel, async () =>
      span ? listing(page, pane, span, () => choose({})) : overall(),
    );
  });
}

function chosen() {
  const pick = route().offset("pick");
  return pick === null ? route().span("span") : { start: pick, end: pick + 1 };
}

function summary(work, { parallels, shares }, stock) {
  if (parallels) {
    const share = shares.reduce((sum, it) => sum + it) / shares.length;
    const title = `${counted(parallels, "parallel")}, over ${percent(share)} of the text`;
    return empty(
      title,
      "Click a tinted passage to see its parallels, or select any passage to search for it.",
    );
  }
  if (Object.keys(currentFilter()).length)
    return empty("No parallels pass the filters", "Loosen or clear them.");
  if (stock) return empty("It shares only stock wording", "That is refrains, colophons, titles and the like.");
  if (!work.passes.includes("literal") && !work.passes.includes("semantic")) {
    return empty(
      "It has not been compared yet",
      "Its job may still be running: see the ",
      h("a", { href: href("library") }, "library"),
      ".",
    );
  }
  return empty(
    "No parallels in this library",
    "Add more works, or select a passage to search for its translation.",
  );
}

async function listing({ api, work }, pane, span, close) {
  const sort = route().get("order") ?? "similarity";
  const query = { ...askedFilter(), ...span, sort, differences: true, evidence: true, limit: PAGE };
  const fetchPage = (cursor) => api.get(["works", work.id, "parallels"], { ...query, cursor });
  const [first, passage, stock] = await Promise.all([
    fetchPage(),
    api.get(["works", work.id, "text"], { start: span.start, end: Math.min(span.end, span.start + SHOWN) }),
    countStock(api, work, { ...askedFilter(), ...span }),
  ]);
  const card = (parallel) => {
    const [point, leave] = [parallel.source, null].map((it) => () => pane.light("pointed", it));
    return parallelCard(parallel, {
      onpointerenter: point,
      onfocusin: point,
      onpointerleave: leave,
      onfocusout: leave,
    });
  };
  const list = h("ol.cards");
  const onchange = (event) => change({ order: event.target.value });
  return [
    h("header", {}, citation(passage), button("Close", close, { class: "quiet" })),
    route().has("span") && searches(work, span, passage),
    first.total
      ? h(
          "header",
          {},
          h("h2", {}, counted(first.total, "parallel")),
          select(ORDERS, route().get("order"), { onchange, "aria-label": "Order" }),
        )
      : empty(
          "No parallels here",
          "Select the passage to search for it, or press n for the next that has some.",
        ),
    stockNote(stock),
    first.total > 0 && parallelLegend(),
    list,
    paged(list, first, fetchPage, card),
  ];
}

function searches(work, span, passage) {
  const link = (to, key) => {
    const address = href("search", { work: work.id, span: written(span), to });
    return h("a.button", { href: address, "data-key": key }, `Search in ${LANGUAGES[to]}`);
  };
  const trace = h("a.button", { href: traceAddress({ ...span, work: work.id }), "data-key": "h" }, "Trace");
  return h(
    "section.chosen",
    {},
    h("blockquote", {}, excerpt(passage, work.language), passage.end < span.end && "…"),
    h("p.actions", {}, link(work.language, "s"), link(otherLanguage(work.language), "t"), trace),
  );
}

/** The nearest parallel's span that lies wholly after, or before, an offset. */
async function nextStretch({ api, work }, filter, from, step) {
  const path = ["works", work.id, "coverage"];
  let range = step > 0 ? { start: from, end: work.characters } : { start: 0, end: from };
  // Each answer narrows the search to one of its bins, until a bin is a single letter.
  while (range.start < range.end) {
    const { start, end, shares } = await api.get(path, { ...filter, ...range, bins: 2000 });
    const bin = step > 0 ? shares.findIndex(Boolean) : shares.findLastIndex(Boolean);
    if (bin < 0) break;
    const edge = (place) => start + Math.floor(((end - start) * place) / shares.length);
    range = { start: edge(bin), end: edge(bin + 1) };
    if (range.end - range.start > 1) continue;
    const longest = await api.get(["works", work.id, "parallels"], {
      ...filter,
      ...range,
      sort: "length",
      limit: 1,
    });
    const { source } = longest.items[0];
    return step > 0 ? { start: range.start, end: source.end } : { start: source.start, end: range.end };
  }
  return null;
}
