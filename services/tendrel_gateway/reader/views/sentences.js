/** A work and its translation, sentence by sentence. */

import { ask } from "../core/dialogs.js";
import { button, fill, h } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { clamp, counted, percent } from "../core/numbers.js";
import { change, go, href, note, route } from "../core/route.js";
import { plainly } from "../core/wording.js";
import { citation, textAddress } from "../parts/citations.js";
import { DotPlot, spansOf } from "../parts/dotplot.js";
import { downloads } from "../parts/downloads.js";
import { fixRow } from "../parts/fixing.js";
import { workLink } from "../parts/heading.js";
import { finished, progress } from "../parts/jobs.js";
import { bookmark } from "../text/bookmark.js";
import { excerpt } from "../text/paint.js";
import { fontLoaded } from "../text/pane.js";
import { Scroller } from "../text/scroller.js";

const CHUNK_ROWS = 40;
/** In code points. If the first pair lies deeper in the work, as in a collection, the view opens at it. */
const FAR = 5000;
const SIDES = { zh: "chinese", bo: "tibetan", sa: "sanskrit", pi: "pali" };
/** Under this score as counterparts, two works hardly translate one text. Unrelated sūtras stay under 0.02. */
const LEAST_LIKENESS = 0.05;

/** The summary of the two works' stored alignment, if they have one. */
export async function alignmentWith({ api, work }, other) {
  const alignments = await api.all(["works", work.id, "alignments"]);
  return alignments.find((it) => it.works.includes(other.id));
}

export async function sentences(page, other, summary) {
  if (summary) await aligned(page, [page.work, other], summary);
  else page.show(unaligned(page, other));
}

const failed = (state, error) =>
  h("p.problem", { role: "alert" }, `The job is ${state}. ${plainly(error ?? "")} Retry it in the library.`);

function unaligned(page, other) {
  const { api, work } = page;
  const title = `${work.id} and ${other.id} have not been aligned`;
  if (!page.mayWrite) return empty(title, "Ask someone with a key that may write to align them.");
  const state = h("div.stack");
  const align = async () => {
    const seen = (job) => fill(state, progress(job));
    const job = await finished(api, await api.put(["works", work.id, "alignments", other.id]), seen);
    if (job.state === "done") return sentences(page, other, await alignmentWith(page, other));
    return failed(job.state, job.error);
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
  const path = ["works", works[0].id, "alignments", works[1].id];
  const count = Math.ceil((summary.pairs + summary.omissions) / CHUNK_ROWS);
  const own = SIDES[works[0].language];

  /** Once the job has aligned the works again, they are shown where the reader was. */
  async function realign(job, at) {
    if (!job) return;
    const state = h("div.stack");
    page.show(h("div.notice", {}, h("h2", {}, "Aligning again"), state));
    const { state: outcome, error } = await finished(api, job, (it) => fill(state, progress(it)));
    if (outcome !== "done") return page.show(failed(outcome, error));
    note({ at });
    await sentences(page, works[1], await alignmentWith(page, works[1]));
  }

  function action(pair) {
    const nearest = ({ language }) => {
      const others = rows().filter((it) => it.pair[SIDES[language]]);
      const before = others.findLast((it) => it.pair.row <= pair.row)?.pair[SIDES[language]];
      return before?.end ?? others[0]?.pair[SIDES[language]].start ?? 0;
    };
    const spans = works.map((work) => pair[SIDES[work.language]]);
    const act = async () => {
      const at = topPair()?.[own].start;
      const fixes = ["works", works[0].id, "fixes", works[1].id];
      await realign(await (pair.fix ? api.delete(fixes, { fix: pair.fix }) : fixRow(api, works, spans, works.map(nearest))), at);
    };
    const title = pair.fix ? "Take back this fix" : "Say what translates what here";
    return page.mayWrite && button(pair.fix ? "Undo" : "Fix", reporting(act), { class: "quiet", title });
  }

  async function loadChunk(index) {
    const [{ items }] = await Promise.all([
      api.get(path, { from_row: index * CHUNK_ROWS, limit: CHUNK_ROWS }),
      fontLoaded("bo"),
    ]);
    const rows = items.map((pair) => ({ pair, element: row(pair, works, action(pair)) }));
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

  /** `at` is an offset in the first work. */
  async function show(at) {
    const start = at ?? (links.rows[0]?.[0] > FAR ? links.rows[0][0] : null);
    const near = start ? (await api.get(path, { start, end: start + 20, limit: 100 })).items : [];
    const number = near.find((pair) => pair[own])?.row ?? 0;
    if (!(await scroller.open(clamp(Math.floor(number / CHUNK_ROWS), 0, count - 1), () => show(at)))) return;
    const found = start && rows().find(({ pair }) => pair.row === number);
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
    const words = h("p", {}, "Both works stay as they are, and can be aligned again with the same fixes.");
    if (await ask("Remove this alignment?", words, "Remove", () => api.delete(path)))
      go("compare", { work: works[0].id });
  };
  page.show(
    h(
      "div.toolbar",
      {},
      h("a.button", { href: href("compare", { work: works[0].id }) }, "Another work"),
      downloads(summary.works.join("-"), path, {}, { tsv: "TSV", tmx: "TMX", xlsx: "Excel" }),
      page.mayWrite && button("Remove the alignment", remove),
    ),
    summary.warnings.map((words) => h("p.banner", { role: "alert" }, plainly(words))),
    h(
      "div.columns.alignment",
      { "data-first": works[0].language, "data-second": works[1].language },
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

function row(pair, works, action) {
  const cell = ({ language }) => {
    const span = pair[SIDES[language]];
    return h(
      "div",
      { role: "cell" },
      span
        ? [excerpt(span, language), citation(span), h("a.onward", { href: textAddress(span) }, "In the text")]
        : h("span.muted", {}, pair.fix ? "No partner" : "No partner was found"),
    );
  };
  const score = h(
    "small.muted",
    { role: "cell", title: "The chance that they translate each other" },
    h("span", {}, pair.fix ? "Fixed" : pair.score !== null && percent(pair.score)),
    action,
  );
  return h(
    "div.sentence",
    { role: "row", class: [pair.score === null && "omission", pair.fix && "fixed"].filter(Boolean).join(" ") },
    works.map(cell),
    score,
  );
}

function facts({ works, shares, fixes }) {
  const parts = works.map((work, side) => `${percent(shares[side])} of ${work}`);
  return [
    h("p.muted", {}, `${parts.join(" and ")} have a partner. `, fixes > 0 && `Fixed by hand: ${counted(fixes, "row")}.`),
    h("p.muted", {}, "A row's percentage is the chance that its two sides translate each other."),
    h("p", {}, h("a", { href: href("glossary", { include: works }) }, "Count how a term is rendered")),
  ];
}
