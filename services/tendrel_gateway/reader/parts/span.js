/** What is known of a span of a layer, and what can be done with it. */

import { button, field, h, select } from "../core/dom.js";
import { percent } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { layerName, LAYERS } from "../text/book.js";
import { label } from "../text/script.js";
import { citation } from "./citations.js";
import { pairCard } from "./parallels.js";
import { traceAddress } from "./quoted.js";

const REASONS = {
  named: "named by the book",
  earliest: "the earliest",
  verse: "in a run of verses",
  unquoted: "its own words there",
  wording: "the closest wording",
  lemma: "from the lemma's first words to its last",
  later: "later than this book",
  quoted: "a quotation there too",
  edition: "has this book's own words too",
};

export const ORIGINS = {
  predicted: "Predicted",
  imported: "Marked in the book's own file",
  accepted: "Accepted in review",
  moved: "Moved in review",
  added: "Added in review",
  rejected: "Rejected in review",
};

export const keyed = (words, key, action, attributes) =>
  button([words, " ", h("kbd", { "aria-hidden": "true" }, key)], action, attributes);

export function spanHeader(span) {
  const origin =
    ORIGINS[span.origin] + (span.confidence === null ? "" : `, ${percent(span.confidence)} confident`);
  return [
    h("header", {}, h("h2", {}, layerName(span.layer)), citation(span)),
    h("p.muted.origin", {}, origin),
  ];
}

/** Of a quotation or a piece of root text. Other spans have none. */
export function sources(span) {
  if (!span.sources) return null;
  const card = (found) => {
    const facts = [
      `${percent(found.share)} of its wording`,
      found.date && label(found.date),
      ...found.reasons.map((it) => REASONS[it] ?? it),
    ];
    return pairCard({ ...found, source: span }, facts);
  };
  const { source = [], fellow = [] } = Object.groupBy(span.sources, (it) => it.role);
  const listed = (all, one, several) =>
    all.length > 0 && [h("h3", {}, all.length > 1 ? several : one), h("ol.cards", {}, all.map(card))];
  const search = h("a", { href: href("search", { work: span.work, span: written(span) }) }, "search for it");
  return [
    listed(source, "Source", "Sources, the likeliest first") ||
      h("p.muted", {}, "The library has no source for it. Add the work that it quotes, or ", search, "."),
    listed(fellow, "A fellow quoter", "Fellow quoters"),
    span.sources.length > 0 && h("p", {}, h("a", { href: traceAddress(span) }, "Trace it through the library")),
  ];
}

/** The reviewer's buttons for the chosen span, each with its key. */
export function controls(review, { layer }) {
  if (layer && !Object.hasOwn(LAYERS, layer)) return null;
  const edge = (words, name) =>
    h(
      "span.actions",
      { role: "group", "aria-label": words },
      h("span.muted", {}, words),
      button("←", () => review.nudge(name, -1), { "aria-label": `${words} earlier` }),
      button("→", () => review.nudge(name, 1), { "aria-label": `${words} later` }),
    );
  const numbered = Object.fromEntries(
    Object.entries(LAYERS).map(([name, words], place) => [name, `${place + 1} ${words}`]),
  );
  return [
    field(
      "Layer",
      select(numbered, layer ?? review.layer, { onchange: ({ target }) => review.chooseLayer(target.value) }),
    ),
    h(
      "p.actions",
      {},
      keyed(!layer ? "Add" : review.draft ? "Save" : "Accept", "a", () => review.save(), {
        class: "primary",
      }),
      layer && keyed("Reject", "x", () => review.reject()),
      keyed("Undo", "u", () => review.undo()),
    ),
    h("p.actions", {}, edge("Beginning", "start"), edge("End", "end")),
  ];
}
