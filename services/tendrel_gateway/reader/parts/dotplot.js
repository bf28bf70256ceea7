/** Two works against each other: a stroke for each link, so that a shared order shows as a diagonal. */

import { canvas } from "../core/canvas.js";
import { h } from "../core/dom.js";
import { clamp, counted, figure, percent } from "../core/numbers.js";
import { label } from "../text/script.js";

/** In parts of the first work. */
const STEPS = { ArrowUp: -0.02, ArrowLeft: -0.02, ArrowDown: 0.02, ArrowRight: 0.02, Home: -1, End: 1 };

/** A row of the API's links as a span in each of the two works. */
export const spansOf = ([a, b, c, d]) => [
  { start: a, end: b },
  { start: c, end: d },
];

export class DotPlot {
  #lengths;
  #cursor = h("span.cursor");
  #plot;
  /** The place in the first work from which the arrow keys go on. */
  #at = 0;

  /**
   * The first work runs down and the other across. The links that are not in the `chain` are faint.
   * `choose` gets the two spans of the link that is nearest a click, among those that `offered(event)` gives.
   */
  constructor(works, { links, total, chain = links, offered = () => chain }, noun, signal, choose) {
    this.#lengths = works.map((work) => work.characters);
    const picture = canvas(signal, (...tools) => this.#draw(links, chain, ...tools)).element;
    const nearest = (among, distance) =>
      among.length && choose(among.reduce((best, it) => (distance(it) < distance(best) ? it : best)));
    const apart = ({ start, end }, side, share) => {
      const offset = share * this.#lengths[side];
      return (clamp(offset, start, end) - offset) / this.#lengths[side];
    };
    const onclick = (event) => {
      const shares = [event.offsetY / picture.clientHeight, event.offsetX / picture.clientWidth];
      nearest(offered(event), (link) =>
        Math.hypot(...link.map((span, side) => apart(span, side, shares[side]))),
      );
    };
    const onkeydown = (event) => {
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      const from = this.#at;
      const beyond = offered(event).filter(([own]) => (own.start - from) * step > 0);
      nearest(beyond, ([own]) => Math.abs(own.start - from - step * this.#lengths[0]));
    };
    const all = counted(total, noun);
    const caption = links.length < total ? `The longest ${figure(links.length)} of ${all}` : all;
    const role = { role: "slider", tabindex: 0, "aria-orientation": "vertical", "aria-valuenow": 0 };
    const about = { ...role, "aria-label": `Dot plot of ${caption}`, onclick, onkeydown };
    this.#plot = h("div.plot", about, picture, this.#cursor);
    const strays = links.length - chain.length;
    this.element = h(
      "figure.dotplot",
      {},
      h("span.axis.across", {}, label(works[1].id), " →"),
      h("span.axis.down", {}, label(works[0].id), " →"),
      this.#plot,
      h("figcaption", {}, caption, strays > 0 && `. The faint ${figure(strays)} stray from the main chain.`),
    );
  }

  /** Mark the place that is being read in each work. */
  point(offsets) {
    const shares = offsets.map((offset, side) => offset / this.#lengths[side]);
    this.#at = offsets[0];
    Object.assign(this.#cursor.style, { top: `${100 * shares[0]}%`, left: `${100 * shares[1]}%` });
    Object.assign(this.#plot, {
      ariaValueNow: Math.round(100 * shares[0]),
      ariaValueText: percent(shares[0]),
    });
  }

  #draw(links, chain, context, width, height, colour) {
    const [down, across] = [height / this.#lengths[0], width / this.#lengths[1]];
    const isDense = links.length > 300;
    const stroke = (drawn, name, globalAlpha) => {
      const lineWidth = isDense ? 1.5 : 2.5;
      Object.assign(context, { strokeStyle: colour(name), lineCap: "round", lineWidth, globalAlpha });
      for (const [own, other] of drawn) {
        context.beginPath();
        context.moveTo(other.start * across, own.start * down);
        context.lineTo(other.end * across + 0.1, own.end * down + 0.1);
        context.stroke();
      }
    };
    stroke(new Set(links).difference(new Set(chain)), "--muted", isDense ? 0.3 : 0.5);
    stroke(chain, "--bar-4", 0.9);
  }
}
