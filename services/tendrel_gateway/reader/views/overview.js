/** Overview: which works and categories this work shares most with, with earlier and later ones apart. */

import { button, h } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, percent, tokens } from "../core/numbers.js";
import { change, href, route } from "../core/route.js";
import { currentFilter, currentMeasures, filterMenu } from "../parts/filters.js";
import { workName } from "../parts/works.js";
import { label } from "../text/script.js";

const PERIODS = {
  earlier: "Earlier",
  contemporary: "Overlapping in date",
  later: "Later",
  undated: "Undated",
};
const BARS = 12;

export function overview(page) {
  const { work } = page;
  const facts = [work.author, work.date, work.category, tokens(work.tokens, work.language)].filter(Boolean);
  const charts = h("div");
  page.show(
    h(
      "section.sheet.wide",
      {},
      h("header.results", {}, h("p.facts", {}, facts.map(label)), filterMenu()),
      charts,
    ),
  );
  load(charts, () => draw(page));
}

async function draw({ api, work }) {
  const shares = (by) => api.all(["works", work.id, "shares"], { ...currentFilter(), by });
  const [periods, works, categories] = await Promise.all(["period", "work", "category"].map(shares));
  if (!works.length)
    return empty(
      "It shares nothing with other works",
      "Add more works to the library, or loosen the filters.",
    );
  const isDated = periods.some(({ period }) => period !== "undated");

  const workBar = ({ name, title, date }) => ({
    name: [workName(name, title), date && h("small.muted", {}, " ", label(date))],
    address: href("compare", { work: work.id, other: name, ...currentMeasures() }),
  });
  const categoryBar = ({ name, works: count }) => ({
    name: [label(name ?? "No category"), h("small.muted", {}, ` ${counted(count, "work")}`)],
    address: name && href("table", { work: work.id, ...currentMeasures(), include_category: name }),
  });
  const chart = (title, all, describe) => {
    const byPeriod = Map.groupBy(all, (it) => it.period);
    const column = ([period, words]) => {
      const whole = periods.find((it) => it.period === period);
      const heading =
        isDated && h("h3", {}, words, h("small.muted", {}, ` ${percent(whole.share)} of this work`));
      return h(
        `section.period.${period}`,
        {},
        heading,
        bars(byPeriod.get(period), all[0].shared_characters, describe),
      );
    };
    const shown = Object.entries(PERIODS).filter(([period]) => byPeriod.has(period));
    return h(
      "section.chart",
      { "aria-label": title },
      h("h2", {}, title),
      h("div.periods", {}, shown.map(column)),
    );
  };
  return [
    h(
      "p.muted",
      {},
      "Each figure is the part of this work that has a parallel there. ",
      !isDated &&
        "Give this work and others a date, such as 659 or 7th century, to see earlier and later ones apart.",
    ),
    chart("Works", works, workBar),
    categories.some((it) => it.name) && chart("Categories", categories, categoryBar),
  ];
}

function bars(shares, largest, describe) {
  const bar = (it) => {
    const { name, address } = describe(it);
    return h(
      "li",
      {},
      h(address ? "a.name" : "span.name", { href: address }, name),
      h("span.bar", { "--size": it.shared_characters / largest }),
      h("span.value", {}, percent(it.share), h("small.muted", {}, ` ${counted(it.parallels, "parallel")}`)),
    );
  };
  const shown = route().has("all") ? shares : shares.slice(0, BARS);
  return [
    h("ol.bars", {}, shown.map(bar)),
    shown.length < shares.length && button(`Show all ${shares.length}`, () => change({ all: 1 })),
  ];
}
