/** A text set as a book: headings and verses on lines of their own, and notes in small type. */

import { h } from "../core/dom.js";
import { paint } from "./paint.js";

/** In the order of the keys that choose them. */
export const LAYERS = {
  tsawa: "Root text",
  sabche: "Outline heading",
  chapter: "Chapter title",
  quotation: "Quotation",
  yigchung: "Small type",
  author: "Author",
  book_title: "Book title",
};

/** The layers that stand apart from the prose, each from this many code points on. */
const SET_APART = { book_title: 0, author: 0, chapter: 0, sabche: 0, tsawa: 50, quotation: 50 };
/** What follows a block belongs to it, since no line begins with a shad or a space. */
const TRAILING = /[\s།༎༔་]/u;

export const layerName = (layer) => (Object.hasOwn(LAYERS, layer) ? LAYERS[layer] : layer);

const classOf = ({ layer }) => (Object.hasOwn(LAYERS, layer) ? layer : "other-layer");

/** What dresses a `Pane` in a work's layers. */
export function book(work) {
  return {
    fetch: (api, start, end) => api.all(["works", work.id, "layers"], { start, end, sources: 0 }),
    paint(passage, spans, pins) {
      const ranges = spans.map((span) => ({ start: span.start, end: span.end, class: classOf(span) }));
      return blocks(passage, spans).map(({ start, end, span }) => {
        const own = pins.filter(({ offset }) => start <= offset && offset < end);
        const content = paint(passage.part(start, end), work.language, ranges, own);
        return h("div.block", { "data-layer": span?.layer }, content);
      });
    },
  };
}

/** The passage cut into prose, and spans that are set apart. Of two that overlap, the first is. */
function blocks(passage, spans) {
  const found = [];
  let reached = passage.start;
  for (const span of spans) {
    if (!(span.end - span.start > SET_APART[span.layer])) continue;
    let { start, end } = passage.whole({
      start: Math.max(span.start, reached),
      end: Math.min(span.end, passage.end),
    });
    if (start >= end) continue;
    while (TRAILING.test(passage.at(end))) end += 1;
    found.push({ start: reached, end: start }, { start, end, span });
    reached = end;
  }
  return [...found, { start: reached, end: passage.end }].filter(({ start, end }) => start < end);
}

export const layerLegend = () =>
  h(
    "span.legend",
    {},
    ["tsawa", "quotation", "sabche", "yigchung"].map((layer) => h(`span.${layer}`, {}, LAYERS[layer])),
  );
