/** A parallel, with the differences in its wording marked. */

import { h } from "../core/dom.js";
import { counted, percent, tokens } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { compared } from "../text/paint.js";
import { languageOf } from "../text/script.js";
import { variants } from "../text/variants.js";
import { citation, textAddress } from "./citations.js";
import { filterFor } from "./filters.js";
import { MEANINGS } from "./legends.js";
import { named } from "./works.js";

export const KINDS = { literal: "literal", semantic: "reworded" };

export function pairAddress(source, target) {
  const places = { span: written(source), other_span: written(target) };
  return href("compare", { work: source.work, other: target.work, ...filterFor(source.work), ...places });
}

/** `side` is `source` or `target`. */
export const wording = (pair, side) => h(`blockquote.${side}`, {}, compared(pair, side));

const isIdentical = (pair) => !pair.differences.length && !variants(pair).length;

/** The other work's wording over this one's. `pair` has a source, a target and their differences. */
export function pairCard(pair, facts, attributes = {}) {
  const { source, target } = pair;
  return h(
    "li.card",
    attributes,
    h("header", {}, h("a", { href: textAddress(target) }, named(target.work)), citation(target)),
    wording(pair, "target"),
    !isIdentical(pair) && h("div.ours", {}, h("span.muted", {}, "Here"), wording(pair, "source")),
    h(
      "footer",
      {},
      h(
        "span.muted.facts",
        {},
        facts.filter(Boolean).map((fact) => (fact instanceof Node ? fact : h("span", {}, fact))),
      ),
      h("a", { href: pairAddress(source, target) }, "Side by side"),
    ),
  );
}

/** The least bits of each strength. Passages that are paired at random stay under 25: see docs/figures.md. */
const STRENGTHS = [
  [70, "strong"],
  [35, "fair"],
  [0, "weak"],
];

export const strengthOf = ({ evidence }) => STRENGTHS.find(([least]) => evidence >= least)[1];

const fact = (name, words) => h("span", { title: MEANINGS[name] }, words);

const DIRECTIONS = { from: "Earlier there", to: "Later there" };
export const GROUNDS = {
  date: "the dates",
  name: "a citation",
  frame: "the marks of quoting",
  shape: "the works' shapes",
  terms: "the terminology",
};

/** Whether it is stock wording, and which work has it first. */
export const standingOf = ({ stock, direction, direction_reason: reason }) => [
  stock && fact("Stock wording", "Stock wording"),
  direction && fact("Direction", `${DIRECTIONS[direction]}, by ${GROUNDS[reason] ?? reason}`),
];

/** Each figure of a parallel, with what it means as its title. */
export function factsOf(parallel) {
  const { source, similarity, length, kind, cooccurrences, differences, evidence } = parallel;
  const sameness = isIdentical(parallel) ? "Same wording" : "Same but for variant forms";
  const weighed = evidence !== undefined && `, on ${strengthOf(parallel)} evidence (${evidence} bits)`;
  return [
    kind === "semantic"
      ? fact("Evidence", ["Reworded", weighed])
      : fact("Alike", differences.length ? `${percent(similarity)} alike` : sameness),
    fact("Length", tokens(length, languageOf(source.text))),
    cooccurrences > 0 && fact("Co‑occurrences", counted(cooccurrences, "co-occurrence")),
    ...standingOf(parallel),
  ];
}

export const parallelCard = (parallel, attributes) => pairCard(parallel, factsOf(parallel), attributes);
