/** A search's counts as two charts of bars. Choosing a bar narrows the hits to exactly its works. */

import { button, h, select } from "../core/dom.js";
import { counted, figure, rate } from "../core/numbers.js";
import { change, changed, route } from "../core/route.js";
import { label } from "../text/script.js";
import { downloads } from "./downloads.js";
import { workName } from "./works.js";

const GROUPINGS = { "": "By work", category: "By category", author: "By author" };
const MEASURES = { "": "Number of hits", rate: "Hits in 10,000 tokens" };
const NAMELESS = { category: "No category", author: "No author", century: "Undated" };
const ORDINALS = { one: "st", two: "nd", few: "rd", other: "th" };
const BARS = 10;

/** The address parameters that change the charts, or the works that the hits are narrowed to. */
export const CHART_STATE = ["only", "by", "measure", "all"];

/** The chosen bar, which the address has as `century:7`. Nothing after the colon is for works that have none. */
export function narrowing() {
  const [, by, name] =
    route()
      .get("only")
      ?.match(/^(work|category|author|century):(.*)$/s) ?? [];
  return by ? { by, name } : null;
}

export const worksOf = (counts, { by, name }) =>
  counts.by_work.filter((row) => String(row[by] ?? "") === name).map((row) => row.work);

export function groupName(by, name) {
  if (name === null || name === "") return NAMELESS[by];
  if (by !== "century") return label(name);
  const number = Math.abs(name);
  const ending = ORDINALS[new Intl.PluralRules("en", { type: "ordinal" }).select(number)];
  return `${number}${ending} century${name < 0 ? " BCE" : ""}`;
}

export function countCharts(counts, query) {
  const { total } = counts;
  const by = Object.hasOwn(GROUPINGS, route().get("by")) ? route().get("by") || "work" : "work";
  const measure = route().get("measure") === "rate" ? "rate" : "count";
  const rows = counts[`by_${by}`].toSorted((a, b) => b[measure] - a[measure]);
  const shown = route().has("all") ? rows : rows.slice(0, BARS);
  const choose = (name, choices, words) =>
    select(choices, route().get(name), {
      name,
      "aria-label": words,
      onchange: ({ target }) => change({ [name]: target.value, all: null }),
    });
  const facts = [
    `${figure(total.exact)} exact`,
    total.near > 0 && `${figure(total.near)} near`,
    `in ${figure(total.works_with_hits)} of ${counted(total.works, "work")}`,
    `${rate(total.rate)} in 10,000 tokens`,
  ];
  const chart = (name, heading, ...content) =>
    h("section", { "aria-label": `Hits by ${name}` }, h("header", {}, heading), content);
  const saving = (name) =>
    downloads(
      `hits-by-${name}`,
      ["counts"],
      { body: query, query: { by: name } },
      { csv: "CSV", xlsx: "Excel" },
    );
  const isDated = counts.by_century.some((row) => row.name !== null);
  return [
    h(
      "header.results",
      {},
      h(
        "p.facts",
        {},
        facts.filter(Boolean).map((fact) => h("span", {}, fact)),
      ),
      choose("measure", MEASURES, "What the bars show"),
    ),
    h(
      "div.tallies",
      {},
      chart(
        by,
        [choose("by", GROUPINGS, "What to count by"), saving(by)],
        bars(shown, by, measure),
        rows.length > BARS &&
          button(
            shown === rows ? "Show fewer" : `Show all ${figure(rows.length)}`,
            () => change({ all: shown === rows ? null : 1 }),
            { name: "all", class: "quiet" },
          ),
      ),
      isDated &&
        chart(
          "century",
          [h("h2", {}, "By century"), saving("century")],
          bars(counts.by_century, "century", measure),
        ),
    ),
    h(
      "p.legend.muted",
      {},
      "Choose a bar to see only its hits. A token is a character or a syllable. ",
      total.near > 0 && "The pale part of a bar is near hits, whose wording differs from the query's. ",
      isDated
        ? "A work counts in the century of the middle of its date, and under ? if it has none."
        : "Give the works dates to see the hits by century.",
    ),
  ];
}

/** Under a century's column there is room only for its number. */
function nameOf({ work, title, name }, by) {
  if (by === "work") return workName(work, title);
  if (by !== "century") return groupName(by, name);
  const short = name === null ? "?" : String(name).replace("-", "−");
  return [h("span", { "aria-hidden": "true" }, short), h("span.unseen", {}, groupName(by, name))];
}

function bars(rows, by, measure) {
  const largest = Math.max(...rows.map((row) => row[measure]));
  const bar = (row) => {
    const only = `${by}:${(by === "work" ? row.work : row.name) ?? ""}`;
    const isChosen = route().get("only") === only;
    const link = {
      href: changed({ only: isChosen ? null : only }),
      name: only,
      "aria-current": isChosen && "true",
    };
    const figures = `${figure(row.exact)} exact and ${figure(row.near)} near, in ${counted(row.tokens, "token")}`;
    return h(
      "li",
      {},
      h(
        row.count ? "a" : "div",
        {
          ...(row.count ? link : {}),
          title: [by === "century" && groupName(by, row.name), row.title, row.date, figures]
            .filter(Boolean)
            .join("\n"),
        },
        h("span.name", {}, nameOf(row, by)),
        h(
          "span.track",
          {},
          row.count > 0 &&
            h("span.bar", { "--size": row[measure] / largest, "--exact": row.exact / row.count }),
        ),
        h("span.value", {}, measure === "rate" ? rate(row.rate) : figure(row.count)),
      ),
    );
  };
  return h("ol.tally", { class: by === "century" && "timeline" }, rows.map(bar));
}
