/** Overview: which works and categories this work shares most with, with earlier and later ones apart. */

import { button, h } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, percent, tokens } from "../core/numbers.js";
import { change, href, route } from "../core/route.js";
import { overlapRow } from "../parts/contents.js";
import { downloads } from "../parts/downloads.js";
import { askedFilter, currentFilter, filterMenu, PERIODS, stockNote } from "../parts/filters.js";
import { stepwise } from "../parts/submissions.js";
import { workName } from "../parts/works.js";
import { label } from "../text/script.js";

const BARS = 12;
/** The most that fit into an address. */
const NAMED_WORKS = 200;

export function overview(page) {
  const { work } = page;
  const facts = [work.author, work.date, work.category, tokens(work.tokens, work.language)].filter(Boolean);
  const [contents, charts] = [h("div"), h("div")];
  page.show(
    h(
      "section.sheet.wide",
      {},
      h("header.results", {}, h("p.facts", {}, facts.map(label)), filterMenu()),
      contents,
      stockNote(),
      charts,
    ),
  );
  load(contents, () => knownWorks(page));
  load(charts, () => draw(page));
}

async function knownWorks({ api, work }) {
  const path = ["works", work.id, "contents"];
  const found = await api.all(path);
  const network = h("a", { href: href("network", { around: work.id }) }, "See it in the network");
  if (!found.length) return h("p", {}, network);
  return h(
    "section",
    { "aria-label": "Known works" },
    h("header.results", {}, h("h2", {}, "Known works"), network, downloads(`${work.id}-contents`, path, {})),
    stepwise("ul.works", found, overlapRow),
  );
}

async function draw({ api, work }) {
  const shares = (by) => api.all(["works", work.id, "shares"], { ...askedFilter(), by });
  const [periods, works, categories, details] = await Promise.all([
    ...["period", "work", "category"].map(shares),
    api.all(["works"]).then((all) => new Map(all.map((it) => [it.id, it]))),
  ]);
  if (!works.length)
    return empty(
      "It shares nothing with other works",
      "Add more works to the library, or loosen the filters.",
    );
  const isDated = periods.some(({ period }) => period !== "undated");

  const share = (it) => percent(it.shared_characters / work.characters);
  const rows = (narrower) => href("table", { work: work.id, ...currentFilter(), ...narrower });
  /** Works and categories that a filter includes add up, so a part of a category is named work by work. */
  const ofCategory = (name, period) => {
    const { include, include_category: whole } = currentFilter();
    if (name && (!include || whole?.includes(name))) return { include: null, include_category: name, period };
    const own = works.filter((it) => it.period === period && details.get(it.name)?.category === name);
    return (
      own.length > 0 &&
      own.length <= NAMED_WORKS && { include: own.map((it) => it.name), include_category: null }
    );
  };

  const workBar = ({ name, title, date }) => ({
    name: [workName(name, title), date && h("small.muted", {}, " ", label(date))],
    address: href("compare", { work: work.id, other: name, ...currentFilter() }),
    table: rows({ include: name, include_category: null }),
  });
  const categoryBar = ({ name, period, works: count }) => ({
    name: [label(name ?? "No category"), h("small.muted", {}, ` ${counted(count, "work")}`)],
    table: ofCategory(name, period) && rows(ofCategory(name, period)),
  });
  const chart = (title, all, describe) => {
    const byPeriod = Map.groupBy(all, (it) => it.period);
    const column = ([period, words]) => {
      const whole = periods.find((it) => it.period === period);
      const heading = isDated && h("h3", {}, words, h("small.muted", {}, ` ${share(whole)} of this work`));
      return h(
        `section.period.${period}`,
        {},
        heading,
        bars(byPeriod.get(period), all[0].shared_characters, share, describe),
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
      "A percentage is the part of this work that has a parallel there. Bars are on a logarithmic scale, so that small parts can be told apart. ",
      !isDated &&
        "Give this work and others a date, such as 659 or 7th century, to see earlier and later ones apart.",
    ),
    chart("Works", works, workBar),
    categories.some((it) => it.name) && chart("Categories", categories, categoryBar),
  ];
}

function bars(shares, largest, share, describe) {
  const bar = (it) => {
    const { name, table, address = table } = describe(it);
    return h(
      "li",
      {},
      h(address ? "a.name" : "span.name", { href: address }, name),
      h("span.bar", { "--size": Math.log(it.shared_characters) / Math.log(largest) }),
      h(
        "span.value",
        {},
        share(it),
        " ",
        h(table ? "a.rows" : "small.muted", { href: table }, counted(it.parallels, "parallel")),
      ),
    );
  };
  const shown = route().has("all") ? shares : shares.slice(0, BARS);
  return [
    h("ol.bars", {}, shown.map(bar)),
    shown.length < shares.length && button(`Show all ${shares.length}`, () => change({ all: 1 })),
  ];
}
