/** Texts on a time line, with an arrow from each to those that draw on it. */

import { h } from "../core/dom.js";
import { href } from "../core/route.js";
import { yearAxis } from "./timeline.js";
import { workName } from "./works.js";

/** In CSS pixels. */
const [LABEL, LANE, DATED_WIDTH, AXIS] = [170, 30, 1100, 28];
const DEEPEST = 5;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Each of the `texts` is a list of editions. `links` name texts by their first editions. `address` takes an id. */
export function graph(texts, links, address) {
  const nodes = new Map(texts.map(([first, ...others]) => [first.work, { ...first, others, edges: [] }]));
  const edges = links.map((link) => ({ link, from: nodes.get(link.target), to: nodes.get(link.source) }));
  for (const edge of edges) for (const node of [edge.from, edge.to]) node.edges.push(edge);
  const all = [...nodes.values()];
  const years = all.flatMap((it) => it.year ?? []);
  const axis = years.length > 0 && yearAxis(years);
  const undatedFrom = axis ? DATED_WIDTH + LABEL : 0;
  for (const node of all)
    node.x = 8 + (node.year === null ? undatedFrom + 1.4 * LABEL * depth(node) : DATED_WIDTH * axis.share(node.year));
  placeInLanes(all);

  const [width, height] = [LABEL, LANE].map((size, at) => size + Math.max(...all.map((it) => (at ? it.y : it.x))));
  const curves = edges.map((edge) => (edge.element = curve(edge)));
  const tick = (words, x) => h("small.tick-label.muted", { "--x": `${x + 8}px` }, words);
  const element = h(
    "div.graph",
    { "--width": `${width}px`, "--height": `${height}px` },
    svg("svg", { width, height, "aria-hidden": "true" }, arrowhead(), ...curves),
    axis && axis.ticks.map(({ year, name }) => tick(name, DATED_WIDTH * axis.share(year))),
    years.length < all.length && tick("Undated: each stands after those that it draws on", undatedFrom),
    all.map(label),
  );

  function label(node) {
    const light = (isOn) => () => {
      element.classList.toggle("pointed", isOn);
      for (const { element: line, from, to } of node.edges)
        for (const it of [line, from.element, to.element]) it.classList.toggle("near", isOn);
    };
    const editions = node.others.map((it) => it.work).join(", ");
    const title = [node.work, node.title, node.date ?? "undated", editions && `Its editions: ${editions}`];
    const about = { href: address(node.work), title: title.filter(Boolean).join(" · ") };
    const pointing = { onpointerenter: light(true), onfocus: light(true), onpointerleave: light(false), onblur: light(false) };
    node.element = h(
      "a.node",
      { ...about, ...pointing, "--x": `${node.x}px`, "--y": `${node.y}px`, class: editions && "editions" },
      workName(node.work + (editions && ` +${node.others.length}`), node.title),
    );
    return node.element;
  }
  return h("div.graph-frame", { tabindex: 0, role: "group", "aria-label": "The works by date" }, element);
}

export const linkAddress = ({ source, target }) => href("compare", { work: source, other: target });

/** The longest chain of undated texts on which a text draws. */
function depth(node) {
  if ("depth" in node) return node.depth;
  node.depth = 0; // so that a circle ends
  const sources = node.edges.filter((it) => it.to === node && it.link.reason && it.from.year === null);
  return (node.depth = Math.min(DEEPEST, Math.max(-1, ...sources.map((it) => depth(it.from))) + 1));
}

/** Each text takes the free lane that is nearest to its neighbours. Connected texts are placed together. */
function placeInLanes(nodes) {
  const lanes = [];
  const neighbours = (node) => node.edges.map((it) => (it.from === node ? it.to : it.from));
  for (const root of nodes.toSorted((a, b) => b.edges.length - a.edges.length)) {
    const queue = new Set([root]);
    for (const node of queue) {
      if ("lane" in node) continue;
      const placed = neighbours(node).flatMap((it) => it.lane ?? []);
      const wanted = placed.reduce((sum, it) => sum + it, 0) / (placed.length || 1);
      const free = [...lanes.keys(), lanes.length].filter(
        (it) => !lanes[it]?.some((x) => Math.abs(x - node.x) < LABEL),
      );
      node.lane = free.reduce((best, it) => (Math.abs(it - wanted) < Math.abs(best - wanted) ? it : best));
      (lanes[node.lane] ??= []).push(node.x);
      node.y = AXIS + LANE * (node.lane + 0.5);
      for (const it of neighbours(node)) queue.add(it);
    }
  }
}

function curve({ link, from, to }) {
  const bend = Math.max(Math.abs(to.x - from.x) / 2, 40);
  const d = `M${from.x},${from.y} C${from.x + bend},${from.y} ${to.x - bend},${to.y} ${to.x - 5},${to.y}`;
  const weight = 0.8 + 2.5 * Math.sqrt(Math.max(link.share, link.target_share));
  return svg("path", { d, "stroke-width": weight, class: link.reason ? "directed" : "undirected" });
}

function arrowhead() {
  const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" };
  const shape = svg("polygon", { points: "0,0 9,4.5 0,9" });
  return svg("marker", { id: "arrowhead", refX: 8, refY: 4.5, orient: "auto", ...size }, shape);
}
