/** A parallel, with the differences in its wording marked. */

import { h } from "../core/dom.js";
import { counted, percent, tokens } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { compared } from "../text/paint.js";
import { languageOf } from "../text/script.js";
import { variants } from "../text/variants.js";
import { citation, textAddress } from "./citations.js";
import { currentMeasures } from "./filters.js";
import { named } from "./works.js";

export const KINDS = { literal: "literal", semantic: "reworded" };

export function pairAddress(source, target) {
  const places = { span: written(source), other_span: written(target) };
  return href("compare", { work: source.work, other: target.work, ...currentMeasures(), ...places });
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
      h("span.muted", {}, facts.filter(Boolean).join(" · ")),
      h("a", { href: pairAddress(source, target) }, "Side by side"),
    ),
  );
}

export function parallelCard(parallel, attributes) {
  const { source, similarity, length, kind, cooccurrences, differences } = parallel;
  const sameness = isIdentical(parallel) ? "Same wording" : "Same but for variant forms";
  const facts = [
    differences.length ? `${percent(similarity)} alike` : sameness,
    tokens(length, languageOf(source.text)),
    kind === "semantic" && KINDS[kind],
    cooccurrences > 0 && counted(cooccurrences, "co-occurrence"),
  ];
  return pairCard(parallel, facts, attributes);
}
