/** Side by side: two works that scroll together along their parallels. */

import { button, checkbox, h } from "../core/dom.js";
import { empty, load, reporting, toast } from "../core/notices.js";
import { change, href, note, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { citation } from "../parts/citations.js";
import { DotPlot } from "../parts/dotplot.js";
import { currentMeasures, filterMenu } from "../parts/filters.js";
import { parallelCard } from "../parts/parallels.js";
import { workName } from "../parts/works.js";
import { bookmark, resume } from "../text/bookmark.js";
import { heat } from "../text/heat.js";
import { Pane } from "../text/pane.js";
import { STRIP_BINS } from "../text/strip.js";
import { following } from "../text/together.js";
import { partners } from "./partners.js";
import { alignmentWith, sentences } from "./sentences.js";

/** The URL's names for each side's place, and for its span of the chosen parallel. */
const AT = ["at", "other_at"];
const SPAN = ["span", "other_span"];

export async function compare(page) {
  if (!route().get("other")) return partners(page);
  const other = await page.api.get(["works", route().get("other")]);
  if (other.language === page.work.language) return sideBySide(page, [page.work, other]);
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
  const { api, signal } = page;
  const filters = works.map((_, side) => ({ ...currentMeasures(), include: works[1 - side].id }));
  const links = (side, start, end) =>
    api.get(["works", works[side].id, "links", works[1 - side].id], { ...currentMeasures(), start, end });
  const parallels = async (side, query) =>
    (await api.get(["works", works[side].id, "parallels"], { ...filters[side], ...query })).items;
  const panes = works.map((work, side) => new Pane(work, heat(work, filters[side]), signal));
  const places = () => Object.fromEntries(panes.map((pane, side) => [AT[side], pane.offsetAt()]));
  const chosen = () => SPAN.map((name) => route().span(name));
  const choose = (spans) =>
    change({ span: written(spans[0]), other_span: written(spans[1]), at: null, other_at: null });

  /** The side that was clicked stays still, and the other comes level with it. */
  async function pick(side, offset) {
    const [longest] = await parallels(side, { start: offset, end: offset + 1, sort: "length", limit: 1 });
    if (!longest) return;
    const { source, target } = longest;
    await panes[1 - side].show(target.start, Math.max(panes[side].heightOf(source.start) ?? 0, 0.05));
    change({ [SPAN[side]]: written(source), [SPAN[1 - side]]: written(target), ...places() });
  }

  async function advance(step) {
    const [span] = chosen();
    const from = span?.start ?? panes[0].offsetAt(0) - 1;
    const isBeyond = ([start]) => (start - from) * step > 0;
    // The nearer the range, the surer that its links are all there.
    for (let reach = 500; reach < 8 * works[0].characters + 500; reach *= 4) {
      const { rows } = await links(
        0,
        Math.max(from + Math.min(step, 0) * reach, 0),
        Math.max(from + Math.max(step, 0) * reach, 0),
      );
      const [a, b, c, d] = (step > 0 ? rows.find(isBeyond) : rows.findLast(isBeyond)) ?? [];
      if (b)
        return choose([
          { start: a, end: b },
          { start: c, end: d },
        ]);
    }
    toast(`There are no more parallels ${step > 0 ? "below" : "above"}.`);
  }

  async function card([source, target]) {
    const found = await parallels(0, {
      start: source.start,
      end: source.start + 1,
      differences: true,
      limit: 1000,
    });
    const parallel = found.find(
      (it) => written(it.source) === written(source) && written(it.target) === written(target),
    );
    return parallel && [citation(parallel.source), h("ol.cards", {}, parallelCard(parallel))];
  }

  const whole = await links(0);
  const plot = new DotPlot(works, whole, "parallel", signal, choose);
  const detail = h("div");
  const lock = checkbox("Scroll together", {
    onchange: ({ target }) => note({ apart: target.checked ? null : 1 }),
  });
  const swapped = () => {
    const [[at, other_at], [span, other_span]] = [
      panes.map((pane) => pane.offsetAt()).reverse(),
      chosen().map(written).reverse(),
    ];
    change({ work: works[1].id, other: works[0].id, at, other_at, span, other_span });
  };
  page.show(
    h(
      "div.toolbar",
      {},
      h("a.button", { href: href("compare", { work: works[0].id }) }, "Another work"),
      h(
        "span.actions",
        {},
        button(
          "Previous",
          reporting(() => advance(-1)),
        ),
        button(
          "Next",
          reporting(() => advance(1)),
        ),
      ),
      button("Swap", swapped),
      page.mayWrite &&
        works[0].language !== works[1].language &&
        button("Align sentences", () => change({ align: 1 })),
      filterMenu({ hasScope: false }),
      lock,
    ),
    h(
      "div.columns.pair-of-works",
      {},
      panes.map((pane, side) => {
        const { id, title } = works[side];
        return h(
          "section.side",
          {},
          h("h2", {}, h("a", { href: href("text", { work: id }) }, workName(id, title))),
          pane.element,
        );
      }),
      h("aside.panel", { "aria-label": "The pair" }, plot.element, detail),
    ),
  );
  panes[0].text.focus();

  const follows = panes.map((pane, side) =>
    reporting(following(pane, panes[1 - side], (...range) => links(side, ...range))),
  );
  panes.forEach((pane, side) => {
    pane.text.addEventListener("move", () => route().has("apart") || follows[side]());
    pane.text.addEventListener("settle", () => plot.point(panes.map((it) => it.offsetAt())));
    pane.onPoint(reporting((offset) => pick(side, offset)));
    reporting(async () =>
      pane.strip.show(
        await api.get(["works", works[side].id, "coverage"], { ...filters[side], bins: STRIP_BINS }),
      ),
    )();
  });
  bookmark(
    signal,
    panes.map((pane) => pane.text),
    places,
  );
  onKeys(signal, [
    ["n p", "The next and the previous parallel", reporting(({ key }) => advance(key === "n" ? 1 : -1))],
  ]);

  page.follow([...AT, ...SPAN, "apart"], async () => {
    const spans = chosen();
    lock.control.checked = !route().has("apart");
    load(detail, () => (spans.every(Boolean) ? card(spans) : advice(whole.total)));
    const placing = panes.map((pane, side) => {
      pane.light("chosen", spans[side]);
      return spans[side] && !route().has(AT[side]) ? pane.show(spans[side].start) : resume(pane, AT[side]);
    });
    await Promise.all(placing);
    if (!spans[1] && !route().has("other_at") && !route().has("apart")) follows[0]();
  });
}

function advice(total) {
  if (total)
    return h("p.muted", {}, "Scroll either work, or click a tinted passage or a stroke of the plot.");
  return empty("They have no parallels", "Loosen the filters, or choose another work.");
}
