/** What the figures and the colours of a parallel mean, for wherever they are shown. */

import { folded, h } from "../core/dom.js";

export const MEANINGS = {
  Alike: "The share of characters or syllables that need no change to turn one passage into the other.",
  Evidence:
    "A reworded passage shares few words, so they are weighed: a rare word or a synonym in the same order " +
    "counts for much, and each difference against. An average character or syllable is worth 9 bits.",
  Length: "The characters or syllables of the shorter passage.",
  "Co‑occurrences": "How many other parallels cover the same words here. Many mean a stock phrase.",
  "Stock wording": "A refrain, a colophon, a title, a commentator's scaffolding or a worn phrase.",
  Direction: "Which work has the passage first. It does not prove that the one took it from the other.",
};

export function parallelLegend() {
  const entry = (term, words) => [h("dt", {}, term), h("dd", {}, words)];
  return folded("What the colours and figures mean", () =>
    h(
      "dl.meanings",
      {},
      entry(h("span.differs.source", {}, "Blue"), "Words that only this work has."),
      entry(h("span.differs.target", {}, "Amber"), "Words that only the other work has."),
      entry([h("span.caret"), " Caret"], "The other passage has more here."),
      entry(h("span.moved", {}, "Dashed"), "Words that the other passage has too, in another place."),
      entry(h("span.variant", {}, "Dotted"), "A variant form of the same character, which is no difference."),
      Object.entries(MEANINGS).map((pair) => entry(...pair)),
    ),
  );
}
