/** A time line with a row for each wording of a passage, and a dot for each work that has it. */

import { button, h } from "../core/dom.js";
import { counted } from "../core/numbers.js";
import { label } from "../text/script.js";
import { textAddress } from "./citations.js";

const ROWS = 14;
const TICKS = 8;
const STEPS = [10, 25, 50, 100, 200, 500, 1000, 5000];

/** Round years that take in some others, and the `share` of the way along them at which a year lies. */
export function yearAxis(years) {
  const [least, most] = [Math.min(...years), Math.max(...years)];
  const step = STEPS.find((it) => (most - least) / it < TICKS);
  const first = Math.floor(least / step) * step;
  const ticks = Array.from({ length: Math.floor((most - first) / step) + 2 }, (_, it) => first + it * step);
  return {
    ticks: ticks.map((year) => ({ year, name: year < 0 ? `${-year} BCE` : String(year) })),
    share: (year) => (year - first) / (ticks.at(-1) - first),
  };
}

/** `wordings` are lists of places. `show(row)` leads to one. Undated works stand apart from the line. */
export function timeLine(wordings, show) {
  const years = wordings.flat().flatMap((it) => it.year ?? []);
  if (!years.length) return h("p.muted", {}, "None of these works has a date, so there is no time line.");
  const { ticks, share } = yearAxis(years);
  const at = (year) => `${100 * share(year)}%`;

  const dot = ({ target, date, year, title, quoted }) => {
    const words = `${date}: ${target.work} ${title ?? ""}${quoted ? ", as a quotation" : ""}`;
    // The cards below have the same links, in an order that a keyboard can follow.
    const about = { href: textAddress(target), title: words, tabindex: -1, "--at": at(year) };
    return h("a.dot", { ...about, class: quoted && "quoted" });
  };
  const line = (row) => {
    const works = [...Map.groupBy(wordings[row], (it) => it.target.work).values()].map(([it]) => it);
    const undated = works.filter((it) => it.year === null).length;
    const [{ wording, target }] = works;
    return h(
      "li",
      {},
      button([`${wording}. `, label(target.text.replace(/[\r\n]/g, ""))], () => show(row), { class: "quiet" }),
      h("span.rail", { "aria-hidden": "true" }, works.filter((it) => it.year !== null).map(dot)),
      h("small.muted", {}, undated > 0 && `${undated} undated`),
    );
  };
  const commonest = [...wordings.keys()].sort((a, b) => wordings[b].length - wordings[a].length);
  const rows = commonest.slice(0, ROWS).sort((a, b) => a - b);
  const axis = ticks.map(({ year, name }) => h("small.muted", { "--at": at(year) }, name));
  const rest = wordings.length - rows.length;
  return h(
    "figure.dateline",
    {},
    h("ol", {}, rows.map(line), h("li.years", { "aria-hidden": "true" }, h("span"), h("span.rail", {}, axis))),
    h(
      "figcaption.muted",
      {},
      "Each dot is a work, at the middle of its dates. A ring is a work that marks the passage as a quotation.",
      rest > 0 && ` Only the list below has the ${counted(rest, "rarer wording")}.`,
    ),
  );
}
