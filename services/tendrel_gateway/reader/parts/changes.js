/** The differences of a long parallel as a list, which leads to each in the panes. */

import { button, h } from "../core/dom.js";
import { counted } from "../core/numbers.js";
import { excerpt } from "../text/paint.js";
import { languageOf, Passage } from "../text/script.js";

/** A parallel of more code points than this is read in the panes, and not in its card. */
const CARD = { zh: 80, bo: 300, sa: 300 };
/** Code points of a difference that its row shows. */
const SHOWN = { zh: 12, bo: 40, sa: 40 };

export const isLong = ({ source }) => source.end - source.start > CARD[languageOf(source.text)];

/** `choose` gets a difference's place in the parallel's. */
export function differenceList(parallel, choose) {
  const language = languageOf(parallel.source.text);
  const words = (difference, side) => {
    const whole = new Passage(difference[side].text);
    if (!whole.end) return h("span.muted", {}, "nothing");
    const end = whole.stackEdge(Math.min(SHOWN[language], whole.end), 1);
    const text = whole.cut(0, end) + (end < whole.end ? "…" : "");
    return excerpt({ text, start: 0 }, language, [{ start: 0, end, class: `differs ${side}` }]);
  };
  const row = (difference, place) =>
    h(
      "li",
      {},
      button([words(difference, "source"), words(difference, "target")], () => choose(place)),
    );
  return [
    h("h3", {}, counted(parallel.differences.length, "difference")),
    h("ol.changes", {}, parallel.differences.map(row)),
  ];
}
