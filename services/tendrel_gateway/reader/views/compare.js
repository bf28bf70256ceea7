/** Side by side: two works that scroll together along their parallels. */

import { button, checkbox, h } from "../core/dom.js";
import { empty, load, reporting, toast } from "../core/notices.js";
import { change, href, note, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { differenceList, isLong } from "../parts/changes.js";
import { citation } from "../parts/citations.js";
import { DotPlot, spansOf } from "../parts/dotplot.js";
import { currentFilter, currentMeasures, filterMenu } from "../parts/filters.js";
import { workLink } from "../parts/heading.js";
import { parallelLegend } from "../parts/legends.js";
import { factsOf, parallelCard } from "../parts/parallels.js";
import { steps } from "../parts/steps.js";
import { bookmark, resume } from "../text/bookmark.js";
import { mainChain } from "../text/chain.js";
import { heatWithDifferences } from "../text/differences.js";
import { Pane } from "../text/pane.js";
import { shareWording } from "../text/script.js";
import { STRIP_BINS } from "../text/strip.js";
import { following } from "../text/together.js";
import { partners } from "./partners.js";
import { alignmentWith, sentences } from "./sentences.js";

/** The URL's names for each side's place, and for its span of the chosen parallel. */
const AT = ["at", "other_at"];
const SPAN = ["span", "other_span"];
const SIDES = ["source", "target"];
const MOST_LINKS = 20_000;

const keyOf = (spans) => spans.map(written).join();
const chosen = () => SPAN.map((name) => route().span(name));

export async function compare(page) {
  if (!route().get("other")) return partners(page);
  const other = await page.api.get(["works", route().get("other")]);
  if (shareWording(other.language, page.work.language)) return sideBySide(page, [page.work, other]);
  // A work's language is that of most of it, so the rest may have parallels in a work of the other language.
  const [alignment, shared] = await Promise.all([
    alignmentWith(page, other),
    page.api.get(["works", page.work.id, "parallels"], { include: other.id, limit: 1 }),
  ]);
  return shared.total && !alignment && !route().has("align")
    ? sideBySide(page, [page.work, other])
    : sentences(page, other, alignment);
}

async function sideBySide(page, works) {
  const { rows, total } = await page.api.get(["works", works[0].id, "links", works[1].id], {
    ...currentMeasures(),
    limit: MOST_LINKS,
  });
  const links = rows.map(spansOf);
  const chain = mainChain(links, works[0].characters / works[0].tokens);
  new SideBySide(page, works, { links, total, chain }).show();
}

class SideBySide {
  #page;
  #works;
  #links;
  #inChain;
  #filters;
  #panes;
  #detail = h("div.stack");
  /** The chosen parallel with its differences, once it has been fetched. */
  #parallel = Promise.resolve(null);
  #shown = null;
  #difference = null;

  constructor(page, works, links) {
    [this.#page, this.#works, this.#links] = [page, works, links];
    this.#inChain = new Set(links.chain.map(keyOf));
    this.#filters = works.map((_, side) => ({ ...currentMeasures(), include: works[1 - side].id }));
    this.#panes = works.map((work, side) => {
      // A reworded parallel differs throughout, so it is marked only when it is chosen.
      const rank = (parallel) => {
        const key = keyOf(this.#spansOf(parallel, side));
        return key === keyOf(chosen()) ? 2 : Number(this.#inChain.has(key) && parallel.kind === "literal");
      };
      return new Pane(work, heatWithDifferences(work, this.#filters[side], SIDES[side], rank), page.signal);
    });
  }

  show() {
    const [page, panes, works] = [this.#page, this.#panes, this.#works];
    const offered = (event) => this.#offered(event.shiftKey);
    const plot = new DotPlot(works, { ...this.#links, offered }, "parallel", page.signal, (it) =>
      this.#choose(it),
    );
    const option = (words, name, whenChecked, title) =>
      checkbox(words, {
        title,
        onchange: ({ target }) => note({ [name]: target.checked === whenChecked ? 1 : null }),
      });
    const lock = option("Scroll together", "apart", false);
    const strays = option("Strays too", "strays", true, "Also step to the parallels outside the main chain");
    const side = (pane, place) =>
      h(
        "section.side",
        {},
        h(
          "h2",
          {},
          workLink(works[place], () => pane.offsetAt()),
        ),
        pane.element,
      );
    page.show(
      this.#toolbar(strays, lock),
      h(
        "div.columns.pair-of-works",
        {},
        panes.map(side),
        h("aside.panel", { "aria-label": "The pair" }, plot.element, this.#detail, parallelLegend()),
      ),
    );
    panes[0].text.focus();
    const follow = this.#connect(plot);
    page.follow([...AT, ...SPAN, "apart", "strays"], async () => {
      lock.control.checked = !route().has("apart");
      strays.control.checked = route().has("strays");
      await this.#place();
      const isPlaced = (side) => route().has(AT[side]) || route().has(SPAN[side]);
      if (isPlaced(0) && !isPlaced(1) && !route().has("apart")) follow();
    });
  }

  #toolbar(...options) {
    const [{ signal, mayWrite }, works] = [this.#page, this.#works];
    const swap = () => {
      const [at, other_at] = this.#panes.map((pane) => pane.offsetAt()).reverse();
      const [span, other_span] = chosen().map(written).reverse();
      change({ work: works[1].id, other: works[0].id, at, other_at, span, other_span });
    };
    const letGo = () => change({ span: null, other_span: null, ...this.#places() });
    onKeys(signal, [
      [
        "N P",
        "The same among the strays too",
        reporting(({ key }) => this.#advance(key === "N" ? 1 : -1, true)),
      ],
      ["Escape", "Let the parallel go", letGo],
    ]);
    return h(
      "div.toolbar",
      {},
      h("a.button", { href: href("compare", { work: works[0].id, ...currentFilter() }) }, "Another work"),
      steps(signal, "n p", "parallel", (step) => this.#advance(step)),
      steps(signal, "d D", "difference", (step) => this.#nextDifference(step), [
        "↑ Difference",
        "↓ Difference",
      ]),
      button("Swap", swap),
      mayWrite &&
        !shareWording(works[0].language, works[1].language) &&
        button("Align sentences", () => change({ align: 1 })),
      filterMenu({ hasScope: false }),
      options,
    );
  }

  /** Ties the panes to each other, to the plot and to the address. Returns what brings the second in line. */
  #connect(plot) {
    const [{ api, signal }, panes, works] = [this.#page, this.#panes, this.#works];
    const moved = bookmark(
      signal,
      panes.map((pane) => pane.text),
      () => this.#places(),
    );
    const follows = panes.map((pane, side) => {
      const ordered = (links) => (side ? links.map((link) => link.toReversed()) : links);
      return reporting(
        following(pane, panes[1 - side], ordered(this.#links.chain), ordered(this.#links.links)),
      );
    });
    panes.forEach((pane, side) => {
      pane.text.addEventListener("move", () => route().has("apart") || follows[side]().then(moved));
      pane.text.addEventListener("settle", () => plot.point(panes.map((it) => it.offsetAt())));
      pane.onPoint(reporting((offset) => this.#pick(side, offset)));
      const query = { ...this.#filters[side], bins: STRIP_BINS };
      reporting(async () => pane.strip.show(await api.get(["works", works[side].id, "coverage"], query)))();
    });
    return follows[0];
  }

  /** Go where the address says. If it names no place, that is the beginning of the main chain. */
  #place() {
    const spans = chosen();
    if (keyOf(spans) !== this.#shown?.key) this.#describe(spans);
    const first = [...AT, ...SPAN].some((name) => route().has(name)) ? [] : (this.#links.chain[0] ?? []);
    const placing = this.#panes.map((pane, side) => {
      const wanted = spans[side] ?? first[side];
      return wanted && !route().has(AT[side]) ? pane.show(wanted.start) : resume(pane, AT[side]);
    });
    return Promise.all(placing);
  }

  #describe(spans) {
    const touched = [this.#shown?.spans, spans].filter((it) => it?.every(Boolean));
    this.#shown = { key: keyOf(spans), spans };
    this.#pointAt(null);
    this.#panes.forEach((pane, side) => {
      pane.light("compared", spans[side]);
      for (const it of touched) reporting(() => pane.refresh(it[side]))();
    });
    load(this.#detail, async () => {
      this.#parallel = spans.every(Boolean) ? this.#fetch(spans) : Promise.resolve(null);
      const parallel = await this.#parallel;
      return parallel ? this.#card(parallel) : advice(this.#links.total);
    });
  }

  async #fetch([source, target]) {
    const query = {
      start: source.start,
      end: source.start + 1,
      differences: true,
      evidence: true,
      limit: 1000,
    };
    const found = await this.#parallels(0, query);
    return found.find((it) => keyOf([it.source, it.target]) === keyOf([source, target])) ?? null;
  }

  #card(parallel) {
    const spans = this.#spansOf(parallel, 0);
    const isRival = (link) =>
      keyOf(link) !== keyOf(spans) && link[0].start < spans[0].end && spans[0].start < link[0].end;
    const rivals = this.#links.links.filter(isRival);
    const isStray = !this.#inChain.has(keyOf(spans));
    const next = rivals.find((link) => keyOf(link) > keyOf(spans)) ?? rivals[0];
    return [
      h(
        "header",
        {},
        citation(parallel.source),
        isStray && h("span.muted", {}, "A stray"),
        next && button(`Others here (${rivals.length})`, () => this.#choose(next), { class: "quiet" }),
      ),
      isLong(parallel)
        ? [
            h("p", {}, citation(parallel.target)),
            h("p.muted.facts", {}, factsOf(parallel)),
            differenceList(parallel, (place) => this.#showDifference(parallel.differences[place], place)),
          ]
        : h("ol.cards", {}, parallelCard(parallel)),
    ];
  }

  #spansOf(parallel, side) {
    return [parallel[SIDES[side]], parallel[SIDES[1 - side]]];
  }

  #places() {
    return Object.fromEntries(this.#panes.map((pane, side) => [AT[side], pane.offsetAt()]));
  }

  #offered(hasStrays) {
    return hasStrays || route().has("strays") ? this.#links.links : this.#links.chain;
  }

  async #parallels(side, query) {
    const path = ["works", this.#works[side].id, "parallels"];
    return (await this.#page.api.get(path, { ...this.#filters[side], ...query })).items;
  }

  #choose(spans, places = { at: null, other_at: null }) {
    change({ span: written(spans[0]), other_span: written(spans[1]), ...places });
  }

  /** The side that was clicked stays still, and the other comes level with it. */
  async #pick(side, offset) {
    const here = await this.#parallels(side, { start: offset, end: offset + 1, sort: "length", limit: 100 });
    const all = here.map((it) => this.#spansOf(it, side));
    const spans = all.find((it) => this.#inChain.has(keyOf(it))) ?? all[0];
    if (!spans) return;
    const [own, other, pane] = [spans[side], spans[1 - side], this.#panes[side]];
    const anchor = pane.isInView(own.start) ? own.start : offset;
    const share = (anchor - own.start) / (own.end - own.start);
    await this.#panes[1 - side].show(
      other.start + Math.floor(share * (other.end - other.start)),
      pane.heightOf(anchor),
    );
    this.#choose(spans, this.#places());
  }

  /** The link after or before the chosen one while that is in view, and else the nearest to what is. */
  #next(step, hasStrays) {
    const [links, [span], [pane]] = [this.#offered(hasStrays), chosen(), this.#panes];
    const isShown = pane.shows(span);
    const place = isShown ? links.findIndex((it) => keyOf(it) === keyOf(chosen())) : -1;
    if (place >= 0) return links[place + step];
    const from = isShown ? span.start + step : pane.offsetAt(0) - Number(step < 0);
    return step > 0 ? links.find(([own]) => own.start >= from) : links.findLast(([own]) => own.start <= from);
  }

  #advance(step, hasStrays = false) {
    const next = this.#next(step, hasStrays);
    if (next) return this.#choose(next);
    const strays = this.#next(step, true) ? " in the main chain. “Strays too” has more" : "";
    toast(`There are no more parallels ${step > 0 ? "below" : "above"}${strays}.`);
  }

  /** After a parallel's last difference comes the first of the next parallel that has any. */
  async #nextDifference(step) {
    const [pane] = this.#panes;
    const isShown = this.#difference && pane.isInView(this.#difference.source.start);
    const from = isShown ? this.#difference.source.start + step : pane.offsetAt(step > 0 ? 0 : 1);
    const isBeyond = ({ source }) => (source.start - from) * step >= 0;
    const links = this.#offered().filter(([own]) => (step > 0 ? own.end >= from : own.start <= from));
    const ordered = step > 0 ? links : links.toReversed();
    for (const spans of pane.shows(chosen()[0]) ? [chosen(), ...ordered] : ordered) {
      const isChosen = keyOf(spans) === keyOf(chosen());
      const differences = (await (isChosen ? this.#parallel : this.#fetch(spans)))?.differences ?? [];
      const place = step > 0 ? differences.findIndex(isBeyond) : differences.findLastIndex(isBeyond);
      if (place < 0) continue;
      if (!isChosen) {
        this.#choose(spans, this.#places());
        await this.#parallel;
      }
      return this.#showDifference(differences[place], place);
    }
    toast(`There are no more differences ${step > 0 ? "below" : "above"}.`);
  }

  async #showDifference(difference, place) {
    const [first, second] = this.#panes;
    this.#pointAt(difference);
    await first.reveal(difference.source.start);
    await second.show(difference.target.start, first.heightOf(difference.source.start) ?? undefined);
    note(this.#places());
    const rows = [...this.#detail.querySelectorAll(".changes button")];
    rows.forEach((row, number) => (row.ariaCurrent = number === place ? "true" : null));
    rows[place]?.scrollIntoView({ block: "nearest" });
  }

  /** Where a side has nothing, the letter after that place is lit. */
  #pointAt(difference) {
    this.#difference = difference;
    this.#panes.forEach((pane, side) => {
      const span = difference?.[SIDES[side]];
      pane.light("current", span && { start: span.start, end: Math.max(span.end, span.start + 1) });
    });
  }
}

function advice(total) {
  if (total)
    return h("p.muted", {}, "Scroll either work, or click a tinted passage or a stroke of the plot.");
  return empty("They have no parallels", "Loosen the filters, or choose another work.");
}
