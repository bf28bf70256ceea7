/** A Chinese and a Tibetan work, sentence by sentence. */

import { ask } from "../core/dialogs.js";
import { button, fill, h } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { clamp, percent } from "../core/numbers.js";
import { change, go, href, route } from "../core/route.js";
import { plainly } from "../core/wording.js";
import { citation, textAddress } from "../parts/citations.js";
import { DotPlot, spansOf } from "../parts/dotplot.js";
import { downloads } from "../parts/downloads.js";
import { workLink } from "../parts/heading.js";
import { finished, progress } from "../parts/jobs.js";
import { bookmark } from "../text/bookmark.js";
import { excerpt } from "../text/paint.js";
import { fontLoaded } from "../text/pane.js";
import { Scroller } from "../text/scroller.js";

/** In code points of the Chinese, whose order the alignment has. */
const CHUNK = 600;
const SIDES = { zh: "chinese", bo: "tibetan" };
/** Under this mean score, two works are hardly translations of one text. */
const LEAST_SCORE = 0.1;
/** The same for their score as counterparts. Unrelated sūtras stay under 0.02. */
const LEAST_LIKENESS = 0.05;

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
      `The job is ${job.state}. ${plainly(job.error ?? "")} Retry it in the library.`,
    );
  };
  const [outcome, doubt] = [h("div"), h("p.problem")];
  // Only a warning depends on this, so a library that cannot tell gives none.
  api.get(["works", work.id, "counterparts"], { include: other.id }).then(
    ({ items }) =>
      items[0]?.score >= LEAST_LIKENESS ||
      fill(doubt, "They do not seem to translate one text, so the pairs may be chance."),
    () => null,
  );
  const start = button("Align them", () => load(outcome, align, "Aligning…").then(() => fill(state)), {
    class: "primary",
  });
  return h(
    "div.notice",
    {},
    h("h2", {}, title),
    h("p", {}, "Tendrel can pair their sentences, and keeps the result."),
    doubt,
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
  const plot = new DotPlot(
    works,
    { links: links.rows.map(spansOf), total: links.total },
    "pair",
    signal,
    ([span]) => change({ at: span.start }),
  );
  const name = (work) =>
    h(
      "h2",
      {},
      workLink(work, () => topPair()?.[SIDES[work.language]].start),
    );
  const remove = async () => {
    const words = h("p", {}, "Both works stay as they are, and can be aligned again.");
    if (await ask("Remove this alignment?", words, "Remove", () => api.delete(path)))
      go("compare", { work: works[0].id });
  };
  page.show(
    h(
      "div.toolbar",
      {},
      h("a.button", { href: href("compare", { work: works[0].id }) }, "Another work"),
      downloads(`${summary.chinese}-${summary.tibetan}`, path, {}, { tsv: "TSV", tmx: "TMX", xlsx: "Excel" }),
      page.mayWrite && button("Remove the alignment", remove),
    ),
    summary.score < LEAST_SCORE &&
      h("p.banner", { role: "alert" }, "The pairs are so weak that these works hardly translate one text."),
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
      span
        ? [excerpt(span, language), citation(span), h("a.onward", { href: textAddress(span) }, "In the text")]
        : h("span.muted", {}, "No partner was found"),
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

function facts({ chinese_share, tibetan_share }) {
  return [
    h(
      "p.muted",
      {},
      `${percent(chinese_share)} of the Chinese and ${percent(tibetan_share)} of the Tibetan have a partner.`,
    ),
    h("p.muted", {}, "A row's percentage is the chance that its two sides translate each other."),
  ];
}
