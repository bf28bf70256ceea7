/** What is known of a span of a layer, and what can be done with it. */

import { button, field, h, select } from "../core/dom.js";
import { percent } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { layerName, LAYERS } from "../text/book.js";
import { citation } from "./citations.js";
import { pairCard } from "./parallels.js";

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
      found.named && "named by the book",
      found.secondhand && "a quotation there too",
    ];
    return pairCard({ ...found, source: span }, facts);
  };
  if (span.sources.length)
    return [
      h("h3", {}, span.sources.length > 1 ? "Sources, the likeliest first" : "Source"),
      h("ol.cards", {}, span.sources.map(card)),
    ];
  const search = h("a", { href: href("search", { work: span.work, span: written(span) }) }, "search for it");
  return h("p.muted", {}, "The library has no source for it. Add the work that it quotes, or ", search, ".");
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
