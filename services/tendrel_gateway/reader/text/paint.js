/** Text with ranges marked in it. Ranges may overlap, and no edge falls inside a Tibetan stack. */

import { h } from "../core/dom.js";
import { reporting } from "../core/notices.js";
import { partedDifferences } from "./moved.js";
import { isRespelt, respell } from "./romanising.js";
import { languageOf, Passage, TAGS } from "./script.js";
import { variants } from "./variants.js";

/**
 * `ranges` have a `start`, an `end` and attributes, of which the classes add up.
 * `pins` have an `offset` and a `node`, which must hold no text: offsets are counted from the page.
 */
export function paint(passage, language, ranges, pins = []) {
  const inside = (offset) => offset >= passage.start && offset <= passage.end;
  const marked = [...ranges, ...passage.foreignRuns(language)]
    .filter(({ start, end }) => start < end && end > passage.start && start < passage.end)
    .map((range) => ({ ...range, ...passage.whole(range) }))
    .sort((a, b) => b.start - a.start);
  const pinned = Map.groupBy(pins, (pin) => passage.stackEdge(pin.offset, -1));
  const edges = [passage.start, passage.end, ...pinned.keys(), ...marked.flatMap((it) => [it.start, it.end])];
  const cuts = [...new Set(edges.filter(inside))].sort((a, b) => a - b);

  let open = [];
  return cuts.flatMap((cut, place) => {
    while (marked.at(-1)?.start <= cut) open.push(marked.pop());
    open = open.filter((range) => range.end > cut);
    const nodes = (pinned.get(cut) ?? []).map((pin) => pin.node);
    return cut < passage.end ? [...nodes, piece(passage.cut(cut, cuts[place + 1]), open)] : nodes;
  });
}

function piece(text, ranges) {
  if (!ranges.length) return text;
  const { start, end, ...attributes } = Object.assign({}, ...ranges);
  const classes = ranges.flatMap((range) => range.class ?? []).join(" ");
  return h("span", { ...attributes, class: classes || null }, text);
}

/** A span as a quotation, outside its work. An edition's line breaks fall in mid-word, and are dropped. */
export function excerpt({ text, start }, language, ranges = [], pins = []) {
  const element = h(
    "span.excerpt",
    { lang: TAGS[language] ?? language },
    paint(new Passage(text, start), language, ranges, pins),
  );
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (language === "zh" && nodes.nextNode())
    nodes.currentNode.data = nodes.currentNode.data.replace(/[\r\n]/g, "");
  if (isRespelt(language)) reporting(respell)(element, language);
  return element;
}

/** For one `side` of a pair: its own words, its variant forms, and a caret where only the other has words. */
export function differenceMarks(pair, side, colour = side) {
  const places = pair.differences.map((difference) => difference[side]);
  const caret = ({ start }) => ({
    offset: start,
    node: h(`span.caret.${colour}`, { title: "The other has more here" }),
  });
  const parts = partedDifferences(pair, side);
  const own = parts.own.map((span) => ({ ...span, class: `differs ${colour}`, role: "mark" }));
  const moved = parts.moved.map((span) => ({
    ...span,
    class: "moved",
    title: "The other has this elsewhere",
  }));
  const forms = variants(pair).map(({ [side]: { start, end } }) => ({
    start,
    end,
    class: `variant ${colour}`,
    title: "A variant form",
  }));
  return {
    ranges: [...own, ...moved, ...forms],
    pins: places.filter((it) => it.start === it.end).map(caret),
  };
}

export function compared(pair, side) {
  const { ranges, pins } = differenceMarks(pair, side);
  return excerpt(pair[side], languageOf(pair[side].text), ranges, pins);
}
