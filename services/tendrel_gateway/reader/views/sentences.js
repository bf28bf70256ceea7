/** A Chinese and a Tibetan work, sentence by sentence. */

import { button, fill, h } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { clamp, percent } from "../core/numbers.js";
import { change, href, route } from "../core/route.js";
import { citation } from "../parts/citations.js";
import { DotPlot } from "../parts/dotplot.js";
import { downloads } from "../parts/downloads.js";
import { finished, progress } from "../parts/jobs.js";
import { workName } from "../parts/works.js";
import { bookmark } from "../text/bookmark.js";
import { excerpt } from "../text/paint.js";
import { fontLoaded } from "../text/pane.js";
import { Scroller } from "../text/scroller.js";

/** In code points of the Chinese, whose order the alignment has. */
const CHUNK = 600;
const SIDES = { zh: "chinese", bo: "tibetan" };
/** Under this mean score, two works are hardly translations of one text. */
const LEAST_SCORE = 0.1;

/** The summary of the two works' stored alignment, if they have one. */
export async function alignmentWith({ api, work }, other) {
  const alignments = await api.all(["works", work.id, "alignments"]);
  return alignments.find((it) => it[SIDES[other.language]] === other.id);
}

export async function sentences(page, other, summary) {
  if (summary) await aligned(page, [page.work, other], summary);
  else page.show(unaligned(page, other));
}

function unaligned(page, other) {
  const { api, work } = page;
  const title = `${work.id} and ${other.id} have not been aligned`;
  if (!page.mayWrite) return empty(title, "Ask someone with a key that may write to align them.");
  const state = h("div.stack");
  const align = async () => {
    const seen = (job) => fill(state, progress(job));
    const job = await finished(api, await api.put(["works", work.id, "alignments", other.id]), seen);
    if (job.state === "done") return sentences(page, other, await alignmentWith(page, other));
    return h(
      "p.problem",
      { role: "alert" },
      `The job is ${job.state}. ${job.error ?? ""} Retry it in the library.`,
    );
  };
  const outcome = h("div");
  const start = button("Align them", () => load(outcome, align, "Aligning…").then(() => fill(state)), {
    class: "primary",
  });
  return h(
    "div.notice",
    {},
    h("h2", {}, title),
    h("p", {}, "Tendrel can pair their sentences, and keeps the result."),
    start,
    state,
    outcome,
  );
}

async function aligned(page, works, summary) {
  const { api, signal } = page;
  const chinese = works.find((work) => work.language === "zh");
  const path = ["works", summary.chinese, "alignments", summary.tibetan];
  const count = Math.ceil(chinese.characters / CHUNK);
  const [own] = works.map((work) => SIDES[work.language]);

  async function loadChunk(index) {
    const start = index * CHUNK;
    // A sentence that crosses the chunk's beginning belongs to the chunk before.
    const [pairs, crossing] = await Promise.all([
      api.all(path, { start, end: index + 1 < count ? start + CHUNK : null }),
      api.get(path, { start, end: start, limit: 1 }),
      fontLoaded("bo"),
    ]);
    const rows = pairs.slice(crossing.total).map((pair) => ({ pair, element: row(pair, works) }));
    return {
      index,
      rows,
      element: h(
        "div",
        {},
        rows.map((it) => it.element),
      ),
    };
  }

  const list = h("div.sentences", { tabindex: 0, role: "table", "aria-label": "Aligned sentences" });
  const scroller = new Scroller(list, count, loadChunk, signal);
  const rows = () => scroller.chunks.flatMap((chunk) => chunk.rows);
  const below = ({ element }) => element.getBoundingClientRect().top - list.getBoundingClientRect().top;
  const topPair = () => rows().find((it) => it.pair.score !== null && below(it) > -1)?.pair;

  /** `at` is an offset in the first work, which may be the Tibetan. */
  async function show(at) {
    const near =
      at &&
      (await api.get(["works", works[0].id, "links", works[1].id], { start: at, end: at + 10 * CHUNK }));
    const link = near?.rows?.[0];
    const offset = clamp((own === "chinese" ? (link?.[0] ?? at) : link?.[2]) ?? 0, 0, chinese.characters - 1);
    if (!(await scroller.open(Math.floor(offset / CHUNK), () => show(at)))) return;
    const found = at && rows().find(({ pair }) => pair.chinese?.end > offset);
    scroller.scrollBy(found ? below(found) : -list.scrollTop);
  }

  const links = await api.get(["works", works[0].id, "links", works[1].id]);
  const plot = new DotPlot(works, links, "pair", signal, ([span]) => change({ at: span.start }));
  const name = ({ id, title }) =>
    h("h2", {}, h("a", { href: href("text", { work: id }) }, workName(id, title)));
  page.show(
    h(
      "div.toolbar",
      {},
      h("a.button", { href: href("compare", { work: works[0].id }) }, "Another work"),
      downloads(`${summary.chinese}-${summary.tibetan}`, path, {}, { tsv: "TSV", tmx: "TMX", xlsx: "Excel" }),
    ),
    h(
      "div.columns.alignment",
      { "data-first": works[0].language },
      h("section.side", {}, h("header", {}, works.map(name)), list),
      h("aside.panel", { "aria-label": "The pair" }, plot.element, facts(summary)),
    ),
  );
  list.focus();
  list.addEventListener("settle", () => {
    const pair = topPair();
    if (pair) plot.point(works.map((work) => pair[SIDES[work.language]].start));
  });
  bookmark(signal, [list], () => ({ at: topPair()?.[own].start }));
  page.follow(
    ["at"],
    reporting(() => show(route().offset("at"))),
  );
}

function row(pair, works) {
  const cell = ({ language }) => {
    const span = pair[SIDES[language]];
    return h(
      "div",
      { role: "cell" },
      span ? [excerpt(span, language), citation(span)] : h("span.muted", {}, "Not in this work"),
    );
  };
  const score = h(
    "small.muted",
    { role: "cell", title: "The chance that they translate each other" },
    pair.score !== null && percent(pair.score),
  );
  return h(
    "div.sentence",
    { role: "row", class: pair.score === null ? "omission" : null },
    works.map(cell),
    score,
  );
}

function facts({ chinese_share, tibetan_share, score }) {
  return [
    h(
      "p.muted",
      {},
      `${percent(chinese_share)} of the Chinese and ${percent(tibetan_share)} of the Tibetan have a partner.`,
    ),
    score < LEAST_SCORE &&
      h("p.problem", {}, "The pairs are so weak that these are hardly translations of one text."),
  ];
}
